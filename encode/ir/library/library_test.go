package library

import (
	"math/rand/v2"
	"testing"

	"asbefore/encode/ir/term"
)

func small(random *rand.Rand, sort term.Sort) *term.Term {
	switch sort {
	case term.IntSort:
		return term.Int(random.Int64N(14) - 4)
	case term.BoolSort:
		return term.Bool(random.IntN(2) == 0)
	case term.ValSort:
		return term.Box(term.TagInt, term.Int('a'+random.Int64N(2)))
	}
	items := make([]*term.Term, random.IntN(4))
	for i := range items {
		items[i] = small(random, term.ValSort)
	}
	return term.Display(items...)
}

// Dafny proves the library's text. This checks the terms that are read from it, on which the interpreter and Z3 work.
func TestEachFactHoldsOfTheDefinitionsAsTheyAreRead(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, entry := range Entries() {
		if len(entry.When) == 0 { // it only serves other lemmas, within Dafny
			continue
		}
		for range 200 {
			args := make([]*term.Term, len(entry.Params))
			for i, param := range entry.Params {
				args[i] = small(random, param.Sort)
			}
			for _, fact := range entry.Facts {
				if fact.Op == term.OpForall {
					vars, body, _ := fact.Quantified()
					fact = term.Bind(vars, []*term.Term{small(random, term.IntSort)}).Apply(body)
				}
				evaluator := term.Evaluator{Steps: 100_000}
				if holds, err := evaluator.Eval(fact, term.Bind(entry.Params, args)); holds != term.True {
					t.Fatalf("%s%v: %s is %v (%v)", entry.Name, args, fact, holds, err)
				}
			}
		}
	}
}

func TestOnlyTheFactsThatBearOnATermComeWithIt(t *testing.T) {
	a, b := term.Var("a", term.IntSort), term.Var("b", term.IntSort)
	names := map[string]bool{}
	for _, entry := range For(Call("FloorDiv", a, b)) {
		names[entry.Name] = true
	}
	if !names["FloorDivRounds"] || !names["MulUnits"] || names["PowOrder"] || len(For(term.Add(a, b))) > 0 {
		t.Errorf("a quotient brings %v", names)
	}
}
