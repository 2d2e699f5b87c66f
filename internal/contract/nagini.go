package contract

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// This file reads the statements in which Nagini's clauses stand. They are not meant to run: Result() gives None.

// naginiName returns the name of one of Nagini's functions, or "".
func naginiName(m *project.Module, n *pyast.Node) string {
	if !n.Is(pyast.Name, pyast.Attribute) || n.Is(pyast.Name) && !project.IsGlobal(n.In, n.ID()) {
		return ""
	}
	if name, from := spelling(m, n); from == project.NaginiPackage {
		return name
	}
	return ""
}

func (r *reading) mayUseNagini() bool {
	return !r.lenient && strings.Contains(r.text.text, project.NaginiPackage)
}

func isMarked(c *project.Callable, word string) bool {
	return slices.ContainsFunc(c.Node.Decorators(), func(n *pyast.Node) bool { return naginiName(c.Module, n) == word })
}

// naginiWord returns the function of Nagini's that a statement calls, or "".
func (r *reading) naginiWord(statement *pyast.Node) string {
	if !statement.Is(pyast.Expr) || !statement.Value().Is(pyast.Call) {
		return ""
	}
	return naginiName(r.module, statement.Value().Func())
}

// naginiClauses reads them, and refuses any other use of Nagini's functions.
func (d *draft) naginiClauses() {
	if !d.mayUseNagini() || isMarked(d.Callable, "Predicate") {
		return
	}
	var entry, exit []permission
	for _, statement := range d.Callable.Node.Body() {
		statement.Walk(func(n *pyast.Node) bool {
			word := d.naginiWord(n)
			if word == "" {
				if name := naginiName(d.module, n); name != "" {
					d.problems.add(d.of(n).at(0), "Nagini's %s is read only within a clause", name)
				}
				return !project.IsDef(n)
			}
			d.Erased[n] = true
			t := &translator{reading: d.reading, def: d.Callable.Node, at: n}
			t.held = map[string]*[]permission{"Requires": &entry, "Ensures": &exit}[word]
			d.naginiClause(word, n, t)
			return false
		})
	}
}

func (d *draft) naginiClause(word string, statement *pyast.Node, t *translator) {
	call, known := statement.Value(), len(d.problems)
	args, pos := call.Args(), d.of(call).at(0)
	// add reads the translation, and shows the clause as it was written.
	add := func(s *scope, python string, written *pyast.Node, keep func(clause)) {
		if python == noClaim || len(d.problems) > known {
			return
		} else if c, err := s.claim(made(python, d.of(written).at(0))); d.problems.note(err) {
			c.Text = oneLine(d.of(written).text)
			keep(c)
		}
	}
	isOutermost, loop := d.module.Parent(statement) == d.Callable.Node, d.loopOf(statement)
	switch count := arity(call); {
	case word == "Decreases" && len(args) == 1 && isNoneLiteral(args[0]):
	case word == "Requires" && count == 1 && isOutermost:
		add(d.before(), t.claim(args[0]), args[0], func(c clause) { d.Requires = append(d.Requires, c.Expr) })
	case word == "Ensures" && count == 1 && isOutermost:
		add(d.after(), t.claim(args[0]), args[0], d.addEnsures)
	case word == "Ensures" && count == 2 && isOutermost && args[1].Is(pyast.Lambda) && len(args[1].Params()) == 1:
		t.values = map[string]string{args[1].Params()[0].Name: Result}
		add(d.after(), t.claim(args[1].FirstOfBody()), args[1], d.addEnsures)
	case word == "Exsures" && count == 2 && isOutermost:
		s := d.after()
		s.exception = true
		add(s, "raised("+d.of(args[0]).text+") ==> ("+t.claim(args[1])+")", call, d.addEnsures)
	case word == "Decreases" && count == 1 && isOutermost:
		d.decreases(made(t.value(args[0]), pos))
	case word == "Invariant" && count == 1 && loop != nil:
		add(d.inBody("an invariant", true), t.claim(args[0]), args[0], func(c clause) {
			d.loop(loop).Invariants = append(d.loop(loop).Invariants, c.Expr)
		})
	case (word == "Assert" || word == "Fold" || word == "Unfold") && count == 1:
		add(d.inBody("an assertion", false), t.claim(args[0]), args[0], func(c clause) {
			d.Asserts[statement] = c.Expr
		})
	default:
		d.problems.add(pos, "this use of Nagini's %s is not read", word)
	}
}

// arity is the number of a call's arguments, or -1 if some have keywords.
func arity(call *pyast.Node) int {
	if call.FirstKeyword() != nil {
		return -1
	}
	return len(call.Args())
}

func isNoneLiteral(n *pyast.Node) bool { return n.Is(pyast.Constant) && n.Literal.String() == "None" }

// pureSpecs makes a spec function of each recursive @Pure function that only tests and returns, so that a clause which
// calls it knows its definition. Outside its preconditions it raises.
func (r *reading) pureSpecs() {
	if !r.mayUseNagini() {
		return
	}
	for _, c := range r.module.Callables()[1:] {
		callsItself := func(n *pyast.Node) bool { return n.Is(pyast.Call) && n.Func().ID() == c.Name }
		if !isMarked(c, "Pure") || !c.IsBare() || r.module.Global(c.Name) != project.Value(c) ||
			!c.Node.Any(callsItself) {
			continue
		}
		known, names := len(r.problems), len(r.specNames)
		if text, ok := r.pureSpec(c.Node); ok && len(r.problems) == known {
			r.spec(text)
		}
		if len(r.problems) > known { // it is called as any other function, then
			r.problems, r.specNames = r.problems[:known], r.specNames[:names]
		}
	}
}

func (r *reading) pureSpec(def *pyast.Node) (text specText, ok bool) {
	t, pos := &translator{reading: r, def: def}, r.of(def).at(0)
	body, ok := t.returned(withoutDocstring(def))
	for _, statement := range slices.Backward(def.Body()) {
		word := r.naginiWord(statement)
		if word == "" || len(statement.Value().Args()) != 1 {
			continue
		}
		arg := statement.Value().FirstArg()
		if word == "Decreases" && !isNoneLiteral(arg) {
			text.decreases = []source{made(t.value(arg), pos)}
		} else if word == "Requires" {
			if test := t.claim(arg); test != noClaim {
				body = "(" + body + ") if (" + test + ") else 1 // 0"
			}
		}
	}
	header := strings.TrimSuffix(strings.TrimSpace(oneLine(r.header(def))), ":")
	text.definition, text.shadows = made(strings.TrimPrefix(header, "def")+" = "+body, pos), true
	return text, ok
}

// returned gives, as one expression, what some statements return if they only test and return.
func (t *translator) returned(block []*pyast.Node) (string, bool) {
	switch {
	case len(block) == 0:
	case t.naginiWord(block[0]) != "":
		return t.returned(block[1:])
	case block[0].Is(pyast.Return) && block[0].Value() != nil:
		return t.value(block[0].Value()), true
	case block[0].Is(pyast.If):
		then, ok := t.returned(block[0].Body())
		otherwise, also := t.returned(slices.Concat(block[0].OrElse(), block[1:]))
		return "(" + then + ") if (" + t.value(block[0].Test()) + ") else (" + otherwise + ")", ok && also
	}
	return "", false
}
