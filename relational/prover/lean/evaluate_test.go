//go:build lean

package lean

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"asbefore/encode"
	"asbefore/encode/ir/library"
	"asbefore/encode/ir/term"
	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/project/projecttest"
)

// evaluation is a file of questions, each of which Lean should compute to be true.
type evaluation struct {
	strings.Builder
	asked []string
}

// ask has Lean compute some questions, each a Bool under a title.
func (e *evaluation) ask(titles, questions []string) {
	e.asked = append(e.asked, titles...)
	fmt.Fprintf(e, "\n#eval [%s].forM fun (answer : Bool) => IO.println answer\n", strings.Join(questions, ",\n  "))
}

// run puts the evaluation after the trusted part of the library.
func (e *evaluation) run(t *testing.T) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "Evaluate.lean")
	if err := os.WriteFile(path, []byte(source("Py").Text+preamble+"\n"+e.String()), 0o644); err != nil {
		t.Fatal(err)
	}
	executable := cmp.Or(os.Getenv("LEAN"), "lean")
	out, err := exec.CommandContext(t.Context(), executable, "--threads=1", path).CombinedOutput()
	answers := strings.Fields(string(out))
	if err != nil || len(answers) != len(e.asked) {
		t.Fatalf("%v\n%.3000s", err, regexp.MustCompile(`(?m)^true\n`).ReplaceAllString(string(out), ""))
	}
	for i, answer := range answers {
		if answer != "true" {
			t.Errorf("Lean disagrees on %s", e.asked[i])
		}
	}
	t.Logf("Lean answered %d questions", len(answers))
}

// call is what calls.py says of one.
type call struct {
	Text, Value string
	Args        []string
	Raises      bool
}

func callsOf(t *testing.T, p *project.Project) (calls map[string][]call) {
	t.Helper()
	folder := t.TempDir()
	if err := os.CopyFS(folder, p.FS); err != nil {
		t.Fatal(err)
	}
	out, err := exec.CommandContext(t.Context(), p.Python.Executable, "-B", filepath.Join(folder, "calls.py")).Output()
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(out, &calls); err != nil {
		t.Fatal(err)
	}
	return calls
}

// interpreted reads an exception as the name of its class, and every object as the same one.
func interpreted(text string) string {
	text = regexp.MustCompile(`(?m)^(opaque Op\.Error_.*) -- (\w+).*$`).ReplaceAllString(text,
		`$1 := fun _ _ => .str ("$2".toList.map (.int ·.toNat))`)
	text = strings.ReplaceAll(text, "decreasing_by py_falls", "decreasing_by all_goals grind [le]")
	return regexp.MustCompile(`Val\.object \d+`).ReplaceAllString(text, "Val.object 0")
}

func TestPrintedMachinesComputeWhatCPythonDoes(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("testdata/samples.txtar")
	if err != nil {
		t.Fatal(err)
	}
	p := projecttest.Load(t, string(text))
	c, err := edits.Compare(p, projecttest.Load(t, strings.Replace(string(text), "n > 12", "12 < n", 1)))
	if err != nil {
		t.Fatal(err)
	}
	encoder, err := encode.New(p.Python, c)
	if err != nil {
		t.Fatal(err)
	}
	var e evaluation
	calls, used := callsOf(t, p), map[term.Op]bool{}
	for _, callable := range p.Module("m.py").Callables()[1:] {
		encoding, err := encoder.Lower(c.PairOf(callable), encode.Options{Unwind: true, Alone: true})
		if err != nil {
			t.Fatal(err)
		}
		machine, f := side{"Old", encoding.Old.Func.Cut("old_")}, newFile()
		f.addMachine(machine)
		for _, point := range machine.Points {
			for _, part := range term.Subterms(point.Terms()...) {
				used[part.Op] = true
			}
		}
		var titles, questions []string
		for _, call := range calls[callable.Name] {
			given := map[*term.Term]string{}
			for i, input := range encoding.Inputs {
				readers := map[term.Sort]string{
					term.BoolSort: "asBool", term.IntSort: "number",
					term.ValSort: "id", term.SeqSort: "contents",
				}
				given[input.Var] = apply(readers[input.Var.Sort], call.Args[i])
			}
			step := "Old.step"
			for _, input := range machine.Func.Inputs {
				if step += " " + given[input]; given[input] == "" {
					step += "default"
				}
			}
			titles = append(titles, fmt.Sprintf("%s, for which CPython gives %s", call.Text, call.Value))
			questions = append(questions, fmt.Sprintf("ends (%s) .at0 %t %s", step, call.Raises, call.Value))
		}
		if e.Len() == 0 {
			e.WriteString(`def number (v : Val) := asInt v + asFloat v
def contents (v : Val) := asStr v ++ asBytes v ++ asTuple v
def ends {P : Type} (step : P → State P) (entry : P) (raises : Bool) (value : Val) : Bool :=
  match run step 10000 (.running entry) with | .finished r _ v => r == raises && v == value | _ => false
`)
		}
		fmt.Fprintf(&e, "namespace sample_%s\n%s", callable.Name, interpreted(strings.Join(f.blocks, "\n")))
		e.ask(titles, questions)
		fmt.Fprintf(&e, "end sample_%s\n", callable.Name)
	}
	for op := term.OpVar; op <= term.OpCall; op++ {
		if !used[op] {
			t.Errorf("no sample has the operation numbered %d", op)
		}
	}
	e.run(t)
}

// The samples reach the library only within Python's guards, so this also tries what lies outside them.
func TestOperationsAreThoseOfTheIR(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	var draw func(term.Sort) *term.Term
	draw = func(sort term.Sort) *term.Term {
		switch sort {
		case term.IntSort:
			return term.Int([]int64{random.Int64N(6) - 1, random.Int64N(300) - 150}[random.IntN(4)/3])
		case term.SeqSort:
			items := make([]*term.Term, random.IntN(4))
			for i := range items {
				items[i] = draw(term.ValSort)
			}
			return term.Display(items...)
		case term.MapSort:
			one := term.Put(term.NoKeys, draw(term.ValSort), term.Box(term.TagBool, term.True))
			return term.Put(one, draw(term.ValSort), term.None)
		}
		values := []*term.Term{
			term.None, term.Box(term.TagInt, term.Int(1)), term.Box(term.TagStr, term.Text([]rune("a"))),
		}
		return values[random.IntN(3)]
	}
	s, v := term.Var("s", term.SeqSort), term.Var("v", term.ValSort)
	i, j := term.Var("i", term.IntSort), term.Var("j", term.IntSort)
	m, n := term.Var("m", term.MapSort), term.Var("n", term.MapSort)
	operations := []*term.Term{
		term.At(s, i), term.Slice(s, i, j), term.Update(s, i, v), term.Has(m, v), term.Get(m, v), term.Eq(m, n),
	}
	for _, tag := range term.Tags[1:] {
		operations = append(operations, term.Is(tag, v), term.Unbox(tag, v))
	}
	for _, entry := range library.Entries() {
		if entry.Func != nil {
			operations = append(operations, entry.When[0])
		}
	}
	var e evaluation
	for _, operation := range operations {
		var titles, questions []string
		for range 25 {
			values, args := term.Subst{}, make([]string, len(operation.Args))
			for k, arg := range operation.Args {
				values[arg] = draw(arg.Sort)
				args[k] = scope{}.expression(values[arg])
			}
			want, err := (&term.Evaluator{Steps: 1_000_000}).Eval(operation, values)
			if err != nil {
				t.Fatal(err)
			}
			question := apply("eq", form(operation, args), scope{}.expression(want))
			titles, questions = append(titles, question), append(questions, question)
		}
		e.ask(titles, questions)
	}
	e.run(t)
}
