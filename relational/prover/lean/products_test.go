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
	"asbefore/relational/product"
	"asbefore/relational/prover/backend"
	"asbefore/relational/relationaltest"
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

var search = relationaltest.Product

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
