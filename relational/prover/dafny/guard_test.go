package dafny

import (
	"fmt"
	"strings"
	"testing"
)

// Dafny reports no error for any of these, though Goal is false.
func TestTextThatCanAssumeAFactIsRefusedBeforeDafnyStarts(t *testing.T) {
	absent := &Dafny{Executable: "/nonexistent/dafny", dialect: dafny2{}}
	for _, c := range []struct{ text, want string }{
		{"lemma Goal() ensures false { assume false; }", "uses assume"},
		{"lemma Goal() ensures false { var x: int :| assume x != x; }", "uses assume"},
		{"lemma Goal() ensures false", "no body"},
		{"lemma Goal() ensures 1 in {2}", "no body"},
		{"lemma Goal(b: D) ensures match b { case A => false }", "no body"},
		{"lemma Axiom() ensures false\nlemma Goal() ensures false { Axiom(); }",
			"Axiom has an ensures clause with no body"},
		{"function F(): int ensures false\nlemma Goal() ensures false { var x := F(); }",
			"F has an ensures clause with no body"},
		{"lemma Goal() ensures false { while true invariant true }", "uses while"},
		{"lemma Goal() ensures false { forall x: int ensures false }", "no body"},
		{"lemma Goal() ensures false { forall x: int ensures false if true { } }", "no body"},
		{"lemma Goal() ensures false { forall x: int ensures false; if true { } }", "no body"},
		{"lemma Goal() ensures false { forall x: int ensures |{x}| < 0 }", "no body"},
		{"lemma Goal() ensures false { forall x: int ensures false || {x} == {} }", "no body"},
		{"lemma Goal(s: seq<int>) ensures false { forall x: int ensures 0 > |s| if true { } }", "no body"},
		{"lemma Goal(s: seq<int>) ensures false { forall x: int ensures 0 > |s| calc { 0; } }", "no body"},
		{"lemma {:verify false} Goal() ensures false { }", "attribute verify"},
		{"lemma {:selective_checking} Goal() ensures false { }", "attribute selective_checking"},
		{"lemma Goal() ensures false { assert { :only} true; }", "attribute only"},
		{"lemma Goal() ensures false decreases * { Goal(); }", "uses *"},
		{"lemma Goal() ensures false decreases 1, * { Goal(); }", "uses *"},
		{"type E = x: int | false witness *\nlemma Goal(e: E) ensures false { }", "uses *"},
		{"lemma Goal() ensures false { False(); } include \"false.dfy\"", "uses include"},
		{"lemma Goal() ensures false { Hidden(); } lemma Hidden() ensures false { }", "uses lemma"},
		{"lemma Goal() ensures false /* { } */", "comment"},
		{"lemma Goal() ensures false // { }", "no body"},
		{"lemma Goal() ensures false { } }", "unbalanced"},
		{"lemma Goal() { }", "claims anything"},
		{"function Goal(): bool { false }", "claims anything"},
		{"", "claims anything"},
		{"lemma Goal() ensures false { }\nlemma Goal() ensures true { }", "declared twice"},
		{"function {:axiom} F(): int { F() + 1 }\nlemma Goal() ensures false { var x := F(); }", "attribute axiom"},
	} {
		decls, _ := split(c.text)
		outcomes, err := absent.Verify(t.Context(), decls, []string{"Goal"}, Limits{})
		if got := outcomes["Goal"]; err != nil || got.Proved || !got.Malformed || !strings.Contains(got.Why, c.want) {
			t.Errorf("%s\n\tgot %+v, %v; want %q", c.text, got, err, c.want)
		}
	}
}

func TestHonestTextIsAdmitted(t *testing.T) {
	decls, _ := split(`type World(!new)
datatype Out<T> = Ret(v: T) | Raise(e: int)
function Opaque(w: World): seq<int>
function {:opaque} Size(s: seq<int>): nat ensures Size(s) == |s| { |s| } // we assume nothing
lemma {:induction false} Sets(x: int) requires x in {1, 2} ensures x !in {3} && {x} <= {1, 2} decreases x { }
lemma Lets(o: Out<int>) ensures var y: int := 1; if o.Ret? then y > 0 else y as int == 1 { }
lemma Bars(x: int) ensures |{x}| == 1 ensures |if x > 0 then [x] else []| < 2 || if x > 0 then true else false { }
lemma Quantified(s: seq<int>) ensures forall i | 0 <= i < |s| :: s[i] == s[i] ensures 0 <= |s| {
    forall w': World, n: int {:trigger Opaque(w')} | n > 0 ensures Opaque(w') == Opaque(w') { }
}`)
	for name, d := range indexDecls(decls) {
		if d.refusal != "" {
			t.Errorf("%s %s", name, d.refusal)
		}
	}
	if len(decls) != 8 {
		t.Errorf("read %d declarations", len(decls))
	}
}

func TestRenderPrintsOnlyWhatTheGoalNeeds(t *testing.T) {
	decls := []Decl{
		{Module: "Product", Name: "Goal",
			Text: "lemma Goal(x: int)\n  ensures F(x).Some? // not Unused\n{ reveal_Hidden(); }"},
		{Module: "Old", Name: "F", Text: "function F(x: int): Maybe { Some(x) }"},
		{Module: "New", Name: "Unused", Text: "function Unused(): int"},
		{Module: "Py", Name: "Maybe", Text: "datatype Maybe = Nothing | Some(v: int)"},
		{Module: "Py", Name: "Hidden", Text: "function {:opaque} Hidden(): bool { Only.Only? }"},
		{Module: "Py", Name: "Unit", Text: "datatype Unit = Only"},
	}
	want := `// ---- Py

datatype Maybe = Nothing | Some(v: int)

function {:opaque} Hidden(): bool { Only.Only? }

datatype Unit = Only

// ---- Old

function F(x: int): Maybe { Some(x) }

// ---- Product

lemma Goal(x: int)
  ensures F(x).Some? // not Unused
{ reveal_Hidden(); }
`
	if got := Render(decls, "Goal"); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestBatchesAreCappedAndShared(t *testing.T) {
	for _, c := range []struct{ goals, jobs, want int }{{1, 4, 1}, {10, 4, 1}, {50, 1, 1}, {50, 2, 2}, {200, 1, 4}} {
		var text strings.Builder
		for i := range c.goals {
			fmt.Fprintf(&text, "function F%d(): int { 1 }\nlemma L%[1]d() ensures F%[1]d() == 1 { }\n", i)
		}
		decls, lemmas := split(text.String())
		p := indexDecls(decls)
		var goals []*decl
		for _, name := range lemmas {
			goals = append(goals, p[name])
		}
		got, total := batches(goals, c.jobs), 0
		for _, batch := range got {
			if total += len(batch); len(needs(batch...)) > maxBatch {
				t.Errorf("%+v: a batch has %d declarations", c, len(needs(batch...)))
			}
		}
		if len(got) != c.want || total != c.goals {
			t.Errorf("%+v: %d batches hold %d goals", c, len(got), total)
		}
	}
}
