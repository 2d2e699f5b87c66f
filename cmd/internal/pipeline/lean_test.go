//go:build lean

package pipeline_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"asbefore/cmd/internal/pipeline"
	"asbefore/cmd/internal/workspace"
	"asbefore/internal/result"
)

const (
	pronic = "#@ requires n >= 0\n#@ ensures result % 2 == 0\ndef f(n: int) -> int:\n    #@ proof Even(n)\n" +
		"    return n * n + n\n"
	even = "open Py\ntheorem Even (n : Int) : (mul n n + n) % 2 = 0 := by\n" +
		"  rcases Int.emod_two_eq n with h | h <;> simp [mul, Int.add_emod, Int.mul_emod, h]\n"

	ghostly = "#@ ghost_ensures ghost(\"Small\", result)\ndef f(n: int):\n    return n % 3\n"
	small   = "@[grind] def Small (n : Int) : Prop := n < 3\n"

	search = `#@ ensures result == (exists k in range(len(xs)) :: xs[k] < 0)
def f(xs: list[int]) -> bool:
    for i in range(len(xs)):
        #@ invariant forall k in range(i) :: xs[k] >= 0
        if xs[i] < 0:
            return True
    return False
`
)

func TestContractsAreVerifiedWithTheirSidecars(t *testing.T) {
	// A use of a sidecar has the search hand over a product that it could not prove, so each refusal is Lean's.
	for name, c := range map[string]struct{ source, kind, sidecar, refusal string }{
		"quantifiers": {search, "lean", "", ""},
		"a wrong quantifier": {
			strings.Replace(search, "if xs[i] < 0", "#@ proof Even(i)\n        if xs[i] < 1", 1), "lean", even,
			"could not show",
		},
		"a lemma, as saved": {pronic, "lean", "\ufeff" + strings.ReplaceAll(even, "\n", "\r\n"), ""},
		"a lemma of no use": {strings.Replace(pronic, "+ n\n", "+ n + 1\n", 1), "lean", even, "could not show"},
		"Dafny's lemma": {
			strings.Replace(pronic, "+ n\n", "\n", 1), "dfy", "lemma Even(n: int)\n  ensures (n * n) % 2 == 0\n{ }\n",
			"could not show",
		},
		"a predicate":  {ghostly, "lean", small, ""},
		"another type": {strings.Replace(ghostly, "n % 3", "None", 1), "lean", small, "could not show"},
		"Dafny's predicate": {
			ghostly, "dfy", "predicate Small(n: int) { true }\n", "could not find the predicate Small",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			for file, text := range map[string]string{"m.py": c.source, "m.proofs." + c.kind: c.sidecar} {
				if err := os.WriteFile(filepath.Join(folder, file), []byte(text), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			options := workspace.Options{
				Args: []string{filepath.Join(folder, "m.py")}, Backends: []string{"lean"}, Lean: os.Getenv("LEAN"),
				NoExec: true, Timeout: 10 * time.Minute,
			}
			options.Out = filepath.Join(t.TempDir(), "out")
			report, err := pipeline.Verify(t.Context(), options, workspace.Claims{})
			if err != nil {
				t.Fatal(err)
			}
			logs, _ := filepath.Glob(filepath.Join(options.Out, "lean-*", "output.txt"))
			if len(logs) != 1 {
				t.Fatalf("Lean ran %d times: %s", len(logs), report.Results[0].Reason)
			}
			said, _ := os.ReadFile(logs[0])
			if r := report.Results[0]; (r.Verdict == result.Proved) != (c.refusal == "") ||
				!strings.Contains(string(said), c.refusal) {
				t.Errorf("%s: %s\n%s", r.Verdict, r.Reason, said)
			}
		})
	}
}
