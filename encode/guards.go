package encode

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// A model's annotations are tests on the types of its arguments. intrinsics.py lists the names.

// guard is one alternative of an annotation: a name, and for a container what its items must be.
type guard struct {
	name string
	item string
}

func guardsOf(annotation *pyast.Node) []guard {
	switch annotation.Kind {
	case pyast.BinOp:
		return slices.Concat(guardsOf(annotation.Left()), guardsOf(annotation.Right()))
	case pyast.Constant:
		return []guard{{name: "None"}}
	case pyast.Subscript:
		item := annotation.Slice()
		if item.Is(pyast.Tuple) {
			item = item.FirstElt()
		}
		return []guard{{annotation.Value().ID(), item.ID()}}
	}
	return []guard{{name: annotation.ID()}}
}

func guardsNamed(names ...string) (guards []guard) {
	for _, name := range names {
		guards = append(guards, guard{name: name})
	}
	return guards
}

// parseGuards reads an annotation that a model gives as a string.
func parseGuards(annotation string) (guards []guard) {
	for _, option := range strings.Split(annotation, " | ") {
		name, item, _ := strings.Cut(strings.TrimSuffix(option, "]"), "[")
		guards = append(guards, guard{name, item})
	}
	return guards
}

var errorHandlers = pyast.Names("strict ignore replace backslashreplace surrogateescape surrogatepass")

func (l *operations) fitsAll(def *pyast.Node, bound map[string]Value) bool {
	params := def.Params()
	return !slices.ContainsFunc(params, func(param pyast.Param) bool {
		args := []Value{bound[param.Name]}
		if param.Kind == pyast.VarPositional {
			args = args[0].(compound).items
		}
		return slices.ContainsFunc(args, func(arg Value) bool {
			return arg != nil && !l.fits(arg, guardsOf(param.Annotation), bound[params[0].Name])
		})
	})
}

// fits reports whether a value surely passes one of the guards. Some of them relate it to the first argument.
func (l *operations) fits(v Value, guards []guard, first Value) bool {
	t := l.typeOf(v)
	for _, g := range guards {
		switch g.name {
		case "Any":
			return true
		case "Key":
			return l.isKeyOf(t, l.typeOf(first))
		case "Generic":
			return t.Variable
		case "Generics":
			return t.Is(types.List, types.Tuple, types.FixedTuple) && isGeneric(types.Of(types.FixedTuple, t.Args...))
		case "Own":
			return l.isHeld(v)
		case "Word":
			name, ok := StringOf(v)
			return ok && syntax.IsIdentifier(name)
		case "Codec":
			return codecOf(v) != ""
		case "Handler":
			name, _ := StringOf(v)
			return errorHandlers[name]
		case "Local":
			_, local := l.resolve(v).(ref)
			return local && t.Kind == types.List
		case "Defaulting":
			return l.defaultingOf(v) != nil
		case "Source":
			r, inLine := l.resolve(v).(ref)
			return inLine && t.Kind == types.Generator && l.st.objects[r].generator.endsByItself()
		case "Fixed":
			named, _ := v.(static)
			table, _ := named.of.(project.Table)
			return t.Kind == types.FixedTuple && len(t.Args) <= mostUnrolled ||
				t.Kind == types.List && table.Kind != "" && len(table.Items) <= mostUnrolled
		}
	}
	return !slices.ContainsFunc(t.Members(), func(member *types.Type) bool {
		return !slices.ContainsFunc(guards, func(g guard) bool { return l.passes(member, g, first) }) ||
			t.Kind == types.Union && !member.Is(types.None, types.Bool, types.Int, types.Float, types.Str, types.Bytes)
	}) && (t.Kind != types.Union || len(guards) > 1 || guards[0].name == "Frozen")
}

func (l *operations) isKeyOf(key, container *types.Type) bool {
	held := types.NeverType
	if container.Is(types.Tuple, types.FixedTuple, types.Record) {
		held = container.Item()
	} else if len(container.Args) > 0 {
		held = container.Args[0]
	}
	return types.Join(held, key).IsKey()
}

func (l *operations) passes(t *types.Type, g guard, first Value) bool {
	class := func(t *types.Type) types.Kind {
		if t.Is(types.FixedTuple, types.Record) && t.IsSequence() {
			return types.Tuple
		}
		return t.Kind
	}
	keyed := t.Is(types.Dict, types.Set, types.FrozenSet) && t.Args[0].IsKey()
	switch g.name {
	case "Text":
		return t.Is(types.Str, types.Bytes) && t.Kind == l.typeOf(first).Kind
	case "Seq":
		return t.IsSequence()
	case "Mutable":
		return t.Is(types.List, types.ByteArray)
	case "Same":
		return class(t) == class(l.typeOf(first))
	case "Sized":
		return t.IsSequence() || t.Is(types.Dict, types.Set, types.FrozenSet)
	case "Keyed":
		return keyed
	case "Sets":
		return keyed && t.Kind != types.Dict && l.isKeyOf(t.Args[0], l.typeOf(first))
	case "Frozen":
		return t.IsFrozen() && !t.Has(func(t *types.Type) bool { return t.Is(types.FrozenSet, types.Match) })
	case "Lazy":
		return t.Kind == types.Generator
	case "View":
		return t.Kind == types.View
	case "Known":
		return t.IsSequence() || keyed || t.Is(types.Generator, types.Range, types.Sequence, types.Iterable) ||
			t.Kind == types.View && t.Args[0].Args[0].IsKey()
	}
	itemFits := g.item == "" || g.item == "Any" || t.Item().Is(types.Kind(g.item), types.Never)
	return string(class(t)) == g.name && itemFits
}
