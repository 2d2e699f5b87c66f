package sieve

import (
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

const theoryText = `(set-option :smt.MBQI false)
; a comment (with a bracket
(declare-fun f (Int) Int)
(declare-fun |g (x| (Int) Int)
(declare-fun h (Int) Int)
(declare-fun k (Int) Int)
(declare-fun a () Int)
(declare-fun b () Int)
(declare-fun Height () Int)
(assert (forall ((x Int)) (! (> (|g (x| x) 0) :qid g :pattern ((|g (x| x)))))
(assert (=> (<= 1 Height) (forall ((x Int)) (! (= (f x) (|g (x| x)) :qid f :pattern ((f x)) :pattern ((k x))))))
(assert (forall ((x Int)) (! (< (f x) (h x)) :qid both :pattern ((f x) (h x)))))
(assert (and (forall ((x Int)) (! (> (k x) 1) :qid k)) (! (= a 1) :qid a) (! (= b 2) :qid b)))
`

func TestOnlyAxiomsThatCanMatchReachTheSolver(t *testing.T) {
	var sent, passed strings.Builder
	cases := []struct {
		goal   string
		axioms []string
	}{
		{"(f 1)", []string{"f", "g"}},
		{"(h a)", []string{"a"}},
		{"(+ (h 1) (f b))", []string{"f", "g", "both", "b"}},
		{"(k 1)", []string{"f", "g", "k"}},
		{"1", nil},
		{"(f (! (or %lbl%@1 |b$reqreads#0@1|) :lblneg @1))", nil},
		{"(f (! (or %lbl%@1 |b$reqreads#0@1|) :lblneg @1) (! (or %lbl%@2 x) :lblneg @2))", []string{"f", "g"}},
	}
	check := func(goal string) string {
		return "(push 1)\n(assert (not (> " + goal + " 0)))\n(check-sat)\n(get-model)\n(pop 1)\n"
	}
	for _, c := range cases {
		sent.WriteString(theoryText + check(c.goal) + "(reset)\n")
	}
	if err := Copy(&passed, iotest.HalfReader(strings.NewReader(sent.String()))); err != nil {
		t.Fatal(err)
	}
	for i, got := range strings.Split(passed.String(), "(reset)\n")[:len(cases)] {
		c := cases[i]
		if !strings.HasPrefix(got, "(set-option :smt.MBQI false)\n") || !strings.HasSuffix(got, check(c.goal)) {
			t.Errorf("%s: the options or the check changed:\n%s", c.goal, got)
		}
		for _, name := range []string{"f", "g", "both", "k", "a", "b"} {
			has := strings.Contains(got, ":qid "+name+" ") || strings.Contains(got, ":qid "+name+")")
			if has != slices.Contains(c.axioms, name) {
				t.Errorf("%s: axiom %s passed: %t", c.goal, name, has)
			}
		}
		if declared := strings.Contains(got, "(declare-fun k "); declared != slices.Contains(c.axioms, "f") {
			t.Errorf("%s: k, which a pattern of f has, declared: %t", c.goal, declared)
		}
	}
}
