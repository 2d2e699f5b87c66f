//go:build lean

package lean

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"asbefore/encode/ir"
	"asbefore/history/edits"
	"asbefore/internal/analysis/project/projecttest"
	"asbefore/relational"
	"asbefore/relational/product"
	"asbefore/relational/prover/backend"
	"asbefore/relational/prover/smt"
)

var installed = sync.OnceValues(func() (backend.Backend, error) {
	return Find(context.Background(), os.Getenv("LEAN"))
})

func find(t *testing.T) *Lean {
	t.Helper()
	l, err := installed()
	if err != nil {
		t.Fatal(err)
	}
	return l.(*Lean)
}

func check(t *testing.T, p *product.Product) backend.Outcome {
	t.Helper()
	goals := []backend.Goal{{Title: "f\n-/ #exit", Product: p}}
	outcomes, err := find(t).Check(t.Context(), goals, backend.Limits{PerGoal: 10 * defaultPerGoal})
	if err != nil {
		t.Fatal(err)
	}
	return outcomes[0]
}

// collector keeps the products that it is asked to check.
type collector struct {
	backend.Backend
	products []*product.Product
}

func (*collector) Name() string { return backend.Lean }

func (c *collector) Check(_ context.Context, goals []backend.Goal, _ backend.Limits) ([]backend.Outcome, error) {
	for _, goal := range goals {
		c.products = append(c.products, goal.Product)
	}
	return make([]backend.Outcome, len(goals)), nil
}

// search returns the product for the last function of two modules. known stands in for the search, unless it is nil.
func search(t *testing.T, before, after string, known func(old, next *ir.Machine) *product.Product) *product.Product {
	t.Helper()
	old := projecttest.Load(t, before+"\n")
	c, err := edits.Compare(old, projecttest.Load(t, after+"\n"))
	if err != nil {
		t.Fatal(err)
	}
	findZ3 := func() (string, error) { return smt.FindZ3("") }
	prover, err := relational.New(relational.Options{Python: old.Python, Ledger: c, Z3: findZ3, Known: known})
	if err != nil {
		t.Fatal(err)
	}
	callables := old.Module("m.py").Callables()
	attempt, err := prover.Prepare(t.Context(), c.PairOf(callables[len(callables)-1]), relational.Thorough)
	if err != nil {
		t.Fatal(err)
	}
	var found collector
	err = relational.Verify(t.Context(), []backend.Backend{&found}, []*relational.Attempt{attempt}, backend.Limits{})
	if err != nil || len(found.products) != 1 {
		t.Fatalf("%d products (%v) for:\n%s", len(found.products), err, after)
	}
	return found.products[0]
}

// pair is two versions that agree, and an edit of the new one after which they do not.
type pair struct{ old, next, right, wrong string }

func (p pair) product(t *testing.T) *product.Product { return search(t, p.old, p.next, nil) }

// nearMiss returns the pair's proof, offered for the edited version. The search would never hand that to a prover.
func (p pair) nearMiss(t *testing.T) *product.Product {
	t.Helper()
	proof := p.product(t)
	return search(t, p.old, strings.Replace(p.next, p.right, p.wrong, 1), func(_, next *ir.Machine) *product.Product {
		sameVars := func(a, b *ir.Point) bool { return slices.Equal(a.Vars, b.Vars) }
		if !slices.EqualFunc(next.Points, proof.New.Points, sameVars) {
			return nil // another encoding is the proof's
		}
		for i, point := range proof.New.Points {
			*point = *next.Points[i]
			for k, edge := range point.Edges {
				point.Edges[k].To = proof.New.Points[edge.To.Index]
			}
		}
		proof.New.Func = next.Func
		return proof
	})
}

var floored = pair{"def f(a: int): return a // 2 * 2", "def f(a: int): return a - a % 2", "% 2", "% 4"}
