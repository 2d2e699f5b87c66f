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
	for _, t := range usesOf(c, index).annotations() {
		if !slices.ContainsFunc(all, func(a Annotation) bool { return a.typ.String() == t.String() }) {
			all = append(all, Annotation{"how it is used", t})
		}
	}
	return all
}

// Likeliest returns the first of Annotations, unless that has only weak signs for it, or a rival that has as many.
func Likeliest(c *project.Callable, index int) (Annotation, bool) {
	all := Annotations(c, index)
	if len(all) == 0 {
		return Annotation{}, false
	}
	options := usesOf(c, index).byWeight()
	_, isPlain := AnnotationOf(c, index, c)
	isClear := isPlain || options[0].Weight > weightOfPossible &&
		(len(options) == 1 || options[0].Weight >= 2*options[1].Weight)
	return all[0], isClear
}

func usesOf(c *project.Callable, index int) *Type {
	return Among(c.Module.Project, []string{c.Module.Path}).Params(c)[c.Node.Params()[index].Name]
}

func (t *Type) byWeight() []*Type {
	heavier := func(a, b *Type) int { return cmp.Compare(b.Weight, a.Weight) }
	return slices.SortedStableFunc(slices.Values(t.Args), heavier)
}

// annotations returns the alternatives of a OneOf by their weight, up to the first that no annotation spells.
func (t *Type) annotations() (all []project.Type) {
	for _, option := range t.byWeight() {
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

// commonest are the types that any parameter is also tried with.
var commonest = []project.Type{
	{Kind: project.Int}, {Kind: project.Str}, {Kind: project.List, Args: []project.Type{{}}}, {Kind: project.Float},
	{Kind: project.Dict, Args: []project.Type{{}, {}}},
}

// Candidates returns the types in builtin classes with which a parameter is worth trying, the likeliest first.
// There are none unless its declared type is Any, or a container of that.
func Candidates(c *project.Callable, index int, declared project.Type) (all []project.Type) {
	isOpen := func(t project.Type) bool { return t.Kind == project.Any && t.Name == "" }
	isContainer := declared.Kind != project.Any && declared.Kind != project.Union
	if !isOpen(declared) && (!isContainer || !slices.ContainsFunc(declared.Args, isOpen)) {
		return nil
	}
	var guesses []project.Type
	for _, guess := range Annotations(c, index) {
		guesses = append(guesses, guess.typ)
	}
	guesses = append(guesses, commonest...)
	if isContainer {
		isOfOtherKind := func(t project.Type) bool { return t.Kind != declared.Kind }
		guesses = append(slices.DeleteFunc(guesses, isOfOtherKind), declared)
	}
	for _, t := range guesses {
		t = completed(t)
		isSame := func(u project.Type) bool { return u.String() == t.String() }
		if t.Kind != project.Any && !slices.ContainsFunc(all, isSame) {
			all = append(all, t)
		}
	}
	return all
}

// completed puts str for a dict's unknown keys, and int for any other unknown part.
func completed(t project.Type) project.Type {
	t.Args = slices.Clone(t.Args)
	for i, arg := range t.Args {
		switch {
		case arg.Kind != project.Any:
			t.Args[i] = completed(arg)
		case t.Kind == project.Dict && i == 0:
			t.Args[i] = project.Type{Kind: project.Str}
		default:
			t.Args[i] = project.Type{Kind: project.Int}
		}
	}
	return t
}
