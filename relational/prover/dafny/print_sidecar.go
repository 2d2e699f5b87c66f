package dafny

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"asbefore/encode/ir/library"
	"asbefore/encode/ir/term"
	"asbefore/relational/product"
)

//go:embed sidecar.dfy
var sidecarSource string

// sidecar is the user's file that comes with the product being printed. Its names have a prefix of their own.
type sidecar struct {
	prefix string
	decls  []Declaration
}

// addSidecar declares all of a product's sidecar, and returns a statement that makes a proof rest on all of it.
func (p *Program) addSidecar(proof *product.Product) (statements []string) {
	file, given := proof.Sidecars["dfy"]
	p.sidecar = sidecar{}
	if !given {
		return nil
	}
	p.addSource(sidecarSource)
	prefix := fmt.Sprintf("%s%.4x_", SidecarPrefix, sha256.Sum256([]byte(file.Text)))
	decls, err := ReadSidecar(file.Path, file.Text)
	p.sidecar = sidecar{prefix, Rename(decls, prefix)}
	whole := Decl{Module: "Py", Name: "Whole" + prefix, Text: "lemma Whole" + prefix + "()\n{ }"}
	if err != nil {
		whole.Text = fmt.Sprintf("%s\nlemma %s()\n  ensures false\n{ }", comment(err.Error()), whole.Name)
	}
	for _, d := range p.sidecar.decls {
		p.add("Py", d.Name, d.Text)
		whole.Needs += " " + d.Name
	}
	p.declare(whole)
	return []string{whole.Name + "();"}
}

// find returns a declaration that Python can apply to so many values, with the types of its parameters.
func (s sidecar) find(name, kind string, count int) (d Declaration, types []Type, ok bool) {
	at := slices.IndexFunc(s.decls, func(d Declaration) bool { return d.Name == s.prefix+name })
	if at < 0 {
		return d, nil, false
	}
	types, err := s.decls[at].Takes(kind, count)
	return s.decls[at], types, err == nil
}

func conjoin(clauses []string) string {
	if len(clauses) == 0 {
		return "true"
	}
	return "(" + strings.Join(clauses, ")\n    && (") + ")"
}

func namesOf(params []string) string {
	names := make([]string, len(params))
	for i, param := range params {
		names[i], _, _ = strings.Cut(param, ":")
	}
	return strings.Join(names, ", ")
}

// use returns a statement that applies a lemma wherever its preconditions hold, or "" if the sidecar has none that
// fits.
func (p *Program) use(bindings []string, use product.Use) string {
	d, types, ok := p.sidecar.find(use.Lemma, "lemma", len(use.Args))
	if !ok {
		return ""
	}
	apply := fmt.Sprintf("if %s { %s(%s); }", conjoin(d.Requires), d.Name, namesOf(d.Params))
	if statement := library.ReadStatement(d.Params, d.Requires, d.Ensures); statement != nil {
		p.addBridge(d, statement, apply)
		return p.instance(bindings, "Bridge"+d.Name, statement.Arguments(use.Args))
	}
	p.add("Py", "Total"+d.Name, fmt.Sprintf("lemma {:induction false} Total%s(%s)\n  ensures %s ==> %s\n{ %s }",
		d.Name, strings.Join(d.Params, ", "), conjoin(d.Requires), conjoin(d.Ensures), apply))
	lets, texts := p.lets(layout{}, use.Args...)
	bound := strings.Join(slices.Concat(bindings, lets), " ")
	return fmt.Sprintf("{ %s Total%s(%s); }", bound, d.Name, p.converted(types, texts))
}

// addBridge declares that a lemma's statement holds as the search read it, with the library's functions for Dafny's
// operators.
func (p *Program) addBridge(d Declaration, statement *library.Statement, apply string) {
	var lines []string
	for i, param := range d.Params {
		lines = append(lines, fmt.Sprintf("var %s := %s;", param, variable(statement.Params[i])))
	}
	for _, link := range []struct{ lemma, function, claim string }{
		{"ProductIsPythons", "Mul", "Mul(a, b) == a * b"},
		{"PowerIsPythons", "Pow", "b >= 0 ==> PyPow(a, b) == Pow(a, b)"},
		{"DivisionIsPythons", "FloorDiv",
			"b != 0 ==> PyFloorDiv(a, b) == FloorDiv(a, b) && PyMod(a, b) == a - Mul(FloorDiv(a, b), b)"},
	} {
		triggers := "{:trigger " + link.function + "(a, b)}"
		if link.function == "FloorDiv" {
			triggers += " {:trigger PyFloorDiv(a, b)} {:trigger PyMod(a, b)}"
		}
		// A lemma that is not needed does no harm. A sharper test would change what saved bundles must hold.
		mayBeCalled := strings.Contains(p.expression(statement.Fact)+statement.Fact.String(), link.function)
		if mayBeCalled || link.function == "Mul" {
			const forall = "forall a: int, b: int %s\n    ensures %s\n  { %s(a, b); }"
			lines = append(lines, fmt.Sprintf(forall, triggers, link.claim, link.lemma))
		}
	}
	p.add("Py", "Bridge"+d.Name, fmt.Sprintf("lemma {:induction false} Bridge%s(%s)\n  ensures %s\n{\n  %s\n  %s\n}",
		d.Name, parameters(statement.Params), p.expression(statement.Fact), strings.Join(lines, "\n  "), apply))
}

// ghost declares a sidecar's predicate as one of values, and returns its name. It is false where its types or
// preconditions fail.
// One that the sidecar lacks stays undeclared, so that Dafny rejects the product.
func (p *Program) ghost(f *term.Function) string {
	name := "Ghost" + p.sidecar.prefix + f.Name
	if d, types, ok := p.sidecar.find(f.Name, "predicate", len(f.Params)); ok {
		var guards, lets []string
		for i, param := range f.Params {
			guards = append(guards, p.fits(types[i], variable(param)))
			lets = append(lets, fmt.Sprintf("var %s := %s;", d.Params[i], p.convert(types[i], variable(param))))
		}
		p.add("Py", name, fmt.Sprintf("predicate %s(%s)\n{ %s && (%s\n  %s && %s(%s)) }",
			name, parameters(f.Params), conjoin(guards), strings.Join(lets, " "),
			conjoin(d.Requires), d.Name, namesOf(d.Params)))
	}
	return name
}

func (p *Program) converted(types []Type, values []string) string {
	parts := make([]string, len(types))
	for i, t := range types {
		parts[i] = p.convert(t, values[i])
	}
	return strings.Join(parts, ", ")
}

// convert gives a value a sidecar's type.
func (p *Program) convert(t Type, value string) string {
	switch t.Name {
	case "int":
		return "AsInt(" + value + ")"
	case "nat":
		return "PyMax(AsInt(" + value + "), 0)"
	case "bool":
		return "AsBool(" + value + ")"
	case "tuple":
		return "(" + p.converted(t.Args, itemsOf(value, len(t.Args))) + ")"
	case "seq":
		name := fmt.Sprintf("Items_%.4x", sha256.Sum256([]byte(t.String())))
		item, last := p.convert(t.Args[0], "s[k]"), p.convert(t.Args[0], "s[|s| - 1]")
		fill := strings.NewReplacer("$F", name, "$T", t.String(), "$ITEM", item, "$LAST", last).Replace
		p.add("Py", name, fill(`function {:opaque} $F(s: seq<Val>): $T
  ensures |$F(s)| == |s|
  ensures forall k: int {:trigger $F(s)[k]} {:trigger s[k]} :: 0 <= k < |s| ==> $F(s)[k] == $ITEM
{ if s == [] then [] else $F(s[..|s| - 1]) + [$LAST] }`))
		return name + "(ItemsOf(" + value + "))"
	}
	return value
}

func itemsOf(value string, count int) (items []string) {
	for i := range count {
		items = append(items, fmt.Sprintf("At(ItemsOf(%s), %d)", value, i))
	}
	return items
}

// fits tests whether a value has a sidecar's type.
func (p *Program) fits(t Type, value string) string {
	switch t.Name {
	case "int":
		return value + ".Int?"
	case "nat":
		return fmt.Sprintf("%[1]s.Int? && AsInt(%[1]s) >= 0", value)
	case "bool":
		return value + ".Bool?"
	case "tuple":
		tests := []string{fmt.Sprintf("%[1]s.Tuple? && |ItemsOf(%[1]s)| == %d", value, len(t.Args))}
		for i, item := range itemsOf(value, len(t.Args)) {
			tests = append(tests, p.fits(t.Args[i], item))
		}
		return conjoin(tests)
	case "seq":
		name := fmt.Sprintf("AllFit_%.4x", sha256.Sum256([]byte(t.String())))
		const allFit = "predicate %s(s: seq<Val>)\n{ forall k: int {:trigger s[k]} :: 0 <= k < |s| ==> %s }"
		p.add("Py", name, fmt.Sprintf(allFit, name, p.fits(t.Args[0], "s[k]")))
		return fmt.Sprintf("(%[1]s.Tuple? || %[1]s.Str? || %[1]s.Bytes?) && %s(ItemsOf(%[1]s))", value, name)
	}
	return "true"
}
