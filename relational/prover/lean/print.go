package lean

import (
	"embed"
	"slices"
	"strings"

	"asbefore/relational/product"
)

// Module is one file of Lean.
type Module struct{ Name, Text string }

// The names of a product's modules, and of the library's module that audits them.
const (
	Claim   = "Claim"
	Sidecar = "Sidecar"
	Proof   = "Proof"
	Audit   = "Audit"
)

//go:embed lib/*.lean
var sources embed.FS

func source(name string) Module {
	text, _ := sources.ReadFile("lib/" + name + ".lean") // it is embedded
	return Module{Name: name, Text: string(text)}
}

// Library returns the modules that every product shares, each after those that it imports.
func Library() (modules []Module) {
	for _, name := range []string{"Py", "PyValues", "PyLibrary", "PySimulation", "PyTactics", Audit} {
		modules = append(modules, source(name))
	}
	return modules
}

func hasLemma(name string) bool {
	return strings.Contains(source("PyLibrary").Text, "\nnamespace "+name+"\n")
}

const preamble = `open Py
set_option autoImplicit false
set_option Elab.async false
set_option linter.all false
set_option linter.unusedVariables false
set_option genInjectivity false
set_option genSizeOf false
set_option maxRecDepth 100000
set_option maxHeartbeats 1000000
noncomputable section -- what has no quantifier is compiled all the same`

func (f *file) module(name, title string, imports ...string) Module {
	head := comment(title) + "\nimport " + strings.Join(imports, "\nimport ") + "\n" + preamble
	return Module{Name: name, Text: strings.Join(append([]string{head}, f.blocks...), "\n\n") + "\n"}
}

// Print returns a product's own modules, each after those that it imports: Claim, Sidecar if it has one, and Proof.
func Print(title string, p *product.Product) []Module {
	old, next := side{"Old", p.Old}, side{"New", p.New}
	claim := newFile()
	claim.addClaim(old, next)
	base := "Py"
	if claim.recursive {
		base = "PyTactics"
	}
	modules, imports := []Module{claim.module(Claim, title, base)}, []string{"PyTactics", Claim}

	later := &file{declared: claim.declared, visited: claim.visited} // which declares nothing that Claim has
	proof := proofPrinter{file: later, Product: p, old: old, next: next}
	if given, ok := p.Sidecars["lean"]; ok {
		text := strings.TrimPrefix(given.Text, "\ufeff")
		proof.sidecar = sidecar(text)
		// The import shares the first line, so that Lean's line numbers are the user's.
		modules = append(modules, Module{Name: Sidecar, Text: "import PyLibrary " + text})
		imports = append(imports, Sidecar)
	}
	for _, predicate := range claim.ghosts {
		proof.addMeaning(predicate, proof.sidecar)
	}
	for _, node := range p.Nodes {
		proof.declare(mentioned(node)...)
	}
	for _, q := range slices.Concat(claim.quantifiers, proof.quantifiers) {
		proof.add("%s", q.rules())
	}
	proof.addProof()
	return append(modules, proof.module(Proof, title, imports...))
}
