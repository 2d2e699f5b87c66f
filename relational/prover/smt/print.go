package smt

import (
	_ "embed"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"asbefore/encode/ir/term"
)

// Prelude declares the sorts and operations that printed terms use. Its axioms are those that
// Dafny has for sequences and maps, with the same triggers, so that Dafny is likely to prove what the search does.
//
//go:embed prelude.smt2
var Prelude string

var axiom = regexp.MustCompile(`(?m)^\(assert .*\n( .*\n)*`)

// Signature is the Prelude without its axioms.
func Signature() string { return axiom.ReplaceAllString(Prelude, "") }

var sorts = [...]string{"Bool", "Int", "Val", "Items", "Mapping", "World"}

var forms = map[term.Op]string{
	term.OpNot: "not", term.OpAnd: "and", term.OpIte: "ite", term.OpEq: "=", term.OpMul: "Mul",
	term.OpLen: "len", term.OpAt: "at", term.OpSlice: "cut", term.OpUpdate: "upd",
	term.OpNoKeys: "nokeys", term.OpPut: "put", term.OpHas: "has", term.OpGet: "get",
}

// Printer writes terms as SMT-LIB, and declares what they use the first time.
type Printer struct {
	// Native leaves quotients and remainders to the solver's arithmetic alone. That is better where they are the point.
	Native bool

	declarations strings.Builder // not yet sent
	names        map[*term.Term]string
	sizes        map[*term.Term]int
	declared     map[string]bool
	lets         int // how many names quantifiers have bound to terms
}

// NewPrinter returns a printer that has declared nothing.
func NewPrinter() *Printer {
	return &Printer{names: map[*term.Term]string{}, sizes: map[*term.Term]int{}, declared: map[string]bool{}}
}

// Declarations returns the commands that must come before the texts that were printed since the last call.
func (p *Printer) Declarations() string {
	defer p.declarations.Reset()
	return p.declarations.String()
}

// mostDefined bounds the size, as a tree, of a term that gets a definition. Z3 4.8 takes that long to read one.
const mostDefined = 2000

func (p *Printer) size(t *term.Term) int {
	if p.sizes[t] == 0 {
		size := 1
		for _, arg := range t.Args {
			size += p.size(arg)
		}
		p.sizes[t] = min(size, mostDefined+1)
	}
	return p.sizes[t]
}

// large prints a term with a "let" for each part that is too large to define.
func (p *Printer) large(root *term.Term) string {
	var lets strings.Builder
	names := map[*term.Term]string{}
	var name func(*term.Term) string
	name = func(t *term.Term) string {
		if p.size(t) <= mostDefined {
			return p.Name(t)
		}
		if names[t] == "" {
			text := p.text(t, name)
			names[t] = fmt.Sprint("l", len(names))
			fmt.Fprintf(&lets, "(let ((%s %s)) ", names[t], text)
		}
		return names[t]
	}
	last := name(root)
	return lets.String() + last + strings.Repeat(")", len(names))
}

// Name returns a text for a term, defining it or its parts if need be.
func (p *Printer) Name(t *term.Term) string {
	if p.size(t) > mostDefined {
		return p.large(t)
	}
	if p.names[t] == "" {
		text := p.text(t, p.Name)
		p.names[t] = text
		if len(t.Args) > 0 && len(text) > 24 {
			p.names[t] = fmt.Sprint("t", len(p.names))
			fmt.Fprintf(&p.declarations, "(define-fun %s () %s %s)\n", p.names[t], sorts[t.Sort], text)
		}
	}
	return p.names[t]
}

// Declare declares a function on the sorts of some arguments, unless it is declared already.
func (p *Printer) Declare(name string, args []*term.Term, result term.Sort) {
	if !p.declared[name] {
		p.declared[name] = true
		domain := make([]string, len(args))
		for i, arg := range args {
			domain[i] = sorts[arg.Sort]
		}
		fmt.Fprintf(&p.declarations, "(declare-fun %s (%s) %s)\n", name, strings.Join(domain, " "), sorts[result])
	}
}

// divider declares the function that divides by a constant, as Dafny gets it.
func (p *Printer) divider(operator string, by *big.Int) string {
	name := operator + "_" + by.String()
	if p.declared[name] {
		return name
	}
	p.declared[name] = true
	if p.Native {
		fmt.Fprintf(&p.declarations, "(define-fun %s ((a Int)) Int (%s a %s))\n", name, operator, by)
	} else {
		const axiom = "(assert (forall ((a Int)) (! (= (%[1]s a) (%s a %s)) :pattern ((%[1]s a)))))\n"
		fmt.Fprintf(&p.declarations, "(declare-fun %s (Int) Int)\n", name)
		fmt.Fprintf(&p.declarations, axiom, name, operator, by)
	}
	return name
}

func apply(function string, args ...string) string {
	if len(args) == 0 {
		return function
	}
	return "(" + function + " " + strings.Join(args, " ") + ")"
}

func number(n *big.Int) string {
	if n.Sign() < 0 {
		return apply("-", new(big.Int).Neg(n).String())
	}
	return n.String()
}

func variable(v *term.Term) string { return v.Name + "_" + v.Sort.String() }

// text prints a term, with sub for its arguments.
func (p *Printer) text(t *term.Term, sub func(*term.Term) string) string {
	if t.Op == term.OpForall {
		return p.forall(t, sub)
	}
	args := make([]string, len(t.Args))
	for i, arg := range t.Args {
		args[i] = sub(arg)
	}
	fold := func(function, first string, rest []string) string {
		for _, next := range rest {
			first = apply(function, first, next)
		}
		return first
	}
	switch t.Op {
	case term.OpVar:
		p.Declare(variable(t), nil, t.Sort)
		return variable(t)
	case term.OpBool:
		return t.Name
	case term.OpInt:
		return number(t.Int)
	case term.OpNonNeg:
		return apply(">=", args[0], "0")
	case term.OpSum:
		for i, coef := range t.Coefs {
			args[i] = apply("*", number(coef), args[i])
		}
		return apply("+", append(args, number(t.Int))...)
	case term.OpDiv:
		return apply(p.divider("div", t.Int), args...)
	case term.OpMod:
		return apply(p.divider("mod", t.Int), args...)
	case term.OpBox:
		return apply("V"+t.Tag.String(), args...)
	case term.OpIs:
		return hasTag(t.Tag, args[0])
	case term.OpUnbox:
		return apply("As"+t.Tag.String(), args...)
	case term.OpObject:
		if t.Sort == term.WorldSort {
			p.Declare("nowhere", nil, t.Sort)
			return "nowhere"
		}
		return fmt.Sprintf("(VObject %d)", t.ObjectNumber())
	case term.OpDisplay:
		return fold("snoc", "empty", args)
	case term.OpConcat:
		return fold("cat", args[0], args[1:])
	case term.OpEq:
		if t.Args[0].Sort == term.SeqSort {
			return apply("same", args...)
		}
	case term.OpMul:
		p.Declare("Mul", t.Args, t.Sort)
	case term.OpCall:
		name := t.Name
		switch {
		case name == "/": // the division of FloorDiv's definition, which is the solvers' own
			return apply("div", args...)
		case t.Func.Sidecar: // the user's name may be any word
			name = fmt.Sprintf("Ghost_%d_%x", len(args), name)
		}
		p.Declare(name, t.Args, t.Sort)
		return apply(name, args...)
	}
	if symbol := t.Symbol(); symbol != "" {
		p.Declare(symbol, t.Args, t.Sort)
		return apply(symbol, args...)
	}
	return apply(forms[t.Op], args...)
}

// forall prints a quantifier. The parts of its body that depend on its variables and are long get a "let" each.
func (p *Printer) forall(t *term.Term, outside func(*term.Term) string) string {
	vars, body, trigger := t.Quantified()
	open := map[*term.Term]bool{}
	isOpen := func(part *term.Term) bool { return open[part] }
	for _, part := range term.Subterms(t.Args...) {
		open[part] = slices.Contains(vars, part) || slices.ContainsFunc(part.Args, isOpen)
	}
	const longest = 400
	var lets []string
	texts := map[*term.Term]string{}
	var inside func(*term.Term) string
	inside = func(t *term.Term) string {
		switch {
		case slices.Contains(vars, t):
			return variable(t)
		case !open[t]:
			return outside(t)
		case texts[t] == "":
			if a, b := t.Equated(); a != nil {
				texts[t] = apply("=", inside(a), inside(b))
			} else {
				texts[t] = p.text(t, inside)
			}
			if len(texts[t]) > longest && t != body {
				p.lets++
				lets = append(lets, fmt.Sprintf("(let ((s%d %s)) ", p.lets, texts[t]))
				texts[t] = fmt.Sprint("s", p.lets)
			}
		}
		return texts[t]
	}
	var binders, patterns []string
	for _, v := range vars {
		binders = append(binders, apply(variable(v), sorts[v.Sort]))
	}
	for _, part := range trigger {
		patterns = append(patterns, inside(part))
	}
	patterned := len(lets) == 0 && isPattern(vars, trigger)
	text := inside(body)
	text = strings.Join(lets, "") + text + strings.Repeat(")", len(lets))
	if patterned {
		text = fmt.Sprintf("(! %s :pattern (%s))", text, strings.Join(patterns, " "))
	}
	return fmt.Sprintf("(forall (%s) %s)", strings.Join(binders, " "), text)
}

// isPattern reports whether solvers take a trigger as it is. Where they would not, they are left to choose their own.
func isPattern(vars, trigger []*term.Term) bool {
	all := term.Subterms(trigger...)
	isMissing := func(v *term.Term) bool { return !slices.Contains(all, v) }
	isNoCall := func(t *term.Term) bool { return t.Op == term.OpVar || t.Op == term.OpSum }
	isLogic := func(t *term.Term) bool { return t.Op == term.OpIte || t.Sort == term.BoolSort && t.Op != term.OpHas }
	return !slices.ContainsFunc(vars, isMissing) &&
		!slices.ContainsFunc(trigger, isNoCall) &&
		!slices.ContainsFunc(all, isLogic)
}
