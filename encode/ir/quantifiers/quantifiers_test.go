package quantifiers_test

import (
	"strings"
	"testing"

	"asbefore/encode/ir/quantifiers"
	"asbefore/encode/ir/term"
)

// noFacts is a path on which nothing is known.
type noFacts struct{}

func (noFacts) Assume(*term.Term)                  {}
func (noFacts) Decided(cond *term.Term) *term.Term { return cond }
func (noFacts) IsInput(*term.Term) bool            { return true }
func (noFacts) Landmarks() []*term.Term            { return nil }
func (noFacts) WantsFacts() bool                   { return false }
func (noFacts) Facts() []*term.Term                { return nil }
func (noFacts) NewIndex() *term.Term               { return term.Var("index", term.IntSort) }

func TestAConditionThatOnlyBoundsTheIndexNeedsNoQuantifier(t *testing.T) {
	k, from, to := term.Var("k", term.IntSort), term.Var("from", term.IntSort), term.Var("to", term.IntSort)
	for _, cond := range []*term.Term{
		term.Le(k, term.Int(1)), term.Not(term.Eq(k, term.Int(0))), quantifiers.InRange(k, term.Int(-1), term.Int(2)),
	} {
		all := quantifiers.New(noFacts{}).Each(k, from, to, cond)
		for i := range int64(49) {
			first, end, want := i/7-3, i%7-3, term.True
			for index := first; index < end; index++ {
				want = term.And(want, term.Subst{k: term.Int(index)}.Apply(cond))
			}
			if got := (term.Subst{from: term.Int(first), to: term.Int(end)}).Apply(all); got != want {
				t.Errorf("%s for k in range(%d, %d) is %s", cond, first, end, got)
			}
		}
	}
}

func TestRunsGiveTheItemsOfAConstantText(t *testing.T) {
	const text = "abcxyab0"
	items := term.Text([]rune(text))
	runs := quantifiers.RunsOf(items)
	for i, letter := range text {
		if got := runs.At(term.Int(int64(i))); got != term.Int(int64(letter)) {
			t.Errorf("item %d is %s", i, got)
		}
	}
	for _, letter := range text + "dz" {
		got := runs.IndexOf(term.Box(term.TagInt, term.Int(int64(letter))))
		if got != term.Int(int64(strings.IndexRune(text, letter))) {
			t.Errorf("%c is found at %s", letter, got)
		}
	}
}
