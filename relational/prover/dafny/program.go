package dafny

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Decl is one top-level declaration: a function, predicate, lemma, constant or type.
type Decl struct {
	Module string // Py, Old, New or Product
	Name   string // unique across all modules
	Text   string
	// Needs names, with spaces between, what must be checked with it although its text does not use it.
	Needs string
}

// modules are the parts of a program, in the order of printing. They are not Dafny's modules, each of which it would
// translate anew.
var modules = []string{"Py", "Old", "New", "Product"}

// decl is a declaration with what the driver has learnt of it.
type decl struct {
	Decl
	position int // among the declarations given
	tokens   tokens
	uses     []*decl
	refusal  string // why it may not be given to Dafny, or ""
	// probe, for a goal with preconditions, is a lemma that verifies only if they contradict each other.
	probe *decl
}

func (d *decl) isLemma() bool { return d.tokens.at(0) == "lemma" }

// mustBeListed reports whether the declaration surely has an obligation, on
// which the truth of other things rests. Dafny leaves those with none out of its log.
func (d *decl) mustBeListed() bool {
	return slices.Contains(d.tokens, "ensures") || d.tokens.isFunction() && slices.Contains(closure(d.uses...), d)
}

// declIndex holds declarations by name.
type declIndex map[string]*decl

func indexDecls(decls []Decl) declIndex {
	p := declIndex{}
	declaring := map[string][]*decl{}
	for i, given := range decls {
		if earlier := p[given.Name]; earlier != nil {
			if earlier.Decl != given {
				earlier.refusal = "is declared twice"
			}
			continue
		}
		d := &decl{Decl: given, position: i, tokens: tokenize(given.Text)}
		d.refusal = refusal(d)
		p[d.Name] = d
		for _, name := range append(d.tokens.constructors(), d.Name, "reveal_"+d.Name) {
			declaring[name] = append(declaring[name], d)
		}
	}
	for _, d := range p {
		afterName := d.tokens[min(d.tokens.nameIndex()+1, len(d.tokens)):]
		for _, word := range slices.Concat(afterName, strings.Fields(d.Needs)) {
			for _, used := range declaring[strings.TrimSuffix(word, "?")] {
				if !slices.Contains(d.uses, used) {
					d.uses = append(d.uses, used)
				}
			}
		}
	}
	return p
}

// closure returns the roots and all that they rest on, in the order of printing.
func closure(roots ...*decl) []*decl {
	seen := map[*decl]bool{}
	var visit func([]*decl)
	visit = func(decls []*decl) {
		for _, d := range decls {
			if d != nil && !seen[d] {
				seen[d] = true
				visit(d.uses)
			}
		}
	}
	visit(roots)
	return slices.SortedFunc(maps.Keys(seen), func(a, b *decl) int {
		byModule := slices.Index(modules, a.Module) - slices.Index(modules, b.Module)
		return cmp.Or(byModule, a.position-b.position, cmp.Compare(a.Name, b.Name))
	})
}

// Render prints the goals and all that they need as one Dafny program. With no goals it prints every declaration.
func Render(decls []Decl, goals ...string) string {
	p := indexDecls(decls)
	if len(goals) == 0 {
		goals = slices.Collect(maps.Keys(p))
	}
	var roots []*decl
	for _, goal := range goals {
		roots = append(roots, p[goal])
	}
	text, _ := render(closure(roots...))
	return text
}

// render prints declarations, and returns the one on each line, counted from 1.
func render(decls []*decl) (string, map[int]*decl) {
	var lines []string
	owners := map[int]*decl{}
	for i, d := range decls {
		if i == 0 || decls[i-1].Module != d.Module {
			lines = append(lines, "// ---- "+d.Module, "")
		}
		for line := range strings.SplitSeq(strings.TrimSpace(d.Text), "\n") {
			lines = append(lines, line)
			owners[len(lines)] = d
		}
		lines = append(lines, "")
	}
	return strings.Join(lines, "\n"), owners
}
