package relationaltest

import (
	"context"
	"testing"

	"asbefore/encode/ir"
	"asbefore/history/edits"
	"asbefore/internal/analysis/project/projecttest"
	"asbefore/relational"
	"asbefore/relational/product"
	"asbefore/relational/prover/backend"
	"asbefore/relational/prover/smt"
)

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

// Product returns the product for the last function of two modules. Known stands in for the search, unless it is nil.
func Product(t *testing.T, before, after string, known func(old, next *ir.Machine) *product.Product) *product.Product {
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
