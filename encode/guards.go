package encode

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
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

// parseGuards reads an annotation that a model gives as a string.
func parseGuards(annotation string) (guards []guard) {
	for _, option := range strings.Split(annotation, " | ") {
		name, item, _ := strings.Cut(strings.TrimSuffix(option, "]"), "[")
		guards = append(guards, guard{name, item})
	}
	return guards
}

func (l *lowerer) fitsAll(def *pyast.Node, bound map[string]value) bool {
	params := def.Params()
	return !slices.ContainsFunc(params, func(param pyast.Param) bool {
		args := []value{bound[param.Name]}
		if param.Kind == pyast.VarPositional {
			args = args[0].(compound).items
		}
		return slices.ContainsFunc(args, func(arg value) bool {
			return arg != nil && !l.fits(arg, guardsOf(param.Annotation), bound[params[0].Name])
		})
	})
}

// fits reports whether a value surely passes one of the guards. Some of them relate it to the first argument.
func (l *lowerer) fits(v value, guards []guard, first value) bool {
	t := l.typeOf(v)
	for _, g := range guards {
		switch g.name {
		case "Any":
			return true
		case "Key":
			return l.isKeyOf(t, l.typeOf(first))
		case "Own":
			return l.held(v)
		case "Word":
			name, ok := stringOf(v)
			return ok && isIdentifier(name)
		case "Codec":
			return codecOf(v) != ""
		case "Handler":
			name, _ := stringOf(v)
			return slices.Contains([]string{"strict", "ignore", "replace", "backslashreplace", "surrogateescape", "surrogatepass"}, name)
		case "Local":
			_, local := l.resolve(v).(ref)
			return local && t.kind == kList
		case "Defaulting":
			return l.defaultingOf(v) != nil
		case "Source":
			r, inLine := l.resolve(v).(ref)
			return inLine && t.kind == kGenerator && l.st.objects[r].generator.endsByItself()
		case "Fixed":
			named, _ := v.(static)
			table, _ := named.of.(project.Table)
			return t.kind == kFixed && len(t.args) <= mostUnrolled || t.kind == kList && table.Kind != "" && len(table.Items) <= mostUnrolled
		}
	}
	return !slices.ContainsFunc(t.members(), func(member *typ) bool {
		return !slices.ContainsFunc(guards, func(g guard) bool { return l.passes(member, g, first) }) ||
			t.kind == kUnion && !member.is(kNone, kBool, kInt, kFloat, kStr, kBytes)
	}) && (t.kind != kUnion || len(guards) > 1 || guards[0].name == "Frozen")
}

func (l *lowerer) isKeyOf(key, container *typ) bool {
	held := tNever
	if container.is(kTuple, kFixed, kRecord) {
		held = container.item()
	} else if len(container.args) > 0 {
		held = container.args[0]
	}
	return join(held, key).isKey()
}

func (l *lowerer) passes(t *typ, g guard, first value) bool {
	class := func(t *typ) kind {
		if t.is(kFixed, kRecord) && l.isSequence(t) {
			return kTuple
		}
		return t.kind
	}
	keyed := t.is(kDict, kSet, kFrozenSet) && t.args[0].isKey()
	switch g.name {
	case "Text":
		return t.is(kStr, kBytes) && t.kind == l.typeOf(first).kind
	case "Seq":
		return l.isSequence(t)
	case "Mutable":
		return t.is(kList, kByteArray)
	case "Same":
		return class(t) == class(l.typeOf(first))
	case "Sized":
		return l.isSequence(t) || t.is(kDict, kSet, kFrozenSet)
	case "Keyed":
		return keyed
	case "Sets":
		return keyed && t.kind != kDict && l.isKeyOf(t.args[0], l.typeOf(first))
	case "Frozen":
		return t.isFrozen() && !t.has(func(t *typ) bool { return t.is(kFrozenSet, kMatch) })
	case "Lazy":
		return t.kind == kGenerator
	case "View":
		return t.kind == kView
	case "Known":
		return l.isSequence(t) || keyed || t.is(kGenerator, kRange) || t.kind == kView && t.args[0].args[0].isKey()
	}
	return string(class(t)) == g.name && (g.item == "" || g.item == "Any" || t.item().is(kind(g.item), kNever))
}
