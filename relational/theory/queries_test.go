//go:build lean

package theory

import (
	"math/big"
	"regexp"
	"slices"
	"strings"
	"testing"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/relational/product"
	"asbefore/relational/prover/backend"
	"asbefore/relational/prover/smt"
	"asbefore/relational/relationaltest"
)

const summed = "def f(xs: list[int]):\n t = 0\n for x in xs: t += x\n return t"

var pairs = map[string][2]string{
	"a raise": {
		"def f(n: int):\n if n < 0: raise ValueError\n return n",
		"def f(n: int):\n if n >= 0: return abs(n)\n raise ValueError",
	},
	"effects": {
		"def f(xs, log):\n for x in xs:\n  if x.ok: log.add(x)",
		"def f(xs, log):\n for x in xs:\n  if not x.ok: continue\n  log.add(x)",
	},
	"a measure": {
		"def f(n: int): return 0", "def f(n: int):\n while n > 0:\n  n -= 1\n  for i in range(n): pass\n return 0",
	},
	"a lead": {
		summed,
		"def f(xs: list[int]):\n if not xs: return 0\n t = xs[0]\n for i in range(1, len(xs)): t += xs[i]\n return t",
	},
	"a stride": {
		summed, "def f(xs: list[int]):\n t = i = 0\n while i + 1 < len(xs):\n  t += xs[i] + xs[i + 1]\n  i += 2\n" +
			" return t + xs[i] if i < len(xs) else t",
	},
	"a summary": {
		"def f(xs: list[int]):\n a = b = 0\n for x in xs: a += x\n for x in xs: b = 3 * b + x\n return a, b",
		"def f(xs: list[int]):\n a = b = 0\n for x in xs: a, b = a + x, 3 * b + x\n return a, b",
	},
}

func (q *table) move(p *product.Product, m *product.Move) object {
	branches := []object{}
	for _, b := range m.Branches {
		then := object{}
		if b.Move != nil {
			then = q.move(p, b.Move)
		} else if b.Node != nil {
			then["node"] = slices.Index(p.Nodes, b.Node)
		}
		branches = append(branches, object{"old": b.Old.Index, "new": b.New.Index, "then": then})
	}
	return object{"old": m.Old, "new": m.New, "branches": branches}
}

func (q *table) product(p *product.Product) object {
	var nodes []object
	for _, n := range p.Nodes {
		help := q.all(n.Arithmetic...)
		for _, call := range n.Unfolded {
			help = append(help, q.one(term.Eq(call, call.Unfolded())))
		}
		nodes = append(nodes, object{
			"old": n.Old.Index, "new": n.New.Index, "move": q.move(p, n.Move),
			"invariant": q.all(n.Invariant...), "help": help, "measure": q.all(n.Measure...),
		})
	}
	inputs := q.all(p.Old.Func.Inputs...)
	return q.with(object{"inputs": inputs, "old": q.machine(p.Old), "new": q.machine(p.New), "nodes": nodes})
}

// written is a term as Lean made it, with nothing simplified.
type written struct {
	Like     *int
	Op, Name string
	Int      *big.Int
	Coefs    []*big.Int
	Args     []written
}

type obligations struct {
	WellFormed bool
	Queries    []struct {
		Ends  bool
		Facts []written
		Ways  [][]written
	}
}

func (q *table) build(w written) *term.Term {
	var args []*term.Term
	for _, arg := range w.Args {
		args = append(args, q.build(arg))
	}
	switch {
	case w.Like != nil:
		return q.terms[*w.Like].With(args)
	case w.Op == "Bool":
		return term.Bool(w.Name == "true")
	case w.Op == "Int":
		return term.BigInt(w.Int)
	}
	return (&term.Term{Op: term.Op(slices.Index(operations(), w.Op)), Int: w.Int, Coefs: w.Coefs}).With(args)
}

var (
	definition = regexp.MustCompile(`(?m)^\(define-fun (t\d+) \(\) \w+ (.*)\)$`)
	defined    = regexp.MustCompile(`\bt\d+\b`)
	query      = regexp.MustCompile(`(?s)\n; Obligation \d+: from .*?\(push 1\)\n(.*?)\(check-sat\)`)
	lemmas     = regexp.MustCompile(`^(\(assert \(forall .*\n)*`)
)

// expanded writes out the names that a script defines.
func expanded(script string, texts []string) []string {
	meanings := map[string]string{}
	expand := func(text string) string {
		return defined.ReplaceAllStringFunc(text, func(name string) string { return meanings[name] })
	}
	for _, found := range definition.FindAllStringSubmatch(script, -1) {
		meanings[found[1]] = expand(found[2])
	}
	for i, text := range texts {
		texts[i] = lemmas.ReplaceAllString(expand(text), "")
	}
	return texts
}

// asked returns the queries of the nodes as the solver gets them, without the library's lemmas.
func asked(p *product.Product) (queries []string) {
	script := new(smt.Backend).Print(backend.Goal{Product: p}).Files["product.smt2"]
	for _, found := range query.FindAllStringSubmatch(script, -1) {
		queries = append(queries, found[1])
	}
	return expanded(script, queries)
}

func joined(operator, unit string, parts []string) string {
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == unit })
	if len(parts) < 2 {
		return append(parts, unit)[0]
	}
	return "(" + operator + " " + strings.Join(parts, " ") + ")"
}

// needed prints the queries of which the theorem speaks.
func (q *table) needed(all obligations) (queries []string) {
	printer := smt.NewPrinter()
	for _, o := range all.Queries {
		var text string
		for _, fact := range o.Facts {
			if built := q.build(fact); built != term.True {
				text += "(assert " + printer.Name(built) + ")\n"
			}
		}
		var ways []string
		for _, way := range o.Ways {
			var parts []string
			for _, part := range way {
				said := printer.Name(q.build(part))
				if o.Ends && q.build(part.Args[0]) == q.build(part.Args[1]) { // the back end spells this out
					said = "(=" + strings.Repeat(" "+printer.Name(q.build(part.Args[0])), 2) + ")"
				}
				parts = append(parts, said)
			}
			ways = append(ways, joined("and", "true", parts))
		}
		queries = append(queries, text+"(assert (not "+joined("or", "false", ways)+"))\n")
	}
	return expanded(printer.Declarations(), queries)
}

func TestTheSolverIsAskedWhatTheTheoremNeeds(t *testing.T) {
	var names []string
	var products []*product.Product
	var tables []*table
	var questions []object
	for name, pair := range pairs {
		p, q := relationaltest.Product(t, pair[0], pair[1], nil), newTable()
		for _, n := range p.Nodes {
			n.Hints = nil // each is an argument of a predicate that says nothing
		}
		names, products, tables = append(names, name), append(products, p), append(tables, q)
		questions = append(questions, q.product(p))
	}
	for i, answer := range ask[obligations](t, questions) {
		got, want := asked(products[i]), tables[i].needed(answer)
		if !answer.WellFormed || len(got) != len(want) || len(got) == 0 {
			t.Fatalf("%s: %d queries, and %d in Lean; fits: %v", names[i], len(got), len(want), answer.WellFormed)
		}
		for k := range got {
			if got[k] != want[k] {
				t.Errorf("%s, query %d is\n%.2000s\nand Lean has\n%.2000s", names[i], k, got[k], want[k])
			}
		}
		t.Logf("%s: %d queries", names[i], len(got))
	}
}

func TestWhatTheTheoremRefusesIsRefused(t *testing.T) {
	saved := relationaltest.Product(t, pairs["a measure"][0], pairs["a measure"][1], nil).Encode()
	loop := func(p *product.Product) *ir.Point { return p.New.Loops()[0] }
	first := func(p *product.Product) *product.Branch {
		move := p.Nodes[0].Move
		for move.Branches[0].Move != nil {
			move = move.Branches[0].Move
		}
		return move.Branches[0]
	}
	var names []string
	var questions []object
	for name, forge := range map[string]func(*product.Product){
		"another first node":     func(p *product.Product) { slices.Reverse(p.Nodes) },
		"a first invariant":      func(p *product.Product) { p.Nodes[0].Invariant = []*term.Term{term.False} },
		"a loose variable":       func(p *product.Product) { loop(p).Assumed = term.Var("loose", term.BoolSort) },
		"an input as a variable": func(p *product.Product) { p.Old.Return().Vars[0] = p.Old.Func.Inputs[0] },
		"an end without a world": func(p *product.Product) { p.New.Return().Vars = p.New.Return().Vars[1:] },
		"a step after the end":   func(p *product.Product) { p.Nodes[1].Move.Old = true },
		"an early stop":          func(p *product.Product) { first(p).Node = nil },
		"a node at other points": func(p *product.Product) { first(p).Node = p.Nodes[0] },
		"a branch with no edge":  func(p *product.Product) { first(p).Old = p.Old.Raise() },
	} {
		p, err := product.Decode(saved)
		if err != nil {
			t.Fatal(err)
		}
		if forge(p); p.Check() == nil {
			t.Errorf("Go accepts %s", name)
		}
		names, questions = append(names, name), append(questions, newTable().product(p))
	}
	for i, answer := range ask[obligations](t, questions) {
		if answer.WellFormed {
			t.Errorf("Lean accepts %s", names[i])
		}
	}
}
