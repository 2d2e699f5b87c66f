//go:build lean

package lean

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"asbefore/relational/product"
	"asbefore/relational/prover/backend"
)

func withSidecar(p *product.Product, text string) *product.Product {
	p.Sidecars = map[string]product.Sidecar{backend.Lean: {Path: "m.proofs.lean", Text: text}}
	return p
}

// The goal is false, and each of these lies would close it.
func TestASidecarCannotAssumeAFact(t *testing.T) {
	const (
		applied = "\ntheorem absurdity (n : Int) : Py.Val.int n = .none := False.elim lie\n" +
			"grind_pattern absurdity => Py.Val.int n"
		unchecked = `import Lean
run_meta Lean.withOptions (·.setBool (.mkStr2 "debug" "skipKernelTC") true) do
  Lean.addDecl (.thmDecl { name := .mkSimple "lie", levelParams := [],
                            type := Lean.mkConst (.mkSimple "False"), value := Lean.toExpr true })`
	)
	for name, c := range map[string]struct{ text, want string }{
		"sorry": {"-- a comment\ntheorem lie : False := sorry", "m.proofs.lean:2: declaration uses `sorry`"},
		"quiet sorry": {"set_option warn.sorry false\ntheorem lie : False := sorry",
			"the axiom sorryAx, which is not allowed"},
		"axiom": {"axiom lie : False", "the axiom lie, which is not allowed"},
		"native code": {"@[implemented_by not] def same (b : Bool) := b\n" +
			"theorem lie : False := Bool.false_ne_true (show same false = true by native_decide)",
			"_native.native_decide"},
		"no kernel": {unchecked, "the audit refused it: while replaying declaration 'lie'"},
		"false report": {fmt.Sprintf("#eval (do IO.println %q; IO.Process.exit 0 : IO Unit)", verdict),
			"unknown module prefix 'Sidecar'"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := check(t, withSidecar(floored.nearMiss(t), c.text+applied))
			if got.Proved || got.Malformed || !strings.Contains(got.Why, c.want) {
				t.Errorf("got %+v, want %q", got, c.want)
			}
		})
	}
}

// A sidecar's macros run while the proof is compiled, so they can make that module anything. These tests write it
// outright.
func TestTheAuditTakesOnlyAProofOfTheClaim(t *testing.T) {
	for name, c := range map[string]struct{ proof, want string }{
		"a hypothesis": {"import Claim\ntheorem Proof.holds (h : Claim) : Claim := h",
			"states something other than the claim"},
		"an instance": {"import Claim\nclass Given : Prop where holds : Claim\n" +
			"theorem Proof.holds [h : Given] : Claim := h.holds",
			"states something other than the claim"},
		"another statement": {"import Claim\nlocal notation (priority := high) \"Claim\" => True\n" +
			"theorem Proof.holds : Claim := trivial",
			"states something other than the claim"},
		"its own claim": {"def Claim : Prop := True\ntheorem Proof.holds : Claim := trivial",
			"already been declared"},
		"no theorem": {"import Claim\nunsafe def Proof.holds : Claim := unsafeCast ()",
			"there is no theorem Proof.holds"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := find(t)
			library, err := l.library(t.Context(), t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			modules := []Module{Print("f", floored.nearMiss(t))[0], {Name: Proof, Text: c.proof}}
			got := (&job{Lean: l, library: library, folder: t.TempDir()}).prove(t.Context(), modules)
			if got.Proved || !strings.HasPrefix(got.Why, "the audit refused it") || !strings.Contains(got.Why, c.want) {
				t.Errorf("got %+v, want %q", got, c.want)
			}
		})
	}
}

func TestASidecarsCodeIsConfined(t *testing.T) {
	t.Parallel()
	outside := t.TempDir()
	note, planted := filepath.Join(outside, "note"), filepath.Join(outside, "planted")
	if err := os.WriteFile(note, []byte("private"), 0o644); err != nil {
		t.Fatal(err)
	}
	text := fmt.Sprintf(`#eval show IO Unit from do
  let folders := System.SearchPath.parse (← IO.getEnv "LEAN_PATH").get!
  let write (path : System.FilePath) := discard (IO.FS.Handle.mk path .append)
  let acts := [discard (IO.FS.readFile %q), write %q] ++ folders.map fun folder => write (folder / "planted")
  throw (.userError s!"{← acts.mapM fun act => (·.isOk) <$> act.toBaseIO}")`, note, planted)
	// It cannot read the note, nor write beside it, the library or the claim. Its own folder is the last.
	got := check(t, withSidecar(floored.product(t), text))
	if got.Why != "m.proofs.lean:1: [false, false, false, false, true]" {
		t.Errorf("got %+v", got)
	}
}
