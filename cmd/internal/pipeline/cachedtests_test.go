package pipeline

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"asbefore/cmd/internal/workspace"
	"asbefore/internal/proc/sandbox"
)

// In locked, only a test shows what opens does, since no search guesses the key.
const (
	locked = `import zlib
def opens(key: str) -> int:
    if zlib.crc32(key.encode()) == 65672253:
        return 1
    return 0
def double(n: int) -> int:
    return n + n
`
	lockedTest = `import unittest, m
class Lock(unittest.TestCase):
    def setUp(self):
        self.key = open('key.txt').read()
    def test_it(self):
        self.assertEqual(m.double(m.opens(self.key)), 2)
`
)

func TestASecondPushVariesTheTestsOnlyForWhatItEdits(t *testing.T) {
	if sandbox.Strongest() == sandbox.None {
		t.Skip("nothing that runs outside a sandbox is cached")
	}
	t.Parallel()
	folder, cache := t.TempDir(), t.TempDir()
	var ranTests bool
	push := func(source string) map[string]*task {
		t.Helper()
		files := map[string]string{
			"old/m.py": locked, "new/m.py": source, "old/test_m.py": lockedTest, "new/test_m.py": lockedTest,
			"old/key.txt": "test_it", "new/key.txt": "test_it",
		}
		for name, text := range files {
			name = filepath.Join(folder, name)
			if os.MkdirAll(filepath.Dir(name), 0o700) != nil || os.WriteFile(name, []byte(text), 0o600) != nil {
				t.Fatal("cannot write " + name)
			}
		}
		w, err := workspace.OpenRevisions(t.Context(), workspace.Options{
			Args:  []string{filepath.Join(folder, "old"), filepath.Join(folder, "new")},
			Cache: cache, Backends: []string{"smt"}, Timeout: time.Minute,
		})
		if err != nil {
			t.Fatal(err)
		}
		defer w.Close()
		s := newSession(t.Context(), w)
		defer s.close()
		s.lookUpReport()
		report, err := s.examine(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		s.storeReport(report)
		ranTests = s.testing.intentsRead
		if opens := s.byID["m.py::opens"]; !opens.refuted() || !s.isSettled(opens) {
			t.Fatalf("the broken test does not settle it: %+v", opens.Result)
		}
		return s.byID
	}
	first := strings.Replace(locked, "return 1", "return 3", 1)
	if push(first)["m.py::opens"].reuse.tested {
		t.Error("the first push found something to reuse")
	}
	if tasks := push(strings.Replace(first, "n + n", "2 * n", 1)); !tasks["m.py::double"].proved() ||
		!tasks["m.py::opens"].reuse.tested || ranTests {
		t.Error("a proved edit beside it had the tests run again")
	}
	if tasks := push(strings.Replace(first, "n + n", "n + n + (n == 9)", 1)); !tasks["m.py::double"].refuted() ||
		!tasks["m.py::opens"].reuse.tested || !ranTests {
		t.Error("an open edit beside it lost it its witness, or was not tested itself")
	}
	if push(strings.Replace(locked, "return 1", "return 4", 1))["m.py::opens"].reuse.tested {
		t.Error("it kept the outcome of other code")
	}
}
