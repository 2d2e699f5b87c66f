package witness

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"asbefore/internal/analysis/project/projecttest"
	"asbefore/internal/contract"
)

// eachContract searches each callable that a file of an archive names, with a part of the budget unless the name ends
// in "!".
func eachContract(t *testing.T, file string, check func(t *testing.T, out Outcome, expected string)) {
	t.Parallel()
	archive, err := txtar.ParseFile(filepath.Join("testdata", file))
	if err != nil {
		t.Fatal(err)
	}
	var module strings.Builder
	for _, part := range archive.Files {
		module.Write(part.Data)
	}
	p := projecttest.Load(t, module.String())
	reader, err := contract.NewReader(p, contract.Options{})
	if err != nil {
		t.Fatal(err)
	}
	searcher, err := New(t.Context(), Options{Python: p.Python, Old: p, New: p, Jobs: 1, Unsandboxed: true})
	if err != nil {
		t.Fatal(err)
	}
	defer searcher.Close()
	for _, part := range archive.Files {
		name, expected, _ := strings.Cut(strings.TrimSuffix(part.Name, "!"), " ")
		searcher.options.Callables = 50 * mostAtFullEffort
		if strings.HasSuffix(part.Name, "!") {
			searcher.options.Callables = 1
		}
		t.Run(name, func(t *testing.T) {
			c, err := reader.Of(p.Module("m.py").Callable(name))
			if err != nil {
				t.Fatal(err)
			}
			s := searcher.Against(c, reader)
			out := s.Quick(t.Context())
			if len(out.Witnesses) == 0 && expected != "" {
				out = s.Deep(t.Context(), nil)
			}
			check(t, out, expected)
		})
	}
}

func TestEachKindOfViolationGetsAWitness(t *testing.T) {
	eachContract(t, "broken.txtar", func(t *testing.T, out Outcome, kind string) {
		if len(out.Witnesses) == 0 || out.Witnesses[0].Kind != kind {
			t.Fatalf("no %s witness: %+v", kind, out)
		}
		w := out.Witnesses[0]
		t.Log(w.Code, w.Violates)
		if w.Outcome == "" || len(w.Path) == 0 || w.Violates[0].Kind != kind || w.Violates[0].Line == 0 {
			t.Errorf("the witness lacks a part: %+v", w)
		}
	})
}

func TestWhatBreaksNoContractGetsNoWitness(t *testing.T) {
	eachContract(t, "sound.txtar", func(t *testing.T, out Outcome, word string) {
		if len(out.Witnesses) > 0 || !strings.Contains(strings.Join(out.Notes, "\n"), word) ||
			word == "" && out.Agreed == 0 {
			t.Errorf("want no witness, and a note with %q: %+v", word, out)
		}
	})
}
