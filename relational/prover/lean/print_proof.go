package lean

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/relational/product"
)

// proofPrinter prints a product as a proof of the claim. Nothing that it prints is trusted.
type proofPrinter struct {
	*file
	*product.Product
	old, next side
	sidecar   sidecar
}

func (p proofPrinter) inputs() []*term.Term { return distinct(p.Old.Func.Inputs, p.New.Func.Inputs) }

// own returns a node's variables beside the inputs.
func (p proofPrinter) own(node *product.Node) []*term.Term {
	return distinct(p.inputs(), node.Vars())[len(p.inputs()):]
}

func measure(node *product.Node) string {
	return scope{}.around(node.Measure, func(parts []string) string { return "[" + strings.Join(parts, ", ") + "]" })
}

// mentioned returns the terms that a node's proof prints.
func mentioned(node *product.Node) []*term.Term {
	terms := node.Terms()
	for _, rewrite := range node.Rewrites {
		terms = append(append(terms, rewrite.Operation, rewrite.Operation.With(rewrite.Args)), rewrite.Args...)
	}
	for _, given := range node.Uses {
		terms = append(terms, given.Args...)
	}
	return terms
}

// addProof declares each node's invariant, the relation that the nodes make up, a theorem for each node's move, and
// the claim, which follows from those by the library's theorem of simulations.
func (p proofPrinter) addProof() {
	inputs, given := parameters(p.inputs()), arguments(p.inputs())
	var constructors, cases string
	for i, node := range p.Nodes {
		own := p.own(node)
		p.addInvariant(i, node)
		constructors += fmt.Sprintf("\n  | node%d%s : Proof.invariant%[1]d%[3]s%[4]s = true →",
			i, parameters(own), given, arguments(own))
		constructors += fmt.Sprintf("\n    Proof.Node%s %s %s %s",
			given, p.old.stateAt(node.Old), p.next.stateAt(node.New), measure(node))
		cases += fmt.Sprintf("\n    | node%d%s holds => exact Proof.move%[1]d%[3]s%[2]s holds",
			i, arguments(own), given)
	}
	p.add("inductive Proof.Node%s : State Old.Point → State New.Point → List Int → Prop where%s", inputs, constructors)
	for i, node := range p.Nodes {
		p.addMove(i, node)
	}
	const holds = `theorem Proof.holds : Claim := by
  intro%s
  refine simulation (node := Proof.Node%s) (fun _ _ _ node => ?_) (.node0%s rfl)
  · cases node with%s`
	p.add(holds, arguments(entryVars(p.old, p.next)), given, arguments(p.own(p.Nodes[0])), cases)
}

func (p proofPrinter) addInvariant(number int, node *product.Node) {
	conjoin := func(facts []string) string { return strings.Join(append(facts, "true"), " &&\n  ") }
	p.add("-- from line %d and line %d\nnoncomputable def Proof.invariant%d%s%s : Bool :=\n  %s",
		node.Old.Pos.Line, node.New.Pos.Line, number, parameters(p.inputs()), parameters(p.own(node)),
		scope{}.around(node.Invariant, conjoin))
}

func (p proofPrinter) addMove(number int, node *product.Node) {
	inputs, own := p.inputs(), p.own(node)
	tactics := slices.Concat(p.help(node), p.keep(node), []string{"py_assume", "all_goals"})
	tactics = append(tactics, indented("  ", p.move(node, node.Move, node.Old, node.New, false))...)
	const theorem = `%stheorem Proof.move%d%s%s : Proof.invariant%[2]d%[5]s%[6]s = true →
    Leads %[7]s %[8]s (Proof.Node%[5]s) %[9]s false
    %[10]s %[11]s := by
  %[12]s`
	p.add(theorem, p.opened(node), number, parameters(inputs), parameters(own), arguments(inputs), arguments(own),
		p.old.step(), p.next.step(), measure(node), p.old.stateAt(node.Old), p.next.stateAt(node.New),
		strings.Join(tactics, "\n  "))
}

// keep gives a second name to each of a node's variables that some node keeps, since py_assume may remove the first.
func (p proofPrinter) keep(node *product.Node) (lines []string) {
	for _, v := range p.own(node) {
		if slices.ContainsFunc(p.Nodes, func(other *product.Node) bool { return slices.Contains(other.Kept, v) }) {
			lines = append(lines, fmt.Sprintf("let %s :=%s", identifier("kept_", v.Name), arguments([]*term.Term{v})))
		}
	}
	return lines
}

// opened brings a node's lemmas into scope. The search cannot read a Lean sidecar, so where it needs one it asks for
// all that might help. That many would swamp grind, so the sidecar is then left to name those that it wants.
func (p proofPrinter) opened(node *product.Node) string {
	var lines []string
	for _, lemma := range node.Lemmas {
		if lemma.Func == nil && hasLemma(lemma.Name) {
			lines = append(lines, "open Py."+lemma.Name+" in\n")
		}
	}
	const most = 3
	isInSidecar := func(given product.Use) bool { return p.sidecar.declares(given.Lemma) }
	if len(lines) > most && slices.ContainsFunc(node.Uses, isInSidecar) {
		return ""
	}
	return strings.Join(lines, "")
}

// help returns the tactics that add what a node's move needs to know.
func (p proofPrinter) help(node *product.Node) (lines []string) {
	add := func(tactic string, terms []*term.Term, use func(texts []string) string) {
		if line := tactic + " " + (scope{}).around(terms, use); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	for _, fact := range node.Arithmetic {
		add("py_fact", []*term.Term{fact}, func(texts []string) string { return texts[0] })
	}
	for _, rewrite := range node.Rewrites {
		terms := append([]*term.Term{rewrite.Operation.With(rewrite.Args)}, rewrite.Args...)
		add("py_fact", terms, func(texts []string) string {
			return apply("eq", form(rewrite.Operation, texts[1:]), texts[0])
		})
	}
	for _, call := range node.Unfolded {
		add("have :=", call.Args, func(args []string) string { return apply(function(call.Func)+".eq_def", args...) })
	}
	for _, hint := range node.Hints {
		add("have := hint", []*term.Term{hint}, func(texts []string) string { return texts[0] })
	}
	for _, given := range node.Uses {
		if p.sidecar.declares(given.Lemma) {
			tactic := fmt.Sprintf(`py_use "%s"`, identifier("", given.Lemma))
			add(tactic, given.Args, func(args []string) string { return use(given.Lemma, args) })
		}
	}
	return lines
}

// move prints a move from two points, as a goal for each pair of edges. Moved says whether the old machine has stepped
// before.
func (p proofPrinter) move(from *product.Node, move *product.Move, old, next *ir.Point, moved bool) []string {
	return p.steps("py_old", move.Old, old, func(old *ir.Point) []string {
		return p.steps("py_new", move.New, next, func(next *ir.Point) []string {
			return p.arrive(from, move, old, next, moved || move.Old)
		})
	})
}

// steps prints one machine's part of a move, with what follows each of its edges.
func (p proofPrinter) steps(tactic string, taken bool, point *ir.Point, then func(*ir.Point) []string) []string {
	if !taken || point.IsEnd() {
		return then(point)
	}
	lines := []string{tactic}
	for _, edge := range point.Edges {
		lines = append(lines, indented("· ", then(edge.To))...)
	}
	return lines
}

// indented puts a mark two columns wide before the first line, and aligns the others.
func indented(mark string, lines []string) []string {
	for i, line := range lines {
		lines[i], mark = mark+line, "  "
	}
	return lines
}

// arrive prints what is to be shown where a move leaves the machines at two points.
func (p proofPrinter) arrive(from *product.Node, move *product.Move, old, next *ir.Point, moved bool) []string {
	what := func(claim string) string {
		return fmt.Sprintf(`"%s, from old line %d and new line %d"`, claim, from.Old.Pos.Line, from.New.Pos.Line)
	}
	at := slices.IndexFunc(move.Branches, func(b *product.Branch) bool { return b.Old == old && b.New == next })
	switch {
	case at >= 0 && move.Branches[at].Move != nil:
		return p.move(from, move.Branches[at].Move, old, next, moved)
	case at >= 0 && move.Branches[at].Node != nil:
		node := move.Branches[at].Node
		values := strings.Repeat(" _", len(p.own(node))-len(node.Kept))
		for _, v := range node.Kept {
			values += " " + identifier("kept_", v.Name)
		}
		reached := fmt.Sprintf("(.node%d%s ?_)", slices.Index(p.Nodes, node), values)
		keeps := "py_keeps " + what("the invariant is kept")
		if moved {
			return []string{"refine .advances " + reached, keeps}
		}
		return []string{"refine .waits " + reached + " ?_", keeps, "py_solve " + what("the loop ends")}
	case old.IsEnd() && next.IsEnd() && (old == p.Old.Raise()) == (next == p.New.Raise()):
		return []string{"refine .ends ?_", "py_solve " + what("both end alike")}
	}
	return []string{"exfalso", "py_solve " + what("both go the same way")}
}
