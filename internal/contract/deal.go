package contract

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pytoken"
)

// dealWords gives the kind of clause that each of deal's decorators spells.
var dealWords = map[string]string{"pre": "require", "post": "ensure", "ensure": "ensure"}

// validator returns what one of deal's validators claims. Unlike icontract's conditions, it takes its arguments by
// position, and it fails where it returns a string.
func (d *draft) validator(dec decorator, arg *pyast.Node, s *scope) (source, bool) {
	def, pos := arg, d.of(arg).at(0)
	if named, ok := d.module.AsGlobal(arg).(*project.Callable); ok {
		def = named.Node
	} else if !arg.Is(pyast.Lambda) {
		d.problems.add(pos, "a validator is a lambda, or one of the project's functions")
		return source{}, false
	}
	wanted, given := paramNames(d.Callable.Node), paramNames(def)
	if dec.name == "post" {
		wanted = nil
	}
	if dec.word == "ensure" {
		wanted = append(wanted, Result)
	}
	var claim source
	switch short := slices.Equal(given, []string{"_"}); {
	case short && def == arg && dec.name != "post":
		claim = withoutPrefix(d.of(arg.FirstOfBody()))
	case !short && dec.name == "post" && len(given) == 1 && (given[0] != Result || def != arg):
		s.variables, s.later = nil, nil
		claim = made(d.operand(arg)+"("+Result+")", pos)
	case short || !slices.Equal(given, wanted):
		d.problems.add(pos, "this validator must take (%s)", strings.Join(wanted, ", "))
		return source{}, false
	case def != arg:
		claim = made(d.operand(arg)+"("+strings.Join(given, ", ")+")", pos)
	default:
		claim = d.of(arg.FirstOfBody())
		if dec.name == "post" {
			s.variables, s.later = nil, nil
		}
	}
	if def == arg && givesBool(arg.FirstOfBody()) {
		return claim, true
	}
	return unlessText(claim), true
}

// unlessText makes a claim fail where its value is a string, which deal takes for the message of a failure.
func unlessText(claim source) source {
	value := "(" + oneLine(claim.text) + ")"
	return made(value+" and not isinstance("+value+", str)", claim.at(0))
}

// withoutPrefix turns _.name into name, and leaves all else in its place.
func withoutPrefix(src source) source {
	text, tokens := []byte(src.text), pytoken.Code(src.text)
	for i, t := range tokens[:len(tokens)-1] {
		if t.Text == "_" && tokens[i+1].Text == "." && (i == 0 || tokens[i-1].Text != ".") {
			text[t.At], text[tokens[i+1].At] = ' ', ' '
		}
	}
	return source{string(text), src.at}
}

func givesBool(n *pyast.Node) bool {
	if n.Is(pyast.BoolOp) {
		return !slices.ContainsFunc(n.Values(), func(operand *pyast.Node) bool { return !givesBool(operand) })
	}
	return n.Is(pyast.Compare, pyast.UnaryOp) ||
		n.Is(pyast.Call) && slices.Contains([]string{"all", "any", "bool", "isinstance"}, n.Func().ID())
}
