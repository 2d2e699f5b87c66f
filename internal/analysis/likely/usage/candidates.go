package usage

import (
	"cmp"
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyval"
)

// Annotations returns the guesses for a parameter of a function, the likeliest first. Unlike that of AnnotationOf, one
// may be a container, whose items may be Any, or a class that only has a name.
func Annotations(c *project.Callable, index int) (all []Annotation) {
	if plain, ok := AnnotationOf(c, index, c); ok {
		all = append(all, plain)
	}
	used := Among(c.Module.Project, []string{c.Module.Path}).Params(c)[c.Node.Params()[index].Name]
	for _, t := range used.annotations() {
		if !slices.ContainsFunc(all, func(a Annotation) bool { return a.typ.String() == t.String() }) {
			all = append(all, Annotation{"its name and uses", t})
		}
	}
	return all
}

// annotations returns the alternatives of a OneOf by their weight, up to the first that no annotation spells.
func (t *Type) annotations() (all []project.Type) {
	byWeight := func(a, b *Type) int { return cmp.Compare(b.Weight, a.Weight) }
	for _, option := range slices.SortedStableFunc(slices.Values(t.Args), byWeight) {
		spelt := option.annotation()
		if spelt.Kind == project.Any && spelt.Name == "" {
			break
		}
		all = append(all, spelt)
	}
	return all
}

var containerKinds = map[Kind]project.TypeKind{
	List: project.List, Set: project.Set, VarTuple: project.VarTuple, Dict: project.Dict, Tuple: project.FixedTuple,
}

// annotation is Any where none spells the type.
func (t *Type) annotation() (spelt project.Type) {
	switch t.Kind {
	case OneOf:
		if all := t.annotations(); len(all) > 0 {
			return all[0]
		}
	case Instance:
		if kind, isScalar := kindsByName[pyval.Kind(t.Class.Name)]; isScalar {
			return project.Type{Kind: kind}
		}
		return project.Type{Name: t.Class.Module + "." + t.Class.Name}
	case Constant:
		return project.Type{Kind: kindsByName[t.Values[0].Kind]}
	case Annotated:
		return newAnnotation(t.Callee, t.Names[0])
	case Function, AsyncFunction:
		return project.Type{Name: "collections.abc.Callable"}
	case Record:
		return project.Type{Kind: project.Dict, Args: []project.Type{{Kind: project.Str}, {}}}
	case List, Set, VarTuple, Dict, Tuple:
		spelt.Kind = containerKinds[t.Kind]
		for _, arg := range t.Args {
			spelt.Args = append(spelt.Args, arg.annotation())
		}
	}
	return spelt
}
