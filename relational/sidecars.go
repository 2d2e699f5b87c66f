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
	if read.err != nil {
		return read.err
	}
	for _, use := range sidecarUses(c) {
		if err := use.check(read.decls, c.Sidecars["lean"].Text); err != nil {
			return fmt.Errorf("%s: %w", use.at, err)
		}
	}
	return nil
}

// sidecarUse is a place where a contract applies a lemma or a predicate.
type sidecarUse struct {
	at         contract.Pos
	name, kind string
	arguments  int
}

// sidecarUses returns the uses of lemmas and then those of predicates, each in the order of their lines.
func sidecarUses(c *contract.Contract) (uses []sidecarUse) {
	proofs := slices.SortedFunc(slices.Values(c.Proofs()), func(a, b contract.Proof) int {
		return a.Args.Pos.Line - b.Args.Pos.Line
	})
	for _, proof := range proofs {
		args := proof.Args.Lambda.BodyExpr().Elts()
		uses = append(uses, sidecarUse{proof.Args.Pos, proof.Lemma, "lemma", len(args)})
	}
	byLine := func(a, b *contract.Expr) int { return a.Pos.Line - b.Pos.Line }
	for _, clause := range slices.SortedFunc(slices.Values(c.Clauses()), byLine) {
		c.Walk(clause, func(n *pyast.Node) {
			if args := n.Args(); n.Is(pyast.Call) && n.Func().ID() == contract.Ghost {
				name, _ := project.StringLiteral(args[0])
				uses = append(uses, sidecarUse{clause.Pos, name, "predicate", len(args) - 1})
			}
		})
	}
	return uses
}

// check fails unless the Dafny sidecar declares what is used, or the Lean one mentions it. Only Lean can read that.
func (u sidecarUse) check(decls []dafny.Declaration, leanText string) error {
	if at := slices.IndexFunc(decls, func(d dafny.Declaration) bool { return d.Name == u.name }); at >= 0 {
		_, err := decls[at].Takes(u.kind, u.arguments)
		return err
	}
	if regexp.MustCompile(`\b` + regexp.QuoteMeta(u.name) + `\b`).MatchString(leanText) {
		return nil
	}
	const advice = "put it in NAME.proofs.dfy, beside NAME.py or its overlay"
	return fmt.Errorf("no sidecar has the %s %s; %s", u.kind, u.name, advice)
}

// usesSidecars reports whether a contract applies a lemma or a predicate.
func usesSidecars(c *contract.Contract) bool {
	hasGhost := func(clause *contract.Expr) bool { return len(c.Ghosts(clause)) > 0 }
	return len(c.Proofs()) > 0 || slices.ContainsFunc(c.Clauses(), hasGhost)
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
