package relational

import (
	"fmt"
	"regexp"
	"slices"

	"asbefore/encode/ir/library"
	"asbefore/internal/analysis/project"
	"asbefore/internal/contract"
	"asbefore/internal/python/pyast"
	"asbefore/relational/product"
	"asbefore/relational/prover/dafny"
)

// sidecar is what was read of a Dafny sidecar.
type sidecar struct {
	decls []dafny.Declaration
	// statements are what its lemmas say, as far as the search can read that.
	statements map[string]*library.Statement
	err        error
}

func (p *Prover) sidecarOf(c *contract.Contract) sidecar {
	file := c.Sidecars["dfy"]
	return p.sidecars.get(file, func() sidecar {
		read := sidecar{statements: map[string]*library.Statement{}}
		read.decls, read.err = dafny.ReadSidecar(file.Path, file.Text)
		for i, d := range dafny.Rename(read.decls, dafny.SidecarPrefix) {
			if d.Kind == "lemma" {
				read.statements[read.decls[i].Name] = library.ReadStatement(d.Params, d.Requires, d.Ensures)
			}
		}
		return read
	})
}

// checkSidecars fails if a sidecar could assume a fact, or if the contract applies what no sidecar has.
func (p *Prover) checkSidecars(c *contract.Contract) error {
	read := p.sidecarOf(c)
	decls, err := read.decls, read.err
	apply := func(at contract.Pos, name, kind string, count int) {
		i := slices.IndexFunc(decls, func(d dafny.Declaration) bool { return d.Name == name })
		switch {
		case err != nil:
		case i >= 0:
			if _, problem := decls[i].Takes(kind, count); problem != nil {
				err = fmt.Errorf("%s: %w", at, problem)
			}
		case !regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\b`).MatchString(c.Sidecars["lean"].Text):
			err = fmt.Errorf("%s: no sidecar has the %s %s; put it in NAME.proofs.dfy, beside NAME.py or its overlay", at, kind, name)
		}
	}
	byPlace := func(a, b contract.Pos) int { return a.Line - b.Line }
	for _, proof := range slices.SortedFunc(slices.Values(c.Proofs()), func(a, b contract.Proof) int { return byPlace(a.Args.Pos, b.Args.Pos) }) {
		apply(proof.Args.Pos, proof.Lemma, "lemma", len(proof.Args.Lambda.BodyExpr().Elts()))
	}
	for _, clause := range slices.SortedFunc(slices.Values(c.Clauses()), func(a, b *contract.Expr) int { return byPlace(a.Pos, b.Pos) }) {
		c.Walk(clause, func(n *pyast.Node) {
			if args := n.Args(); n.Is(pyast.Call) && n.Func().ID() == contract.Ghost {
				name, _ := project.StringLiteral(args[0])
				apply(clause.Pos, name, "predicate", len(args)-1)
			}
		})
	}
	return err
}

// usesSidecars reports whether a contract applies a lemma or a predicate.
func usesSidecars(c *contract.Contract) bool {
	return len(c.Proofs()) > 0 || slices.ContainsFunc(c.Clauses(), func(clause *contract.Expr) bool { return len(c.Ghosts(clause)) > 0 })
}

// withSidecars adds a contract's sidecars to a product, if there is one.
func withSidecars(proof *product.Product, c *contract.Contract) *product.Product {
	if proof != nil && c != nil && len(c.Sidecars) > 0 {
		proof.Sidecars = map[string]product.Sidecar{}
		for kind, file := range c.Sidecars {
			proof.Sidecars[kind] = product.Sidecar(file)
		}
	}
	return proof
}
