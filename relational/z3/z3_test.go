package z3

import (
	"context"
	"slices"
	"testing"

	"asbefore/encode/ir/term"
	"asbefore/relational/prover/smt"
)

var a, b = term.Var("a", term.IntSort), term.Var("b", term.IntSort)

func start(ctx context.Context, t *testing.T) *Solver {
	t.Helper()
	executable, err := smt.FindZ3("")
	if err != nil {
		t.Fatal(err)
	}
	s := New(ctx, executable)
	t.Cleanup(s.Close)
	return s
}

func TestAModelGivesTheWantedValues(t *testing.T) {
	facts := []*term.Term{term.Eq(term.Add(a, b), term.Int(-1)), term.Eq(term.Sub(a, b), term.Int(-9))}
	reply := start(t.Context(), t).Check(Query{Facts: facts, Wanted: []*term.Term{a, b, term.Lt(a, b)}})
	if reply.Answer != Possible || !slices.Equal(reply.Values, []*term.Term{term.Int(-5), term.Int(4), term.True}) {
		t.Errorf("got %+v", reply)
	}
}

func TestAContradictionNamesTheOptionalFactsInIt(t *testing.T) {
	s, needed := start(t.Context(), t), term.Lt(b, a)
	reply := s.Check(Query{Facts: []*term.Term{term.Lt(a, b)}, Optional: []*term.Term{term.Lt(a, term.Int(7)), needed}})
	if reply.Answer != Impossible || !slices.Equal(reply.Needed, []*term.Term{needed}) {
		t.Errorf("got %+v", reply)
	}
	if reply = s.Check(Query{Facts: []*term.Term{needed}}); reply.Answer != Possible {
		t.Errorf("the earlier facts linger: %+v", reply)
	}
}

func TestTheLibraryComesWithItsTermsUnlessTheQueryIsBare(t *testing.T) {
	s := start(t.Context(), t)
	facts := []*term.Term{term.Lt(term.Int(0), a), term.Lt(term.Int(0), b), term.Lt(term.Mul(a, b), b)}
	with, bare := s.Check(Query{Facts: facts}), s.Check(Query{Facts: facts, Bare: true})
	if with.Answer != Impossible || bare.Answer != Possible {
		t.Errorf("got %+v, and bare %+v", with, bare)
	}
}

func TestASolverRecoversFromItsBudgetButNotFromItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s := start(ctx, t)
	facts := []*term.Term{term.Lt(term.Int(0), a), term.Lt(term.Int(0), b), term.Lt(term.Mul(a, b), b)}
	starved, fed := s.Check(Query{Facts: facts, Resources: 1}), s.Check(Query{Facts: facts})
	if starved.Answer != GaveUp || fed.Answer != Impossible {
		t.Errorf("got %+v, then %+v (%v)", starved, fed, s.Err())
	}
	s.Close()
	cancel()
	if reply := s.Check(Query{Facts: facts}); reply.Answer != GaveUp || s.Err() == nil {
		t.Errorf("after the context ended, got %+v", reply)
	}
}

func TestQuantifiersMayNestAndLackATrigger(t *testing.T) {
	s, items := start(t.Context(), t), term.Var("items", term.SeqSort)
	i, j := term.Var("any_i", term.IntSort), term.Var("any_j", term.IntSort)
	item := func(k *term.Term) *term.Term { return term.Unbox(term.TagInt, term.At(items, k)) }
	shared := item(i)
	for range 40 { // its text would double each time
		shared = term.Ite(term.Lt(shared, item(j)), shared, item(i))
	}
	ascending := term.Implies(term.Lt(i, j), term.Le(item(i), item(j)))
	sorted := term.Forall([]*term.Term{i}, term.Forall([]*term.Term{j}, ascending), term.Add(i, a))
	same := term.Forall([]*term.Term{i}, term.Forall([]*term.Term{j}, term.Eq(shared, item(i))))
	for _, c := range []struct {
		facts []*term.Term
		want  Answer
	}{
		{[]*term.Term{sorted, term.Lt(a, b), term.Lt(item(b), item(a))}, Impossible},
		{[]*term.Term{sorted, term.Lt(a, b), term.Lt(item(a), item(b))}, Possible},
		{[]*term.Term{term.Not(same)}, Impossible},
	} {
		if reply := s.Check(Query{Facts: c.facts}); reply.Answer != c.want {
			t.Errorf("got %v, want %v (%v)", reply.Answer, c.want, s.Err())
		}
	}
}
