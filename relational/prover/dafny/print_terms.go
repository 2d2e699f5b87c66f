package dafny

import (
	_ "embed"
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"asbefore/encode/ir/library"
	"asbefore/encode/ir/term"
)

//go:embed values.dfy
var valuesSource string

var sorts = [...]string{"bool", "int", "Val", "seq<Val>", "map<Val, Val>", "World"}

var forms = map[term.Op]string{
	term.OpNot: "!$0", term.OpIte: "(if $0 then $1 else $2)", term.OpEq: "($0 == $1)",
	term.OpNonNeg: "($0 >= 0)", term.OpMul: "Mul($0, $1)",
	term.OpLen: "|$0|", term.OpAt: "At($0, $1)", term.OpSlice: "Slice($0, $1, $2)", term.OpUpdate: "Update($0, $1, $2)",
	term.OpNoKeys: "map[]", term.OpPut: "$0[$1 := $2]", term.OpHas: "($1 in $0)", term.OpGet: "Get($0, $1)",
}

// Program is a set of declarations, to which products are added.
type Program struct {
	Decls    []Decl
	declared map[string]bool
	defined  map[string]bool // the generated functions that are declared, or about to be
	defining *term.Function  // the one whose body is being printed
	sidecar  sidecar
}

var declarationName = regexp.MustCompile(`(?m)^(?:type|datatype|function|predicate|lemma \{.*?\}) (\w+)`)

// NewProgram returns a program that holds the values and the library.
func NewProgram() *Program {
	p := &Program{declared: map[string]bool{}, defined: map[string]bool{}}
	p.addSource(valuesSource)
	for _, entry := range library.Entries() {
		p.addEntry(entry)
	}
	return p
}

// addSource declares what one of our own files holds, between blank lines.
func (p *Program) addSource(source string) {
	for _, text := range strings.Split(strings.TrimSpace(source), "\n\n") {
		if name := declarationName.FindStringSubmatch(text); name != nil {
			p.add("Py", name[1], text)
		}
	}
}

func (p *Program) add(module, name, text string) {
	p.declare(Decl{Module: module, Name: name, Text: text})
}

func (p *Program) declare(d Decl) {
	if !p.declared[d.Name] {
		p.declared[d.Name] = true
		p.Decls = append(p.Decls, d)
	}
}

// comment quotes text from the user's code so that it stays within one line of a comment.
func comment(text string) string {
	return "// " + strings.Trim(strconv.QuoteToASCII(fmt.Sprintf("%.100s", text)), `"`)
}

func variable(v *term.Term) string { return "v_" + v.Name }

func parameters(vars []*term.Term) string {
	parts := make([]string, len(vars))
	for i, v := range vars {
		parts[i] = variable(v) + ": " + sorts[v.Sort]
	}
	return strings.Join(parts, ", ")
}

func arguments(vars []*term.Term) string {
	parts := make([]string, len(vars))
	for i, v := range vars {
		parts[i] = variable(v)
	}
	return strings.Join(parts, ", ")
}

// layout says how to print a group of terms.
type layout struct {
	// given names the terms that are already bound.
	given map[*term.Term]string
	// flat prints choices and conjunctions as calls, so that the text has no branch.
	flat bool
	// quantified means that the terms are the body of a quantifier.
	quantified bool
}

// lets prints terms that share their subterms. It returns the bindings, a line each, and the text of each term.
// Choices and displays are bound too: Dafny 2.3 needs their types, and cannot take deep nesting.
func (p *Program) lets(how layout, roots ...*term.Term) (bindings, texts []string) {
	all, _ := walk(roots, p.operands, func(t *term.Term) bool { return how.given[t] != "" })
	uses, open := map[*term.Term]int{}, term.Open(roots...)
	for _, t := range all {
		for _, arg := range p.operands(t) {
			uses[arg]++
		}
	}
	for _, t := range roots {
		uses[t]++
	}
	names := map[*term.Term]string{}
	maps.Copy(names, how.given)
	for _, t := range all {
		if how.quantified || open[t] {
			names[t] = inPlace(t, names)
		}
		if names[t] == "" {
			names[t] = p.text(t, names, how.flat && !open[t])
		}
		always := slices.Contains([]term.Op{term.OpIte, term.OpDisplay, term.OpNoKeys}, t.Op)
		if !open[t] && (always || uses[t] > 1 && len(t.Args) > 0 && len(names[t]) > 16) {
			name := fmt.Sprint("t", len(bindings))
			bindings = append(bindings, fmt.Sprintf("var %s: %s := %s;", name, sorts[t.Sort], names[t]))
			names[t] = name
		}
	}
	for _, t := range roots {
		texts = append(texts, names[t])
	}
	return bindings, texts
}

// above walks down from some roots until stop says so. It returns what it passed, arguments first, and where it
// stopped.
func above(roots []*term.Term, stop func(*term.Term) bool) (passed, stops []*term.Term) {
	return walk(roots, func(t *term.Term) []*term.Term { return t.Args }, stop)
}

func walk(
	roots []*term.Term, operands func(*term.Term) []*term.Term, stop func(*term.Term) bool,
) (passed, stops []*term.Term) {
	seen := map[*term.Term]bool{}
	var visit func(*term.Term)
	visit = func(t *term.Term) {
		if seen[t] {
			return
		}
		seen[t] = true
		if stop(t) {
			stops = append(stops, t)
			return
		}
		for _, arg := range operands(t) {
			visit(arg)
		}
		passed = append(passed, t)
	}
	for _, root := range roots {
		visit(root)
	}
	return passed, stops
}

// expression prints one term on its own.
func (p *Program) expression(t *term.Term) string {
	bindings, texts := p.lets(layout{}, t)
	if len(bindings) == 0 {
		return texts[0]
	}
	return "(" + strings.Join(append(bindings, texts[0]), " ") + ")"
}

func (p *Program) text(t *term.Term, names map[*term.Term]string, flat bool) string {
	var a []string
	for _, arg := range p.operands(t) {
		a = append(a, names[arg])
	}
	list := strings.Join(a, ", ")
	switch t.Op {
	case term.OpVar:
		return variable(t)
	case term.OpBool:
		return t.Name
	case term.OpInt:
		if t.Int.Sign() < 0 {
			return "(" + t.Int.String() + ")"
		}
		return t.Int.String()
	case term.OpAnd:
		if flat {
			return strings.Repeat("Both(", len(a)-1) + a[0] + ", " + strings.Join(a[1:], "), ") + ")"
		}
		return "(" + strings.Join(a, " && ") + ")"
	case term.OpIte:
		if flat {
			return p.chooser(t.Sort) + "(" + list + ")"
		}
	case term.OpSum:
		return "(" + t.FormatSum(a) + ")"
	case term.OpDiv:
		return p.divider("Div", "/", t.Int) + "(" + list + ")"
	case term.OpMod:
		return p.divider("Mod", "%", t.Int) + "(" + list + ")"
	case term.OpBox:
		return strings.TrimSuffix(fmt.Sprintf("Val.%s(%s)", t.Tag, list), "()")
	case term.OpIs:
		return fmt.Sprintf("%s.%s?", list, t.Tag)
	case term.OpUnbox:
		return fmt.Sprintf("As%s(%s)", t.Tag, list)
	case term.OpObject:
		if t.Sort == term.WorldSort {
			return "Nowhere()"
		}
		return fmt.Sprintf("Val.Object(%d)", t.ObjectNumber())
	case term.OpDisplay:
		return "[" + list + "]"
	case term.OpConcat:
		return "(" + strings.Join(a, " + ") + ")"
	case term.OpCall:
		if t.Func.Generated {
			p.define(t.Func)
		} else if t.Func.Sidecar {
			return p.ghost(t.Func) + "(" + list + ")"
		}
		return t.Name + "(" + list + ")"
	case term.OpForall:
		if p.isNamed(t) {
			return p.named(t) + "(" + list + ")"
		}
		return quantifier(t, names)
	}
	if symbol := t.Symbol(); symbol != "" {
		p.uninterpreted(symbol, t)
		return symbol + "(" + list + ")"
	}
	if forms[t.Op] == "" {
		panic(fmt.Sprintf("dafny: no form for %s", t))
	}
	return term.Fill(forms[t.Op], a)
}

// divider declares the function that divides by a constant. Behind it, equal numbers have equal quotients with no
// arithmetic at all.
func (p *Program) divider(kind, operator string, by *big.Int) string {
	name := kind + "_" + by.String()
	p.add("Py", name, fmt.Sprintf("function %s(a: int): int\n{ a %s %s }", name, operator, by))
	return name
}

// chooser declares the function that stands for "if" at a sort.
func (p *Program) chooser(sort term.Sort) string {
	name := "If_" + sort.String()
	const function = "function %s(c: bool, a: %[2]s, b: %[2]s): %[2]s\n{ if c then a else b }"
	p.add("Py", name, fmt.Sprintf(function, name, sorts[sort]))
	return name
}

func (p *Program) uninterpreted(symbol string, t *term.Term) {
	params := make([]*term.Term, len(t.Args))
	for i, arg := range t.Args {
		params[i] = term.Var(strconv.Itoa(i), arg.Sort)
	}
	text := fmt.Sprintf("function %s(%s): %s", symbol, parameters(params), sorts[t.Sort])
	if t.Name != "" {
		text = comment(t.Name) + "\n" + text
	}
	p.add("Py", symbol, text)
}
