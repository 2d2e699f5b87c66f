package infer

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// withoutItems leaves out what mutable containers hold, which any code that gets one may change.
func withoutItems(t *types.Type) *types.Type {
	return t.Rewrite(func(t types.Type) *types.Type {
		if t.IsMutable() {
			return t.Erased()
		}
		return &t
	})
}

var kindNames = map[types.Kind]string{
	types.Never: "Never", types.Exception: "BaseException", types.Pattern: "re.Pattern", types.Match: "re.Match",
}

// spell writes a type as an annotation, and a container of unknown items as its class alone.
func spell(t *types.Type) string {
	args := make([]string, len(t.Args))
	for i, arg := range t.Args {
		args[i] = spell(arg)
	}
	tells := slices.ContainsFunc(t.Args, func(arg *types.Type) bool { return !arg.Is(types.Unknown, types.Never) })
	switch {
	case t.Class != nil:
		return t.Class.Name
	case kindNames[t.Kind] != "":
		return kindNames[t.Kind]
	case t.Kind == types.Union && t.Args[0].Kind == types.None:
		return strings.Join(append(args[1:], "None"), " | ")
	case t.Kind == types.Union:
		return strings.Join(args, " | ")
	case t.Kind == types.FixedTuple && len(args) == 0:
		return "tuple[()]"
	case t.Kind == types.FixedTuple:
		return "tuple[" + strings.Join(args, ", ") + "]"
	case !tells || t.Kind == types.ByteArray:
		return string(t.Kind)
	case t.Kind == types.Tuple:
		args = append(args, "...")
	}
	return string(t.Kind) + "[" + strings.Join(args, ", ") + "]"
}

// spellGuess writes the guess for a parameter, which may have a default.
func spellGuess(guess project.Type, usual project.Value) string {
	text := guess.Name[strings.LastIndexByte(guess.Name, '.')+1:]
	if guess.Kind != project.Any {
		text = spell(types.Inference{Premises: types.Trusting{}}.Annotated(guess))
	}
	if constant, ok := usual.(project.Const); ok && constant.Kind == pyval.KindNone &&
		!strings.HasSuffix(text, "None") {
		text += " | None"
	}
	return text
}

// sourceOf returns an annotation as it is written, on one line and without the quotes of a forward reference.
func sourceOf(m *project.Module, annotation *pyast.Node) string {
	text, isQuoted := project.StringLiteral(annotation)
	if !isQuoted {
		text = m.SourceOf(annotation)
	}
	return strings.NewReplacer("[ ", "[", ", ]", "]", " ]", "]").Replace(strings.Join(strings.Fields(text), " "))
}
