package dafny

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// FuzzSidecar checks that a refusal names the file, and that what is admitted assumes nothing and reads back the same.
func FuzzSidecar(f *testing.F) {
	for _, seed := range []string{
		"lemma L(a: int, b: seq<(int, bool)>) requires a > 0; ensures a >= 0 { }",
		"// why\nghost function F(n: nat): int decreases n { if n == 0 then 0 else F(n - 1) } " +
			"/* a /* b */ */\r\npredicate P(v: Val) { true }",
		"lemma L() returns (r: int) ensures var s := {1}; r in s { r := 1; }",
		"lemma L() ensures false { assume false; }", "lemma {:axiom} L() ensures false",
		"lemma L() {} /*", "function F(",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		decls, err := ReadSidecar("s.dfy", text)
		if err != nil && !strings.HasPrefix(err.Error(), "s.dfy:") {
			t.Errorf("the error names no file: %v", err)
		}
		for _, d := range decls {
			isBanned := func(w string) bool { return w == "assume" || w == "{:" || w == "/*" }
			if slices.ContainsFunc(tokenize(d.Text), isBanned) {
				t.Errorf("admitted %q", d.Text)
			}
			if again, err := ReadSidecar("s.dfy", d.Text); err != nil || len(again) != 1 || again[0].Text != d.Text {
				t.Errorf("%q reads back as %+v, %v", d.Text, again, err)
			}
			if types, err := d.Takes(d.Kind, len(d.Params)); err == nil && len(types) != len(d.Params) {
				t.Errorf("%q takes %v", d.Text, types)
			}
		}
	})
}

// FuzzTranscript checks that no output or log proves a lemma unless the run finished and the log lists the lemma as
// correct.
func FuzzTranscript(f *testing.F) {
	const finished = "Dafny program verifier finished with 1 verified, 0 errors\n"
	f.Add(0, "Verifying Impl$$_0_Product.__default.Same ...\n"+finished,
		[]byte(`<boogie><method name="Impl$$_0_Product.__default.Same">`+
			`<conclusion duration="0.1" outcome="correct"/></method></boogie>`))
	f.Add(0, finished, []byte(`{"verificationResults":[{"name":"Product.Same (correctness)","outcome":"Correct",`+
		`"vcResults":[{"runTime":"00:00:00.1"}]}]}`))
	f.Add(2, ProductFile+"(2,3): Error: unresolved identifier\nWaiting for Product.Same to verify\n", []byte(nil))
	files, _ := filepath.Glob("testdata/dafny4/*.txtar")
	for _, file := range files {
		r := readRecording(f, filepath.Base(file))
		f.Add(r.status, r.output, r.log)
	}
	goal := indexDecls([]Decl{{Module: "Product", Name: "Same", Text: "lemma Same() ensures true {}"}})["Same"]
	printed := []*decl{goal}
	_, owners := render(printed)
	f.Fuzz(func(t *testing.T, status int, output string, log []byte) {
		run := transcript{status: status, output: output, log: log}
		for _, d := range []dialect{dafny2{}, dafny4{}} {
			if e := readLog(d, run, printed); e != nil && e.judge(printed, printed)[goal].Proved {
				listed := bytes.Contains(log, []byte("Same")) && bytes.Contains(bytes.ToLower(log), []byte("correct"))
				escaped := bytes.ContainsAny(log, `\&`)
				if status != 0 && status != 4 || !strings.Contains(output, "verifier finished") || !listed && !escaped {
					t.Errorf("%T takes this for a proof", d)
				}
			}
			if len(suspects(d, run, printed)) > len(printed) || rejected(run, owners)[goal].Proved {
				t.Errorf("%T misreads a run that failed", d)
			}
		}
	})
}
