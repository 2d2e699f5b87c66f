package dafny

import (
	"math/big"
	"regexp"
	"strings"
	"testing"

	"asbefore/encode/ir/term"
)

// The recordings quantifier-wrapped and quantifier-in-place, in relational/prover/dafny/testdata, show why.
func TestAQuantifiersBodyHasItemsAndDivisionsInPlace(t *testing.T) {
	s, k, two := term.Var("s", term.SeqSort), term.Var("k", term.IntSort), big.NewInt(2)
	item := term.At(s, k)
	body := term.Eq(term.Unbox(term.TagInt, item), term.Add(term.Mod(k, two), term.Div(k, two)))
	recursive := &term.Function{Name: "Recursive", Sort: term.BoolSort}
	for name, body := range map[string]*term.Term{"named": body, "in line": term.And(body, term.Call(recursive, k))} {
		p := &Program{declared: map[string]bool{}, defined: map[string]bool{}, defining: recursive}
		text := p.expression(term.Forall([]*term.Term{k}, body, item))
		for _, d := range p.Decls {
			text += d.Text
		}
		if strings.Contains(text, "Every_") != (name == "named") ||
			regexp.MustCompile(`\b(At|Mod_2|Div_2)\(`).MatchString(text) {
			t.Errorf("%s: %s", name, text)
		}
		for _, want := range []string{`if 0 <= \w+ < \|\w+\| then \w+\[\w+\] else`, `\w+ % 2`,
			`\w+ / 2`, `:trigger \w+\[\w+\]`} {
			if !regexp.MustCompile(want).MatchString(text) {
				t.Errorf("%s lacks %s: %s", name, want, text)
			}
		}
	}
	if text := NewProgram().expression(body); !strings.Contains(text, "At(") || !strings.Contains(text, "Mod_2(") {
		t.Errorf("outside a quantifier they stay behind their functions: %s", text)
	}
}
