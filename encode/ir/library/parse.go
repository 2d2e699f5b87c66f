package library

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"asbefore/encode/ir/term"
)

var (
	header = regexp.MustCompile(`(?m)^(function|lemma) (?:\{.*?\} )?(\w+)\((.*)\)(?:: (.*))?$`)
	token  = regexp.MustCompile(`\w+\??|<==>|==>|\{:trigger|::|\.\.|&&|\|\||[=!<>]=|\S`)
	sorts  = map[string]term.Sort{
		"bool": term.BoolSort, "int": term.IntSort, "Val": term.ValSort, "seq<Val>": term.SeqSort,
	}
)

// parseEntry reads one declaration. The text is our own, so a mistake in it panics.
func parseEntry(block string, functions map[string]*term.Function) *Entry {
	at := header.FindStringSubmatchIndex(block)
	head := header.FindStringSubmatch(block)
	entry := &Entry{Name: head[2], Text: strings.TrimSpace(block[at[0]:])}
	p := parser{vars: map[string]*term.Term{}, functions: functions}
	for _, param := range strings.Split(head[3], ", ") {
		name, sort, _ := strings.Cut(param, ": ")
		entry.Params = append(entry.Params, p.declare(name, sort))
	}
	if head[1] == "function" {
		entry.Func = &term.Function{Name: entry.Name, Params: entry.Params, Sort: sorts[head[4]]}
		functions[entry.Name] = entry.Func
		entry.When = []*term.Term{term.Call(entry.Func, entry.Params...)}
	}
	for _, line := range strings.Split(block, "\n") {
		if text, ok := strings.CutPrefix(line, "// when "); ok {
			entry.When, entry.WhenText = p.start(text).list(""), text
		} else if text, ok := strings.CutPrefix(line, "  ensures "); ok {
			entry.Facts, entry.FactsText = append(entry.Facts, p.start(text).list("")...), append(entry.FactsText, text)
		} else if text, ok := strings.CutPrefix(line, "{ "); ok {
			entry.Func.Body = p.start(text).list("}")[0]
		}
	}
	return entry
}

// parser reads the part of Dafny's expression syntax that the library uses.
type parser struct {
	tokens    []string
	vars      map[string]*term.Term
	functions map[string]*term.Function
}

// newParser returns a parser that knows the whole library.
func newParser() *parser {
	p := &parser{vars: map[string]*term.Term{}, functions: map[string]*term.Function{}}
	for _, entry := range Entries() {
		p.functions[entry.Name] = entry.Func
	}
	return p
}

func (p *parser) declare(name, sort string) *term.Term {
	p.vars[name] = term.Var("any_"+name, sorts[sort])
	return p.vars[name]
}

func (p *parser) start(text string) *parser {
	p.tokens = append(token.FindAllString(text, -1), "", "")
	return p
}

func (p *parser) next() string {
	first := p.tokens[0]
	p.tokens = p.tokens[1:]
	return first
}

func (p *parser) take(want string) bool {
	found := p.tokens[0] == want
	if found {
		p.next()
	}
	return found
}

// until reads an expression and the token that ends it.
func (p *parser) until(end string) *term.Term {
	t := p.binary(0)
	if !p.take(end) {
		panic(fmt.Sprintf("library: want %q at %v", end, p.tokens))
	}
	return t
}

func (p *parser) list(end string) []*term.Term {
	var items []*term.Term
	for !p.take(end) {
		items = append(items, p.binary(0))
		p.take(",")
	}
	return items
}

var levels = [][]string{
	{"<==>"}, {"==>"}, {"||"}, {"&&"}, {"==", "!=", "<", "<=", ">", ">="}, {"+", "-"}, {"*", "/", "%"},
}

func (p *parser) binary(level int) *term.Term {
	if level == len(levels) {
		return p.postfix(p.primary())
	}
	left := p.binary(level + 1)
	for last := left; slices.Contains(levels[level], p.tokens[0]); {
		op := p.next()
		switch {
		case op == "==>":
			return apply(op, left, p.binary(level))
		case last != left && last.Sort == term.IntSort && slices.Contains(levels[level], "<"): // a chain of comparisons
			right := p.binary(level + 1)
			left, last = term.And(left, apply(op, last, right)), right
		default:
			last = p.binary(level + 1)
			left = apply(op, left, last)
		}
	}
	return left
}

// euclidDiv is Dafny's own / by a variable, which only FloorDiv and its lemmas use.
var euclidDiv = func() *term.Function {
	a, b := term.Var("any_a", term.IntSort), term.Var("any_b", term.IntSort)
	return &term.Function{Name: "/", Params: []*term.Term{a, b}, Sort: term.IntSort,
		Compute: func(args []*term.Term) *term.Term {
			return term.BigInt(new(big.Int).Div(args[0].Int, args[1].Int))
		}}
}()

func apply(op string, a, b *term.Term) *term.Term {
	switch {
	case op == "+" && a.Sort == term.SeqSort:
		return term.Concat(a, b)
	case op == "/" && b.IsConst():
		return term.Div(a, b.Int)
	case op == "%" && b.IsConst():
		return term.Mod(a, b.Int)
	}
	switch op {
	case "||":
		return term.Or(a, b)
	case "&&":
		return term.And(a, b)
	case "!=":
		return term.Not(term.Eq(a, b))
	case ">":
		return term.Lt(b, a)
	case ">=":
		return term.Le(b, a)
	case "/":
		return term.Call(euclidDiv, a, b)
	case "%":
		return term.Sub(a, term.Mul(b, term.Call(euclidDiv, a, b)))
	}
	return map[string]func(a, b *term.Term) *term.Term{
		"<==>": term.Eq, "==>": term.Implies, "==": term.Eq, "<": term.Lt, "<=": term.Le,
		"+": term.Add, "-": term.Sub, "*": term.Mul,
	}[op](a, b)
}

func (p *parser) primary() *term.Term {
	word := p.next()
	switch word {
	case "(":
		return p.until(")")
	case "|":
		return term.Len(p.until("|"))
	case "[":
		return term.Display(p.list("]")...)
	case "-":
		return term.Neg(p.postfix(p.primary()))
	case "if":
		return term.Ite(p.until("then"), p.until("else"), p.binary(0))
	case "forall":
		return p.quantifier()
	case "!":
		return term.Not(p.postfix(p.primary()))
	case "true", "false":
		return term.Bool(word == "true")
	}
	if n, ok := new(big.Int).SetString(word, 10); ok {
		return term.BigInt(n)
	}
	if !p.take("(") {
		return p.vars[word]
	}
	args := p.list(")")
	if made := p.pythonOperator(word, args); made != nil {
		return made
	}
	switch word {
	case "Int":
		return term.Box(term.TagInt, args[0])
	case "AsInt":
		return term.Unbox(term.TagInt, args[0])
	case "AsStr":
		return term.Unbox(term.TagStr, args[0])
	}
	return term.Call(p.functions[word], args...)
}

func (p *parser) postfix(t *term.Term) *term.Term {
	for {
		switch {
		case p.take("."):
			p.take("Int?")
			t = term.Is(term.TagInt, t)
		case p.take("["):
			t = p.subscript(t)
		default:
			return t
		}
	}
}

func (p *parser) subscript(s *term.Term) *term.Term {
	lo := term.Int(0)
	if !p.take("..") {
		lo = p.binary(0)
		if p.take("]") {
			return term.At(s, lo)
		}
		p.take("..")
	}
	if p.take("]") {
		return term.Slice(s, lo, term.Len(s))
	}
	return term.Slice(s, lo, p.until("]"))
}

// quantifier reads what follows "forall". Without a trigger, it gives a copy for each call that could be one.
func (p *parser) quantifier() *term.Term {
	var bound, trigger []*term.Term
	for more := true; more; more = p.take(",") {
		name, sort := p.next(), "int"
		if p.take(":") {
			sort = p.next()
		}
		bound = append(bound, p.declare(name, sort))
	}
	if p.take("{:trigger") {
		trigger = p.list("}")
	}
	within := term.True
	if p.take("|") {
		within = p.binary(0)
	}
	p.take("::")
	body := term.Implies(within, p.binary(0))
	if trigger != nil {
		return term.Forall(bound, body, trigger...)
	}
	var copies []*term.Term
	for _, t := range term.Subterms(body) {
		plain := func(arg *term.Term) bool {
			isBound := func(v *term.Term) bool { return slices.Contains(bound, v) }
			return isBound(arg) || !slices.ContainsFunc(term.Vars(arg), isBound)
		}
		isMissing := func(v *term.Term) bool { return !slices.Contains(t.Args, v) }
		if t.Op == term.OpCall && !slices.ContainsFunc(bound, isMissing) &&
			!slices.ContainsFunc(t.Args, func(arg *term.Term) bool { return !plain(arg) }) {
			copies = append(copies, term.Forall(bound, body, t))
		}
	}
	if copies == nil {
		panic("library: a quantifier has no trigger")
	}
	return term.And(copies...)
}

// pythonOperator applies one of the functions by which sidecars name Python's //, % and **, or returns nil.
func (p *parser) pythonOperator(name string, args []*term.Term) *term.Term {
	switch {
	case name == "PyPow":
		return term.Call(p.functions["Pow"], args...)
	case name != "PyFloorDiv" && name != "PyMod":
		return nil
	case args[1].IsConst() && args[1].Int.Sign() > 0:
		return apply(map[string]string{"PyFloorDiv": "/", "PyMod": "%"}[name], args[0], args[1])
	case name == "PyMod":
		return term.Sub(args[0], term.Mul(term.Call(p.functions["FloorDiv"], args...), args[1]))
	}
	return term.Call(p.functions["FloorDiv"], args...)
}
