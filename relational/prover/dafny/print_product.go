package dafny

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/encode/ir/term"
	"asbefore/relational/product"
)

// Add prints a product under a tag, which makes its names unique, and returns the name of its goal.
func (p *Program) Add(tag, title string, proof *product.Product) string {
	old := side{Program: p, module: "Old", tag: "Old" + tag, machine: proof.Old}
	next := side{Program: p, module: "New", tag: "New" + tag, machine: proof.New}
	lemmas := &lemmaPrinter{
		Program: p, tag: tag, title: title, proof: proof, old: old, next: next, inputs: proof.Old.Func.Inputs,
	}
	lemmas.first = p.addSidecar(proof)
	if len(proof.Old.Loops())+len(proof.New.Loops()) == 0 {
		old.addCall()
		next.addCall()
		return lemmas.addStraight()
	}
	old.addMachine()
	next.addMachine()
	for _, node := range proof.Nodes {
		lemmas.addNode(node)
	}
	return lemmas.name(proof.Nodes[0])
}

// lemmaPrinter prints the part named Product.
type lemmaPrinter struct {
	*Program
	tag, title string
	proof      *product.Product
	old, next  side
	inputs     []*term.Term
	first      []string // statements that start the first lemma
}

func (p *lemmaPrinter) name(node *product.Node) string {
	if i := slices.Index(p.proof.Nodes, node); i > 0 {
		return fmt.Sprintf("Pair%s_%d", p.tag, i)
	}
	return "Equal" + p.tag
}

// help returns the statements that prepare the solver for a node's moves.
func (p *lemmaPrinter) help(node *product.Node, bindings []string) []string {
	statements := lemmaStatements(node.Lemmas)
	for _, use := range node.Uses {
		statements = append(statements, p.use(bindings, use))
	}
	if node == p.proof.Nodes[0] {
		statements = append(statements, p.first...)
		for _, f := range slices.Concat(p.proof.Old.Func.Defined, p.proof.New.Func.Defined) {
			statements = append(statements, p.rely(f))
		}
	}
	for _, call := range node.Unfolded {
		statements = append(statements, p.instance(bindings, "Unfold"+call.Name, call.Args))
	}
	for _, fact := range node.Arithmetic {
		statements = append(statements, p.arithmetic(bindings, fact))
	}
	for _, rewrite := range node.Rewrites {
		if statement := p.identity(bindings, rewrite); !slices.Contains(statements, statement) {
			statements = append(statements, statement)
		}
	}
	if len(node.Hints) > 0 {
		lets, texts := p.lets(layout{}, node.Hints...)
		bound := strings.Join(slices.Concat(bindings, lets), "\n    ")
		hints := strings.Join(texts, ") && Consider(")
		statements = append(statements, fmt.Sprintf("assert %s\n    Consider(%s);", bound, hints))
	}
	return statements
}

// addStraight prints the claim for two machines without loops, whose calls are plain functions.
func (p *lemmaPrinter) addStraight() string {
	node, given := p.proof.Nodes[0], arguments(p.inputs)
	body := strings.Join(p.help(node, nil), "\n  ")
	p.add("Product", p.name(node), fmt.Sprintf("%s\nlemma %s(%s)\n  ensures Agree(%s(%s), %s(%s))\n{\n  %s\n}",
		comment(p.title), p.name(node), parameters(p.inputs),
		p.old.qualified("Call"), given, p.next.qualified("Call"), given, body))
	return p.name(node)
}

// addNode prints the claim that from a node on, whenever Old finishes within its fuel, New does the same in some number
// of steps.
func (p *lemmaPrinter) addNode(node *product.Node) {
	given := arguments(p.inputs)
	bindings := slices.Concat(p.old.unpack(node.Old, "a0"), p.next.unpack(node.New, "b0"))
	within := func(t *term.Term) string {
		if t.IsConst() {
			return p.expression(t)
		}
		return "(" + strings.Join(append(slices.Clone(bindings), p.expression(t)), " ") + ")"
	}
	var text strings.Builder
	title := fmt.Sprintf("%s: from line %d and line %d", p.title, node.Old.Pos.Line, node.New.Pos.Line)
	fmt.Fprintf(&text, "%s\nlemma {:induction false} %s(fuel: nat, %s, a0: %s, b0: %s) returns (steps: nat)\n",
		comment(title), p.name(node), parameters(slices.Concat(p.inputs, node.Kept)),
		p.old.qualified("State"), p.next.qualified("State"))
	fmt.Fprintf(&text, "  requires %s && %s\n", p.old.isAt(node.Old, "a0"), p.next.isAt(node.New, "b0"))
	if len(node.Invariant) > 0 {
		fmt.Fprintf(&text, "  requires %s\n", within(term.And(node.Invariant...)))
	}
	fmt.Fprintf(&text, "  ensures Agree(%s(fuel, %s, a0), %s(steps, %s, b0))\n  decreases fuel",
		p.old.qualified("Run"), given, p.next.qualified("Run"), given)
	for _, part := range node.Measure {
		text.WriteString(", " + within(part))
	}
	body := slices.Concat([]string{"steps := 0;"}, p.help(node, bindings), p.move(node.Move, within, 0, 0))
	p.add("Product", p.name(node), text.String()+"\n{\n  "+strings.Join(body, "\n  ")+"\n}")
}

// move prints a move from the states that Old and New have reached after i and j steps. Within prints a term of
// the node's variables.
func (p *lemmaPrinter) move(move *product.Move, within func(*term.Term) string, i, j int) (lines []string) {
	given := arguments(p.inputs)
	if move.Old {
		lines = append(lines, fmt.Sprintf("%s(fuel - %d, %s, a%d);", p.old.qualified("Unfold"), i, given, i),
			fmt.Sprintf("if fuel == %d { return; }", i),
			fmt.Sprintf("var a%d := %s(%s, a%d);", i+1, p.old.qualified("Step"), given, i))
		i++
	}
	if move.New {
		lines = append(lines, fmt.Sprintf("var b%d := %s(%s, b%d);", j+1, p.next.qualified("Step"), given, j))
		j++
	}
	// conclude counts New's steps, given those that it takes from here, and shows how both runs unfold.
	conclude := func(rest string) (lines []string) {
		lines = append(lines, fmt.Sprintf("steps := %s + %d;", rest, j))
		for k := range j {
			lines = append(lines, fmt.Sprintf("%s(steps - %d, %s, b%d);", p.next.qualified("Unfold"), k, given, k))
		}
		return lines
	}
	for _, branch := range move.Branches {
		var inside []string
		switch {
		case branch.Move != nil:
			inside = p.move(branch.Move, within, i, j)
		case branch.Node != nil:
			passed := given
			for _, v := range branch.Node.Kept {
				passed += ", " + within(v)
			}
			induction := fmt.Sprintf("var rest := %s(fuel - %d, %s, a%d, b%d);", p.name(branch.Node), i, passed, i, j)
			inside = append([]string{induction}, conclude("rest")...)
		default:
			continue
		}
		oldIsThere := p.old.isAt(branch.Old, fmt.Sprint("a", i))
		newIsThere := p.next.isAt(branch.New, fmt.Sprint("b", j))
		lines = append(lines, fmt.Sprintf("if %s && %s {", oldIsThere, newIsThere))
		for _, line := range append(inside, "return;") {
			lines = append(lines, "  "+line)
		}
		lines = append(lines, "}")
	}
	// What is left is that both are at their end, or that one is outside the domain.
	return append(lines, append(conclude("0"),
		fmt.Sprintf("%s(fuel - %d, %s, a%d);", p.old.qualified("Unfold"), i, given, i),
		fmt.Sprintf("if b%d.Done%s? { %s(0, %s, b%d); }", j, p.next.tag, p.next.qualified("Unfold"), given, j))...)
}
