package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/contract"
	"asbefore/relational"
	"asbefore/tools/internal/mutation"
	"asbefore/witness"
)

// This file mutates the bodies and the clauses of functions that meet their contracts.

const subjectFile = "subject.py"

// claim is the contract of one callable, in one version of a module.
type claim struct{ source, name string }

// tryContracts judges the mutants of a module, each on a callable that verifies and that it is about.
func (c *campaign) tryContracts(ctx context.Context, file mutation.File) error {
	verified, err := c.verified(ctx, file.Text)
	if err != nil {
		return err
	} else if len(verified) == 0 {
		fmt.Fprintf(c.log, "%s: left out, since no contract is proved\n", file.Path)
		return nil
	}
	mutants, err := mutation.OfContracts(ctx, file.Text)
	if err != nil {
		return err
	}
	var claims []claim
	for _, m := range mutants {
		touched := touchedBy(m.Line, verified) // one is enough, or the lines that none has would crowd out the rest
		claims = append(claims, claim{m.Source, touched[c.random.IntN(len(touched))].Callable.Name})
	}
	c.random.Shuffle(len(claims), func(i, j int) { claims[i], claims[j] = claims[j], claims[i] })
	claims = claims[:min(c.each*len(verified), len(claims))]
	proofs, err := c.proveClaims(ctx, claims)
	if err != nil {
		return err
	}
	witnesses, err := c.refuteClaims(ctx, claims, proofs)
	if err != nil {
		return err
	}
	var shown []string
	for _, one := range claims {
		shown = append(shown, "# "+one.name+"\n"+one.source)
	}
	c.record(file.Path, shown, proofs, witnesses)
	return nil
}

// verified returns the contracts of a module that are proved.
func (c *campaign) verified(ctx context.Context, source string) (all []*contract.Contract, err error) {
	err = c.judgeClaims(ctx, []claim{{source, project.ModuleCode}}, func(_ context.Context, _ int, s subject) error {
		for _, callable := range s.Callable.Module.Callables()[1:] {
			if own, err := s.reader.Of(callable); err == nil && !own.Empty() {
				all = append(all, own)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var claims []claim
	for _, own := range all {
		claims = append(claims, claim{source, own.Callable.Name})
	}
	proofs, err := c.proveClaims(ctx, claims)
	return slices.DeleteFunc(all, func(own *contract.Contract) bool {
		return err != nil || !proofs[slices.Index(claims, claim{source, own.Callable.Name})]
	}), err
}

// touchedBy returns the contracts that have a line in their callable or among their clauses. If none has, any may
// depend on it.
func touchedBy(line int, all []*contract.Contract) []*contract.Contract {
	touched := slices.DeleteFunc(slices.Clone(all), func(own *contract.Contract) bool {
		def := own.Callable.Node
		return (line < def.Line || line > def.EndLine) &&
			!slices.ContainsFunc(own.Clauses(), func(e *contract.Expr) bool { return e.Pos.Line == line })
	})
	if len(touched) == 0 {
		return all
	}
	return touched
}

// subject is a claim that has been read.
type subject struct {
	*contract.Contract
	comparison
	reader *contract.Reader
}

// judgeClaims runs a judge on each claim. It passes over those that a mutation has left malformed.
func (c *campaign) judgeClaims(
	ctx context.Context, claims []claim, judge func(context.Context, int, subject) error,
) error {
	return inParallel(ctx, len(claims), c.jobs, func(ctx context.Context, i int, empty comparison) error {
		loaded, err := empty.with(claims[i].source)
		if err != nil {
			return err
		}
		loaded.projects[0].ChecksContracts = true
		reader, err := contract.NewReader(loaded.projects[0], contract.Options{})
		if err != nil {
			return err
		}
		callable := loaded.projects[0].Module(subjectFile).Callable(claims[i].name)
		if callable == nil {
			return fmt.Errorf("a version does not parse, or lacks %s", claims[i].name)
		}
		own, err := reader.Of(callable)
		if err != nil && claims[i].name == project.ModuleCode {
			return err
		} else if err != nil || len(own.Unread)+len(own.Doubtful) > 0 {
			return nil
		}
		return judge(ctx, i, subject{own, loaded, reader})
	})
}

// proveClaims reports which claims are proved. It runs none of their code.
func (c *campaign) proveClaims(ctx context.Context, claims []claim) ([]bool, error) {
	attempts := make([]*relational.Attempt, len(claims))
	err := c.judgeClaims(ctx, claims, func(ctx context.Context, i int, s subject) error {
		prover, err := relational.New(relational.Options{
			Python: s.python, Ledger: s.ledger, Z3: findZ3, Contracts: [2]*contract.Reader{s.reader, s.reader},
		})
		if err == nil {
			attempts[i], err = prover.PrepareContract(ctx, s.Callable)
		}
		return err
	})
	if err == nil {
		err = c.verify(ctx, attempts)
	}
	proofs := make([]bool, len(claims))
	for i, a := range attempts {
		proofs[i] = a != nil && a.Accepted()
	}
	return proofs, cmp.Or(err, ctx.Err())
}

// refuteClaims returns the code of a counterexample for each claim, or "". It tries harder where there is a proof.
func (c *campaign) refuteClaims(ctx context.Context, claims []claim, proofs []bool) ([]string, error) {
	found := make([]string, len(claims))
	err := c.judgeClaims(ctx, claims, func(ctx context.Context, i int, s subject) (err error) {
		found[i], err = s.firstWitness(ctx, nil, proofs[i], func(searcher *witness.Searcher) *witness.Search {
			return searcher.Against(s.Contract, s.reader)
		})
		return err
	})
	return found, cmp.Or(err, ctx.Err())
}
