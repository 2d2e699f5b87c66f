package witness

import (
	"cmp"
	"context"
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pytoken"
	"asbefore/internal/python/pyval"
	"asbefore/internal/result"
	"asbefore/witness/worker"
)

// This file turns a witness into a pytest file. A plain one is tried on both versions before it is given. Where none
// works, the file runs the witness in a process of its own.

//go:embed pytest.tmpl
var pytestSource string

var (
	pytestFunctions = template.FuncMap{"quote": pyval.Quote}
	pytestTemplate  = template.Must(template.New("test").Funcs(pytestFunctions).Parse(pytestSource))
)

// Namespace returns the module in which the search's snippets run.
func (s *Search) Namespace() *project.Module { return s.subject.Module }

// expectation is what a test expects of a witness.
type expectation struct {
	Shown, Printed string
	Prints         bool // what it prints is part of the difference
	Violation      bool // the test is to fail while the outcome stays the same
}

func expectationOf(w result.Witness) expectation {
	if w.Outcome != "" {
		return expectation{Shown: w.Outcome, Violation: true}
	}
	e := expectation{Shown: w.Old}
	for at := 0; strings.Contains(w.New, printsMark) && strings.Contains(w.Old[at:], printsMark); {
		at += strings.Index(w.Old[at:], printsMark) + len(printsMark)
		if printed, err := strconv.Unquote(w.Old[at:]); err == nil {
			return expectation{Shown: w.Old[:at-len(printsMark)], Printed: printed, Prints: true}
		}
	}
	if e.Shown == emptyRepr {
		e.Shown = ""
	}
	return e
}

// TestOf returns a pytest file that passes on the old version and fails on the new. For a violation it fails while the
// outcome stays the same. The witness runs in a module's namespace, or in none if that is nil. One that no outcome
// shows gets "".
func (s *Searcher) TestOf(ctx context.Context, module *project.Module, w result.Witness) (string, error) {
	expected := expectationOf(w)
	isImport := strings.HasSuffix(w.Code, "\n"+importedMark)
	if slices.Contains([]string{narrowed, "requires", "invariant", "unguarded"}, w.Kind) ||
		isImport && w.Old != "'imported'" {
		return "", nil
	}
	data := map[string]any{"SetVariables": s.SetVariables(), "Lines": strings.Split(w.Code, "\n"), "Old": expected}
	if module != nil {
		data["Module"], data["Root"] = module.Name, module.Root
		// A module in a cycle may import only after another.
		first, _, _ := strings.Cut(w.Setup, ";")
		if wayIn, ok := strings.CutPrefix(first, "import "); ok && wayIn != module.Name {
			data["WayIn"] = wayIn
		} else if isImport {
			return s.importTest(module), nil
		} else if text := s.plainTest(ctx, module, w, expected); text != "" {
			return text, nil
		}
	}
	_, showing, _ := strings.Cut(worker.Showing, "\n\n")
	data["Showing"] = strings.TrimSpace(showing)
	var text strings.Builder
	err := pytestTemplate.Execute(&text, data)
	return text.String(), err
}

func (s *Searcher) importTest(module *project.Module) string {
	t := plainTest{searcher: s, module: module, imports: []string{"import importlib"}, importsItself: true}
	return t.text([]string{"importlib.import_module(" + pyval.Quote(module.Name) + ")"}, false)
}

// plainTest returns the plainest test of a witness that works, or "".
func (s *Searcher) plainTest(ctx context.Context, module *project.Module, w result.Witness, e expectation) string {
	if w.Kind == kindHang || !pytoken.IsModuleName(module.Name) {
		return ""
	}
	search := s.ForModule(module, module.Path)
	defer search.takeWorkers()()
	shown := func(seed int, code string) (old, new string) {
		if seen, err := search.replay(ctx, seed, replayLimits, code); err == nil {
			return seen[0][oldSide].Shown, seen[0][newSide].Shown
		}
		return "", ""
	}
	wanted := slices.Concat(pytoken.BareNames(w.Code), word.FindAllString(strings.TrimPrefix(e.Shown, raisesMark), 1))
	listed := pyval.Quote(strings.Join(wanted, " "))
	inOld, inNew := shown(0, "[name for name in "+listed+".split() if name in globals()]")
	globals := word.FindAllString(inOld, -1)
	// A name that is gone must fail the test, and not its collection. One that the call rebinds must be read
	// afterwards.
	for _, qualified := range slices.Compact([]bool{inOld != inNew, true}) {
		t, ok := newPlainTest(s, module, w.Code, globals, qualified)
		if !ok {
			return ""
		}
		for check := range t.checks(e, w.New, func(code string) string { old, _ := shown(0, code); return old }) {
			text := t.text(t.body(check, e), false)
			run := "__import__('asbefore_script.plaintests').plaintests.passes(" + pyval.Quote(text) + ")"
			old, new := shown(0, run)
			if old != "[True, True]" || !e.Violation && !strings.HasPrefix(new, "[False") {
				continue
			}
			if again, _ := shown(1, run); again == old && e.Violation {
				return t.text(t.negated(check), true)
			} else if again == old {
				return text
			}
		}
	}
	return ""
}

// Conftest returns a conftest.py that lets tests import the modules under some roots of the current folder.
func Conftest(roots []string) string {
	var quoted []string
	for _, root := range slices.Compact(slices.Sorted(slices.Values(roots))) {
		quoted = append(quoted, pyval.Quote(cmp.Or(root, ".")))
	}
	return ConftestHeader + "\nimport os\nimport sys\n\nsys.path[:0] = map(os.path.abspath, [" +
		strings.Join(quoted, ", ") + "])\n"
}

// ConftestHeader is the first line of what Conftest returns.
const ConftestHeader = `"""Written by asbefore, ` +
	`so that the tests beside it import the checkout in which pytest runs."""` + "\n"
