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
	if dec.word == "ensure" && dec.name != "reason" {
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

// withoutPrefix turns _.name and _["name"] into name.
func withoutPrefix(src source) source {
	tokens := pytoken.Code(src.text)
	for i, t := range slices.Backward(tokens[:len(tokens)-1]) {
		switch rest := tokens[i+1:]; {
		case t.Text != "_" || i > 0 && tokens[i-1].Text == ".":
		case rest[0].Text == ".":
			src = src.without(t.At, rest[0].End())
		case len(rest) > 2 && rest[0].Text == "[" && pytoken.IsName(quotedName(rest[1])) && rest[2].Text == "]":
			src = src.without(rest[1].End()-1, rest[2].End()).without(t.At, rest[1].At+1)
		}
	}
	return src
}

// without leaves out a part, and keeps the places of the rest.
func (s source) without(from, to int) source {
	return source{s.text[:from] + s.text[to:], func(offset int) Pos {
		if offset >= from {
			offset += to - from
		}
		return s.at(offset)
	}}
}

// dealsLimits reads a decorator of deal's that limits exceptions or effects, and reports whether it is one.
// Its markers need no clause: printing is the only input or output that a proved function can do.
func (d *draft) dealsLimits(n *pyast.Node) bool {
	named := n
	if n.Is(pyast.Call) {
		named = n.Func()
	}
	name, from := spelling(d.module, named)
	args, pos := n.Args(), d.of(n).at(0)
	switch {
	case from != "deal" || d.lenient:
		return false
	case name == "pure" && n == named, name == "safe" && len(args) == 0, name == "raises" && n != named:
		d.raisesOnly(args, pos)
	case name == "reason" && len(args) == 2:
		s := d.after()
		if claim, ok := d.validator(decorator{n, "ensure", name, from, true}, args[1], s); ok {
			d.ensure(s, made("raised("+d.of(args[0]).text+") ==> ("+oneLine(claim.text)+")", pos))
		}
	case name != "has" || n == named:
		return false
	}
	rebinds := d.Callable.Node.Any(func(part *pyast.Node) bool { return part.Is(pyast.Global, pyast.Nonlocal) })
	if (name == "pure" || name == "has") && rebinds && !hasMarker(n, "global", "nonlocal") {
		d.problems.add(pos, `this function has a global or nonlocal statement, which needs deal.has("global")`)
	}
	return true
}

func hasMarker(call *pyast.Node, markers ...string) bool {
	return slices.ContainsFunc(call.Args(), func(arg *pyast.Node) bool {
		marker, _ := project.StringLiteral(arg)
		return slices.Contains(markers, marker)
	})
}

// ForbidsOutput reports whether deal's has or pure keeps the callable from printing.
func (c *Contract) ForbidsOutput() bool {
	return slices.ContainsFunc(c.Decorators, func(n *pyast.Node) bool {
		name := contractDecorator(c.Callable.Module, n, 0)
		return (name == "deal.has" || name == "deal.pure") && !hasMarker(n, "io", "print", "stdout")
	})
}

// raisesOnly allows some classes of exception and, as in deal, none of their subclasses.
func (d *draft) raisesOnly(classes []*pyast.Node, pos Pos) {
	tests, names := []string{Raised + " is None"}, []string(nil)
	for _, class := range classes {
		name := oneLine(d.of(class).text)
		tests, names = append(tests, "raised("+name+") and type("+Raised+") is "+name), append(names, name)
	}
	s := d.after()
	s.exception = true
	if c, err := s.claim(made(strings.Join(tests, " or "), pos)); d.problems.note(err) {
		c.Text = "raises exactly " + strings.Join(names, " or ") + ", if anything"
		if names == nil {
			c.Text = "not raised()"
		}
		d.addEnsures(c)
	}
}

func givesBool(n *pyast.Node) bool {
	if n.Is(pyast.BoolOp) {
		return !slices.ContainsFunc(n.Values(), func(operand *pyast.Node) bool { return !givesBool(operand) })
	}
	return n.Is(pyast.Compare, pyast.UnaryOp) ||
		n.Is(pyast.Call) && slices.Contains([]string{"all", "any", "bool", "isinstance"}, n.Func().ID())
}
