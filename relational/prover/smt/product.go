package smt

import (
	"cmp"
	"fmt"
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/library"
	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/relational/product"
	"asbefore/relational/prover/backend"
)

// soundnessArgument is why the queries of a product amount to its theorem. It heads each file.
var soundnessArgument = []string{
	"A node pairs a point of the old machine with one of the new, under an invariant. The claim for each node is:",
	"if the old machine finishes from there, the new one finishes alike, unless a step is outside the domain.",
	"It follows by induction on the old machine's steps, and then on the node's measure. " +
		"The first node is the pair of entries.",
}

// simulation prints the obligations of a product.
type simulation struct {
	*script
	library *lemmas
	proof   *product.Product
}

// scripts returns the proofs of the library's facts that a goal uses, and the goal's own queries.
func scripts(goal backend.Goal) (library, own *script, err error) {
	defer func() {
		if cause := recover(); cause != nil { // a stranger's product can be ill-formed in ways that Check does not know
			err = fmt.Errorf("it cannot be printed: %v", cause)
		}
	}()
	if err := cmp.Or(goal.Product.Check(), unambiguous(goal.Product)); err != nil {
		return nil, nil, err
	}
	s := simulation{script: newScript(goal.Title), library: newLemmas(), proof: goal.Product}
	for _, line := range soundnessArgument {
		s.body.WriteString("; " + line + "\n")
	}
	var ended []string
	for _, f := range s.proof.Functions() {
		if claim := terminates(f); claim != nil && !slices.Contains(ended, f.Name) {
			ended = append(ended, f.Name)
			s.show(f.Name+" terminates", s.texts(s.library.about(nil, []*term.Term{claim}, nil)), s.text(claim))
		}
	}
	for _, n := range s.proof.Nodes {
		s.node(n)
	}
	return s.library.script, s.script, nil
}

// unambiguous fails if two objects or operations are printed alike. Substituting simplifies, and so tells them apart
// where a solver would not: an invariant could then be shown in one reading, and be contradictory in the other.
func unambiguous(p *product.Product) error {
	printer, meant := NewPrinter(), map[string]*term.Term{}
	for _, t := range term.Subterms(p.Terms()...) {
		printed := t.Symbol()
		if t.Op == term.OpObject {
			printed = printer.Name(t)
		}
		if other := meant[printed]; printed != "" && other != nil && (other.Name != t.Name || other.Field != t.Field) {
			return fmt.Errorf("%q and %q would be printed alike", other.Name, t.Name)
		}
		meant[printed] = t
	}
	return nil
}

// path is one way through a node's move, so far.
type path struct {
	points [2]*ir.Point
	args   [2][]*term.Term // for the points' variables
	facts  []*term.Term    // that choose this way, within the domain
	// advanced means that the old machine has stepped.
	advanced bool
}

// obligation is a claim that must hold on a path. Terms are those that its text has.
type obligation struct {
	label, claim string
	facts, terms []*term.Term
}

func (s simulation) node(n *product.Node) {
	place := "from " + s.place(n)
	for _, fact := range n.Arithmetic {
		var meanings []string
		for _, t := range term.Subterms(fact) {
			if library.IsProduct(t) {
				meanings = append(meanings, s.library.meaning(t))
			}
		}
		s.library.show(place+", a fact of quotients holds", meanings, s.library.text(fact))
	}
	help := slices.Concat(n.Invariant, n.Arithmetic)
	for _, call := range n.Unfolded {
		help = append(help, unfolding(call))
	}
	for _, hint := range n.Hints { // a predicate that says nothing else makes the solver weigh its argument
		help = append(help, term.Pure(pyop.Other("\x00consider"), term.BoolSort, hint))
	}
	start := path{points: [2]*ir.Point{n.Old, n.New}, args: [2][]*term.Term{n.Old.Vars, n.New.Vars}}
	obligations := s.move(n, n.Move, start)
	rounding := s.rounding(help, obligations)
	for _, d := range obligations {
		facts := slices.Concat(help, d.facts)
		facts = append(s.library.about(n.Lemmas, slices.Concat(facts, d.terms), nil), facts...)
		s.show(place+", "+d.label, slices.Concat(rounding, s.texts(facts)), d.claim)
	}
}

// rounding returns the facts about rounded arithmetic for a node's obligations, if the product asks for them.
func (s simulation) rounding(help []*term.Term, obligations []obligation) []string {
	if !s.proof.Rounding {
		return nil
	}
	for _, d := range obligations {
		help = slices.Concat(help, d.facts, d.terms)
	}
	return s.printer.Rounding(help...)
}

func (s simulation) place(n *product.Node) string {
	if n == s.proof.Nodes[0] {
		return "the entries"
	}
	return describe(s.proof.Old, n.Old) + " and " + describe(s.proof.New, n.New)
}

func describe(m *ir.Machine, point *ir.Point) string {
	switch {
	case point == m.Entry():
		return "the entry"
	case point == m.Raise():
		return "a raise"
	case point.IsEnd():
		return "a return"
	}
	return fmt.Sprint("the loop at line ", point.Pos.Line)
}

// move returns the obligations of a move: that one of its branches is taken, and those of each branch.
func (s simulation) move(from *product.Node, move *product.Move, p path) (obligations []obligation) {
	steps, values := [2]bool{move.Old, move.New}, [2]term.Subst{}
	p.advanced = p.advanced || move.Old
	for side, point := range p.points {
		values[side] = term.Bind(point.Vars, p.args[side])
		if steps[side] {
			p.facts = append(slices.Clip(p.facts), values[side].Apply(point.Assumed))
		}
	}
	exhaustive := obligation{label: "no step goes a way that is not listed", facts: p.facts}
	var ways []string
	for _, branch := range move.Branches {
		onward, taken := p, []*term.Term(nil)
		onward.points = [2]*ir.Point{branch.Old, branch.New}
		for side, point := range p.points {
			if !steps[side] {
				continue
			}
			to := onward.points[side]
			at := slices.IndexFunc(point.Edges, func(edge ir.Edge) bool { return edge.To == to })
			taken = append(taken, term.Eq(values[side].Apply(point.Next), to.Number()))
			onward.args[side] = values[side].All(point.Edges[at].Args)
		}
		onward.facts = slices.Concat(p.facts, taken)
		ways, exhaustive.terms = append(ways, all(s.texts(taken)...)), append(exhaustive.terms, taken...)
		switch {
		case branch.Move != nil:
			obligations = append(obligations, s.move(from, branch.Move, onward)...)
		case branch.Node != nil:
			obligations = append(obligations, s.arrive(from, branch.Node, onward)...)
		default:
			obligations = append(obligations, s.end(onward))
		}
	}
	exhaustive.claim = anyOf(ways...)
	return append([]obligation{exhaustive}, obligations...)
}

// arrive returns the obligations of a path that reaches a node: its invariant and, if the old machine waited, a smaller
// measure.
func (s simulation) arrive(from, to *product.Node, p path) (obligations []obligation) {
	values := term.Bind(slices.Concat(to.Old.Vars, to.New.Vars), slices.Concat(p.args[0], p.args[1]))
	place := " at " + s.place(to)
	if invariant := values.All(to.Invariant); len(invariant) > 0 {
		obligations = append(obligations, obligation{
			label: "the invariant holds" + place, claim: all(s.texts(invariant)...), facts: p.facts, terms: invariant,
		})
	}
	if !p.advanced {
		smaller := term.Below(values.All(to.Measure), from.Measure)
		obligations = append(obligations, obligation{
			label: "the measure is smaller" + place, claim: s.text(smaller),
			facts: p.facts, terms: []*term.Term{smaller},
		})
	}
	return obligations
}

// end returns the obligation of a path on which both machines finish: they do so in the same way, world and value.
func (s simulation) end(p path) obligation {
	old, next := describe(s.proof.Old, p.points[0]), describe(s.proof.New, p.points[1])
	bothReturn := p.points == [2]*ir.Point{s.proof.Old.Return(), s.proof.New.Return()}
	bothRaise := p.points == [2]*ir.Point{s.proof.Old.Raise(), s.proof.New.Raise()}
	if !bothReturn && !bothRaise {
		return obligation{label: fmt.Sprintf("%s never meets %s", old, next), claim: "false", facts: p.facts}
	}
	var same []string
	for i, a := range p.args[0] {
		if b := p.args[1][i]; a == b {
			same = append(same, fmt.Sprintf("(= %s %[1]s)", s.text(a)))
		} else {
			same = append(same, s.text(term.Eq(a, b)))
		}
	}
	terms := slices.Concat(p.args[0], p.args[1])
	return obligation{label: "the versions agree at " + old, claim: all(same...), facts: p.facts, terms: terms}
}
