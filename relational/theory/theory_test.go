//go:build lean

package theory

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"asbefore/relational/prover/lean"
)

// built is the folder of the compiled modules.
var built string

func TestMain(m *testing.M) {
	var err error
	if built, err = os.MkdirTemp("", "theory-"); err == nil {
		defer os.RemoveAll(built)
		err = build("Py", "PySimulation", "Term", "Machine", "Product", "Harness")
	}
	if err != nil {
		panic(err)
	}
	m.Run()
}

func command(args ...string) *exec.Cmd {
	cmd := exec.Command(cmp.Or(os.Getenv("LEAN"), "lean"), append([]string{"--threads=1"}, args...)...)
	cmd.Dir, cmd.Env = built, append(os.Environ(), "LEAN_PATH="+built)
	return cmd
}

// build compiles modules of this folder or of the back end's library. A proof with a gap is an error.
func build(names ...string) error {
	for _, name := range names {
		text, _ := os.ReadFile(name + ".lean")
		for _, module := range lean.Library() {
			if module.Name == name {
				text = []byte(module.Text)
			}
		}
		if err := os.WriteFile(filepath.Join(built, name+".lean"), text, 0o644); err != nil || len(text) == 0 {
			return fmt.Errorf("%s is missing: %w", name, err)
		}
		if out, err := command("--error=hasSorry", "-o", name+".olean", name+".lean").CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", name, err, out)
		}
	}
	return nil
}

func run(t *testing.T, source string, input []byte, flags ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "Main.lean")
	if err := os.WriteFile(path, []byte(source), 0o644); err != nil {
		t.Fatal(err)
	}
	cmd := command(append(flags, path)...)
	cmd.Stdin = bytes.NewReader(input)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%.3000s", err, out)
	}
	return string(out)
}

// ask has Harness.lean answer some questions.
func ask[Answer any](t *testing.T, questions []object) []Answer {
	t.Helper()
	var input bytes.Buffer
	for _, question := range questions {
		if err := json.NewEncoder(&input).Encode(question); err != nil {
			t.Fatal(err)
		}
	}
	var answers []Answer
	for line := range strings.Lines(run(t, "import Harness\n", input.Bytes(), "--run")) {
		var answer Answer
		if err := json.Unmarshal([]byte(line), &answer); err != nil {
			t.Fatalf("Lean says: %.3000s", line)
		}
		answers = append(answers, answer)
	}
	if len(answers) != len(questions) {
		t.Fatalf("%d answers to %d questions", len(answers), len(questions))
	}
	return answers
}

func TestTheTheoremsRestOnlyOnLeansOwnAxioms(t *testing.T) {
	if err := build("Soundness", "Programs", "Examples"); err != nil {
		t.Fatal(err)
	}
	theorems := strings.Fields(`IR.Product.sound IR.Examples.countdown_agrees IR.Examples.form_is_needed
		IR.Examples.exhaustive_is_needed IR.Examples.invariant_is_needed IR.Examples.measure_is_needed
		IR.Examples.agreement_is_needed Programs.agree Programs.agrees_of_machines Programs.Examples.edit_agrees
		Programs.Examples.closed_is_needed Programs.Examples.same_calls_are_needed`)
	out := run(t, "import Examples\n#print axioms "+strings.Join(theorems, "\n#print axioms "), nil)
	const standard = `((propext|Classical\.choice|Quot\.sound),?\s*)+`
	const allowed = `(does not depend on any axioms|depends on axioms: \[` + standard + `\])`
	for _, name := range theorems {
		if !regexp.MustCompile("'" + regexp.QuoteMeta(name) + "' " + allowed).MatchString(out) {
			t.Errorf("%s rests on more:\n%s", name, out)
		}
	}
}
