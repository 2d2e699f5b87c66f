package contract

import (
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pytoken"
)

// decorator is a call of require, ensure or snapshot above a def.
type decorator struct {
	call *pyast.Node
	word string // require, ensure or snapshot
	// name and from are as spelling gives them.
	name, from string
	// checked says that it is icontract's or deal's, which take one condition and test those of the inner
	// decorators first.
	checked bool
}

// libraries are those all of whose decorators claim something.
var libraries = pyast.Names(`icontract deal dpcontracts contracts`)

// contractDecorator returns the name of a decorator that comes from one of them, perhaps by way of a variable, or "".
func contractDecorator(m *project.Module, n *pyast.Node, depth int) string {
	if n.Is(pyast.Call) {
		n = n.Func()
	}
	if t, value := aliased(m.AsGlobal(n), depth); value != nil {
		return contractDecorator(t.module, value, depth+1)
	} else if name, from := spelling(m, n); libraries[from] {
		return from + "." + name
	}
	return ""
}

// testsArguments reports whether a lambda or a string is a test of the callable's parameters or result.
func (d *draft) testsArguments(arg *pyast.Node) bool {
	known := append(paramNames(d.Callable.Node), Result)
	isKnown := func(name string) bool { return slices.Contains(known, name) }
	if arg.Is(pyast.Lambda) {
		return givesBool(arg.FirstOfBody()) && slices.ContainsFunc(paramNames(arg), isKnown)
	}
	claim, _ := project.StringLiteral(arg)
	return comparison.MatchString(claim) &&
		slices.ContainsFunc(pytoken.Code(claim), func(t pytoken.Token) bool { return isKnown(t.Text) })
}

var comparison = regexp.MustCompile(` ([<>]=?|[=!]=) `)

// refuseOtherDecorators refuses those that were not read, and that seem to claim something. The rest need no refusal:
// a decorator that is not known to do nothing keeps the callable from being proved.
func (d *draft) refuseOtherDecorators() {
	for _, n := range d.Callable.Node.Decorators() {
		if slices.Contains(d.spelt, n) {
			continue
		}
		if name := contractDecorator(d.module, n, 0); name == "deal.inherit" && d.Callable.Class != nil && !d.lenient {
			continue
		} else if name != "" {
			d.problems.add(d.of(n).at(0),
				"this use of %s is not read; write requires and ensures clauses in its place", name)
		} else if !d.lenient && n.Is(pyast.Call) && slices.ContainsFunc(n.Args(), d.testsArguments) {
			d.problems.add(d.of(n).at(0),
				"this decorator seems to claim something, and is not read; name it require or ensure")
		}
	}
}

// arguments returns the conditions, or what a snapshot captures.
func (dec decorator) arguments() []*pyast.Node {
	for _, keyword := range dec.call.Keywords() {
		if name := keyword.ArgName(); name == "condition" || name == "capture" || name == "validator" {
			return keyword.List(pyast.FieldValue)
		}
	}
	args := dec.call.Args()
	if len(args) > 1 && (dec.checked || args[0].Is(pyast.Lambda)) {
		return args[:1] // a description follows
	}
	return args
}

// decorators reads those that spell clauses. Many projects have a @require("admin") that does not,
// so one that is not icontract's counts only if its arguments look like claims.
func (d *draft) decorators() {
	var found []decorator
	known := len(d.problems)
	for _, call := range d.Callable.Node.Decorators() {
		if d.dealsLimits(call) {
			d.spelt, d.Decorators = append(d.spelt, call), append(d.Decorators, call)
			continue
		} else if !call.Is(pyast.Call) {
			continue
		}
		name, from := spelling(d.module, call.Func())
		dec := decorator{call, strings.TrimSuffix(name, "s"), name, from, from == "icontract" || from == "deal"}
		if from == "deal" {
			dec.word = dealWords[name]
		}
		if !slices.Contains([]string{"require", "ensure", "snapshot"}, dec.word) ||
			!dec.checked && !d.looksLikeClauses(dec) {
			continue
		}
		found, d.spelt = append(found, dec), append(d.spelt, call)
		if d.onlySpells(call.Func()) {
			d.Decorators = append(d.Decorators, call)
		}
	}
	if slices.ContainsFunc(found, func(dec decorator) bool { return dec.checked }) {
		slices.Reverse(found)
		d.documents = !d.lenient
	}
	for _, dec := range found {
		if dec.word == "snapshot" {
			d.snapshot(dec)
		}
	}
	for _, dec := range found {
		if dec.word == "ensure" && d.Callable.Node.Scope.Generator { // it may get each item, or the generator itself
			d.problems.add(d.of(dec.call).at(0), "a decorator's postcondition on a generator is not read; "+
				"write #@ ensures, in which result is the list of what it yields")
		} else if dec.word != "snapshot" {
			d.conditions(dec)
		}
	}
	if len(d.problems) > known { // what they check is not all in the contract
		d.Decorators = nil
	}
}

func (d *draft) looksLikeClauses(dec decorator) bool {
	known := append(paramNames(d.Callable.Node), Result, "OLD")
	args := dec.arguments()
	return len(args) > 0 && !slices.ContainsFunc(args, func(arg *pyast.Node) bool {
		if arg.Is(pyast.Lambda) {
			return !slices.ContainsFunc(paramNames(arg), func(name string) bool { return slices.Contains(known, name) })
		}
		claim, _ := project.StringLiteral(arg)
		tokens := pytoken.Code(claim)
		return dec.word == "snapshot" || !slices.ContainsFunc(tokens, func(t pytoken.Token) bool {
			return strings.ContainsAny(t.Text, "<>=(") ||
				slices.Contains(known, t.Text) && (len(tokens) == 1 && t.Text == Result || strings.Contains(claim, " "))
		})
	})
}

// onlySpells is false for a decorator of the project's own, unless it gives back the function that it was given.
func (d *draft) onlySpells(name *pyast.Node) bool {
	switch v := d.module.AsGlobal(name).(type) {
	case project.External:
		return true
	case project.Variable:
		return !d.lenient && d.isUndefined(name)
	case *project.Callable:
		body := withoutDocstring(v.Node)
		if len(v.Decorators) > 0 || len(body) == 0 || !body[len(body)-1].Is(pyast.Return) {
			return false
		}
		made := body[len(body)-1].Value()
		if len(body) == 2 && body[0].Is(pyast.FunctionDef) && body[0].FirstDecorator() == nil && made.Is(pyast.Name) &&
			made.ID() == body[0].Binds() {
			inner := withoutDocstring(body[0])
			return len(inner) == 1 && inner[0].Is(pyast.Return) && isOnlyParam(body[0], inner[0].Value())
		}
		return len(body) == 1 && made.Is(pyast.Lambda) && isOnlyParam(made, made.FirstOfBody())
	}
	return false
}

func withoutDocstring(def *pyast.Node) []*pyast.Node {
	body := def.Body()
	if body[0].Is(pyast.Expr) && body[0].Value().Is(pyast.Constant) {
		return body[1:]
	}
	return body
}

func isOnlyParam(def, n *pyast.Node) bool {
	params := def.Params()
	return n.Is(pyast.Name) && len(params) == 1 && params[0].Kind <= pyast.Positional && params[0].Name == n.ID()
}

// condition returns the text of a string, a lambda or a named function as an expression.
// It narrows the scope to the parameters that the condition takes.
func (d *draft) condition(arg *pyast.Node, s *scope) (source, bool) {
	if claim, ok := project.StringLiteral(arg); ok {
		return d.of(arg).literal(claim), true
	}
	def := arg
	if named, ok := d.module.AsGlobal(arg).(*project.Callable); ok {
		def = named.Node
	} else if !arg.Is(pyast.Lambda) {
		d.problems.add(d.of(arg).at(0), "a condition is a string, a lambda, or one of the project's functions")
		return source{}, false
	}
	for _, p := range def.Params() {
		hasValue := slices.Contains(s.variables, p.Name) || s.atExit && (p.Name == Result || p.Name == "OLD")
		if !hasValue || p.Default != nil && def == arg {
			d.problems.add(d.of(arg).at(0), "the condition takes %q, which has no value in %s of %s", p.Name, s.what,
				d.Callable.Name)
			return source{}, false
		}
	}
	given := paramNames(def)
	for _, p := range d.Callable.Node.Params() {
		if p.Kind.Stars() != "" && slices.Contains(given, p.Name) {
			d.problems.add(d.of(arg).at(0),
				"the condition takes %q, but a decorator does not get those arguments under that name", p.Name)
			return source{}, false
		}
	}
	if def != arg {
		return made(d.operand(arg)+"("+strings.Join(given, ", ")+")", d.of(arg).at(0)), true
	}
	s.variables = slices.DeleteFunc(s.variables, func(name string) bool {
		return d.Callable.Node.Scope.Has(name) && !slices.Contains(given, name)
	})
	s.later = nil
	return d.of(arg.FirstOfBody()), true
}

func (d *draft) conditions(dec decorator) {
	if len(dec.arguments()) == 0 {
		d.problems.add(d.of(dec.call).at(0), "this decorator has no condition")
	}
	for _, arg := range dec.arguments() {
		s, add := d.before(), d.require
		if dec.word == "ensure" {
			s, add = d.after(), d.ensure
			s.snapshots = d.snapshots
		}
		read := d.condition
		if dec.from == "deal" {
			read = func(arg *pyast.Node, s *scope) (source, bool) { return d.validator(dec, arg, s) }
		}
		if src, ok := read(arg, s); ok {
			add(s, src)
		}
	}
}

func (d *draft) snapshot(dec decorator) {
	args, name := dec.arguments(), ""
	if len(args) > 0 && args[0].Is(pyast.Lambda) && len(args[0].Params()) == 1 {
		name = args[0].Params()[0].Name
	}
	for i, arg := range slices.Concat(dec.call.Args(), dec.call.Keywords()) {
		if arg.Is(pyast.Keyword) && arg.ArgName() == "name" {
			name, _ = project.StringLiteral(arg.Value())
		} else if i == 1 && !arg.Is(pyast.Keyword) {
			name, _ = project.StringLiteral(arg)
		}
	}
	if len(args) == 0 || name == "" {
		d.problems.add(d.of(dec.call).at(0), `write this as @snapshot(lambda xs: len(xs), name="size")`)
		return
	}
	s := d.onEntry(inOld)
	if src, ok := d.condition(args[0], s); ok {
		capture, err := s.expression(src)
		d.problems.note(err)
		if err == nil {
			d.Snapshots = append(d.Snapshots, capture)
		}
		d.snapshots[name] = src
	}
}
