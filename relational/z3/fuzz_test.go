package z3

import (
	"context"
	"slices"
	"strings"
	"testing"

	"asbefore/encode/ir/term"
	"asbefore/relational/prover/smt"
)

// scripted stands for Z3, and gives these replies in turn.
type scripted []string

func (s *scripted) AskText(context.Context, string, string) (string, error) {
	reply := (*s)[0]
	*s = (*s)[1:]
	return reply + "\n", nil
}

func (*scripted) Close() {}

// FuzzReply checks that whatever a solver says to a check, and then to the question that follows, gives a well-formed
// reply.
func FuzzReply(f *testing.F) {
	f.Add("sat\n(:reason-unknown \"\")\n(:rlimit 120)", "((w0i (- 5))\n (w1b true))")
	f.Add("unknown\n(:reason-unknown \"(incomplete quantifiers)\")", "((w0i 3) (w1b false))")
	f.Add("unsat\n(:rlimit 99999999999999999999)", "(opt0)")
	f.Add("(error \"line 1: unknown constant\")", "")
	f.Add("unsat", "(opt7)")
	f.Add("sat", "((w0i true) (w1b 3))")
	query := Query{Wanted: []*term.Term{a, term.Lt(a, b)}, Optional: []*term.Term{term.Lt(b, a)}, Bare: true}
	f.Fuzz(func(t *testing.T, first, second string) {
		s := &Solver{ctx: t.Context(), process: &scripted{first, second}, printer: smt.NewPrinter()}
		switch reply := s.Check(query); reply.Answer {
		case Impossible:
			isForeign := func(fact *term.Term) bool { return fact != query.Optional[0] }
			if !strings.HasPrefix(first, "unsat") || slices.ContainsFunc(reply.Needed, isForeign) {
				t.Errorf("got %+v", reply)
			}
		case Possible:
			sameSort := func(value, asked *term.Term) bool { return value.Sort == asked.Sort }
			if !slices.EqualFunc(reply.Values, query.Wanted, sameSort) {
				t.Errorf("got the values %v", reply.Values)
			}
		case GaveUp:
			if s.process != nil {
				t.Error("a solver that gave up is kept")
			}
		}
	})
}
