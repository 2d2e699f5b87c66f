package encode_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python"
	"asbefore/internal/result"
	"asbefore/relational"
	"asbefore/relational/relationaltest"
)

// A pair in testdata/pairs is a diff of m.py, whose function or method f is compared. The line "@ NAME" starts
// another file. The lines after "?" are a session that tells the versions apart; a pair without one is equivalent.
// The line "^ 12" has older interpreters than 3.12 skip the pair, and "v 13" has later ones than 3.13 skip it.
// The line "! TEXT" gives the condition of its proof.
type pair struct {
	sides     [2]fstest.MapFS
	session   []string
	since     int
	until     int
	condition string
}

func parsePair(diff string) (p pair) {
	p.sides = [2]fstest.MapFS{{}, {}}
	name := "m.py"
	for line := range strings.Lines(diff) {
		switch line[0] {
		case '@':
			name = strings.TrimSpace(line[1:])
		case '^':
			p.since, _ = strconv.Atoi(strings.TrimSpace(line[1:]))
		case 'v':
			p.until, _ = strconv.Atoi(strings.TrimSpace(line[1:]))
		case '!':
			p.condition = strings.TrimSpace(line[1:])
		case '?':
			p.session = append(p.session, line[2:])
		}
		for i, own := range []byte{'-', '+'} {
			if p.sides[i][name] == nil {
				p.sides[i][name] = &fstest.MapFile{}
			}
			if line[0] == ' ' || line[0] == own {
				p.sides[i][name].Data = append(p.sides[i][name].Data, line[1:]...)
			}
		}
	}
	return p
}

// replay returns what the session's last line gives or raises, after anything that was printed.
func (p pair) replay(t *testing.T, py *python.Interpreter, side int) string {
	t.Helper()
	folder, last := t.TempDir(), len(p.session)-1
	if err := os.CopyFS(folder, p.sides[side]); err != nil {
		t.Fatal(err)
	}
	script := "import m\nfrom m import *\n" + strings.Join(p.session[:last], "") +
		"try: print(repr((" + p.session[last] + ")))\nexcept BaseException as error: print('raises', type(error))"
	cmd := exec.CommandContext(t.Context(), py.Executable, "-S", "-B", "-c", script)
	cmd.Dir = folder
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return strings.ReplaceAll(string(out), folder, "")
}

// wouldBeProved reports whether the versions are identical, or have a product that only awaits Dafny's check.
// Of versions that differ, it asks whether that would stand whatever the other edits do.
func (p pair) wouldBeProved(t *testing.T, py *python.Interpreter) (proved bool, why string) {
	t.Helper()
	old := load(t, py, p.sides[0])
	c, err := edits.Compare(old, load(t, py, p.sides[1]))
	if err != nil {
		t.Fatal(err)
	}
	findZ3 := func() (string, error) { return exec.LookPath("z3") }
	prover, err := relational.New(relational.Options{
		Python: py, Ledger: c, Z3: findZ3, Unconditional: p.condition == "",
	})
	if err != nil {
		t.Fatal(err)
	}
	versions := c.PairOf(subjectOf(t, old.Module("m.py")))
	attempt := relationaltest.Prepare(t, prover, c, versions)
	r := result.Result{Reason: "They are identical."}
	if attempt != nil {
		attempt.Record(&r)
	}
	if len(p.session) > 0 {
		return relationaltest.IsSelfContained(t, prover, c, versions, attempt), r.Reason
	}
	if p.condition != "" {
		return attempt != nil && strings.Contains(attempt.Describe(), "== condition ==\n"+p.condition+"\n"), r.Reason
	}
	return relationaltest.HasProducts(attempt), r.Reason
}

func subjectOf(t *testing.T, m *project.Module) *project.Callable {
	t.Helper()
	if m.Err != nil {
		t.Fatal(m.Err)
	}
	for _, callable := range m.Callables() {
		if callable.Node.Name() == "f" {
			return callable
		}
	}
	t.Fatal("the pair has no f")
	return nil
}

func TestOnlyEquivalentPairsHaveProducts(t *testing.T) {
	py := start(t)
	archives, _ := filepath.Glob("testdata/pairs/*.txtar")
	if len(archives) == 0 {
		t.Fatal("there are no pairs")
	}
	for _, path := range archives {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar")+"/"+file.Name, func(t *testing.T) {
				defer func() {
					if cause := recover(); cause != nil {
						t.Errorf("panic: %v\n%s", cause, debug.Stack())
					}
				}()
				p := parsePair(string(file.Data))
				if py.Version[1] < p.since {
					t.Skipf("it needs Python 3.%d", p.since)
				}
				if p.until > 0 && py.Version[1] > p.until {
					t.Skipf("it holds up to Python 3.%d", p.until)
				}
				equivalent := len(p.session) == 0
				if !equivalent {
					if old := p.replay(t, py, 0); old == p.replay(t, py, 1) {
						t.Fatalf("the session does not tell the versions apart: both give %s", old)
					}
				}
				if proved, why := p.wouldBeProved(t, py); proved != equivalent {
					t.Errorf("proved: %t, equivalent: %t. %s", proved, equivalent, why)
				}
			})
		}
	}
}
