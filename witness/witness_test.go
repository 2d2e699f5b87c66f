package witness

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"hash/crc32"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"asbefore/internal/analysis/project/projecttest"
)

// versions splits a text whose lines may start with - or +.
func versions(text string) (old, new string) {
	for line := range strings.Lines(text) {
		switch {
		case strings.HasPrefix(line, "-- "):
			old, new = old+line, new+line
		case line[0] == '-':
			old += line[1:]
		case line[0] == '+':
			new += line[1:]
		default:
			old, new = old+line, new+line
		}
	}
	return old, new
}

// searchFor prepares the search for a callable of m.py, or for two as OLD/NEW.
func searchFor(t *testing.T, text, name string, assume ...string) *Search {
	t.Helper()
	oldText, newText := versions(text)
	old, new := projecttest.Load(t, oldText), projecttest.Load(t, newText)
	s, err := New(t.Context(), Options{
		Python: projecttest.Python(t), Old: old, New: new, Assume: assume, Jobs: 1, Unsandboxed: true,
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	oldName, newName, _ := strings.Cut(name, "/")
	return s.For(old.Module("m.py").Callable(oldName), new.Module("m.py").Callable(cmp.Or(newName, name)))
}

func search(t *testing.T, s *Search, timeout time.Duration) Outcome {
	t.Helper()
	if out := s.Quick(t.Context()); len(out.Witnesses) > 0 {
		return out
	}
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	defer cancel()
	return s.Deep(ctx, nil)
}

func eachPair(t *testing.T, file string, check func(t *testing.T, text, name, expected string)) {
	archive, err := txtar.ParseFile(filepath.Join("testdata", file))
	if err != nil {
		t.Fatal(err)
	}
	for _, pair := range archive.Files {
		fields := append(strings.Fields(pair.Name), "")
		t.Run(fields[0], func(t *testing.T) {
			t.Parallel()
			check(t, string(pair.Data), fields[1], fields[2])
		})
	}
}

// passes runs a reproducing test in a checkout of one version, under Debian's pytest and the search's interpreter.
func passes(t *testing.T, test, source string) bool {
	t.Helper()
	checkout := t.TempDir()
	for name, text := range map[string]string{"m.py": source, "test_witness.py": test} {
		if err := os.WriteFile(filepath.Join(checkout, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), projecttest.Python(t).Executable,
		"-m", "pytest", "-q", "--tb=native", "--assert=plain")
	cmd.Dir, cmd.Env = checkout, append(os.Environ(), "TMPDIR="+t.TempDir(), "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1",
		"PYTHONPATH=/usr/lib/python3/dist-packages")
	said, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() > 1 {
		t.Fatalf("the reproducing test broke: %s", said)
	}
	return err == nil
}

var replayAll = flag.Bool("replay-all", false, "run the written test of every pair under pytest, not of one in four")

func TestEachKindOfDifferenceGetsAWitnessThatReproduces(t *testing.T) {
	eachPair(t, "differs.txtar", func(t *testing.T, text, name, kind string) {
		s := searchFor(t, text, name)
		s.searcher.options.Callables = 5 * mostAtFullEffort // a part of the budget is enough
		out := search(t, s, 2*time.Minute)
		var kinds []string
		for _, w := range out.Witnesses {
			kinds = append(kinds, w.Kind)
			t.Logf("%s\n  %s, now %s", w.Code, w.Old, w.New)
		}
		if !slices.Contains(kinds, kind) || out.Reason == "" {
			t.Fatalf("no %s witness: %+v", kind, out)
		}
		if !*replayAll && crc32.ChecksumIEEE([]byte(t.Name()))%4 != 0 {
			return
		}
		old, new := versions(text)
		for _, w := range out.Witnesses {
			test, err := s.searcher.TestOf(t.Context(), s.Namespace(), w)
			if err != nil {
				t.Fatal(err)
			}
			if !passes(t, test, old) || kind != "hang" && passes(t, test, new) {
				t.Errorf("this must pass on old and fail on new:\n%s", test)
			}
		}
	})
}

func TestWhatDoesNotCountGetsNoWitness(t *testing.T) {
	eachPair(t, "same.txtar", func(t *testing.T, text, name, word string) {
		out := search(t, searchFor(t, text, name), 1500*time.Millisecond)
		said := strings.Join(out.Notes, "\n")
		if len(out.Caveats) > 0 {
			said += out.Caveats[0].New
		}
		if len(out.Witnesses) > 0 || !strings.Contains(said, word) ||
			word == "" && out.Agreed == 0 {
			t.Errorf("want agreement, or a mention of %q: %+v", word, out)
		}
	})
}

func TestAWitnessIsSmallNamesItsLinesAndRepeats(t *testing.T) {
	const text = "def f(words: list[str], n: int):\n-    return len(words) > 2\n+    return len(words) > 3\n"
	first := searchFor(t, text, "f").Quick(t.Context())
	if len(first.Witnesses) != 1 {
		t.Fatalf("%+v", first)
	}
	if w := first.Witnesses[0]; w.Code != "f(['', '', ''], 0)" || w.Old != "True" || w.New != "False" ||
		!slices.Equal(w.Lines, []int{2}) {
		t.Errorf("%+v", w)
	}
	if second := searchFor(t, text, "f").Quick(t.Context()); !reflect.DeepEqual(first, second) {
		t.Errorf("two runs differ:\n%+v\n%+v", first, second)
	}
}

func TestOnlyInputsThatRanAChangedLineAgree(t *testing.T) {
	const guard = "import zlib\ndef f(text: str):\n    if zlib.crc32(text.encode(errors='replace')) == 0x3610a686:\n"
	for name, c := range map[string]struct {
		text      string
		agrees    bool
		unreached []int
	}{
		"unreached": {guard + "-        return 1 + 1\n+        return 2\n    return 0\n", false, []int{4}},
		"a string that looks like a comment": {
			guard + "        return '''\n-# a\n+# b\n'''\n    return 0\n", false, []int{4},
		},
		"unreached deletion": {guard + "-        len(text)\n        return 2\n    return 0\n", false, nil},
		"a comment beside it": {
			guard + "-        return 1 + 1\n+        return 2\n+    # else\n    return 0\n", false, []int{4},
		},
		"deletion":         {"def f(text: str):\n-    len(text)\n    return 0\n", true, nil},
		"within a literal": {"def f(n: int):\n    return n in (\n        1,\n+        1,\n    )\n", true, nil},
		"signature":        {"-def f(n: int):\n+def f(n: int, m=0):\n    return n\n", true, nil},
		"unedited":         {"-N = 2\n+N = 1 + 1\ndef f(n: int):\n    return n + N\n", true, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			out := searchFor(t, c.text, "f").Initial(t.Context())
			if (out.Agreed > 0) != c.agrees || !slices.Equal(out.Unreached, c.unreached) ||
				(len(out.Notes) == 0) != c.agrees {
				t.Errorf("%+v", out)
			}
		})
	}
}

func TestAWitnessOfAnUneditedCallableSaysWhatItRanAndOpened(t *testing.T) {
	const text = `import pathlib
def _read(name):
-    return pathlib.Path(__file__).with_name(name).read_text()
+    return pathlib.Path(__file__).with_name(name).read_text().upper()
def f():
    return _read("a.txt")
def g():
    return len(_read("b.txt"))
-- a.txt --
a
-- b.txt --
b
`
	ran := []Place{{"m.py", 3}}
	out := searchFor(t, text, "f").Initial(t.Context())
	if !reflect.DeepEqual(out.Traces, []Trace{{Old: ran, New: ran, Opened: []string{"a.txt"}}}) {
		t.Errorf("%+v", out)
	}
	out = searchFor(t, text, "g").Initial(t.Context())
	if out.Agreed == 0 || !slices.Equal(out.Opened, []string{"b.txt"}) {
		t.Errorf("%+v", out)
	}
}

func TestAPrivateTargetIsReachedThroughWhatIsPublic(t *testing.T) {
	const first = "def _first(xs: list[int]):\n-    return xs[0] if xs else None\n+    return xs[0]\n"
	const conn = "def connect():\n    return _Conn()\nclass _Conn:\n    size = 1\n"
	for label, c := range map[string]struct {
		text, name, code string
		direct           bool
	}{
		"guarded":   {first + "def head(xs: list[int]):\n    return xs and _first(xs)\n", "_first", "_first([])", true},
		"unguarded": {first + "def head(xs: list[int]):\n    return _first(xs)\n", "_first", "head([])", false},
		"exported":  {first + "first = _first\n", "_first", "_first([])", false},
		"signature": {
			"-def _f(a: int):\n+def _f(a: int, b):\n    return a\ndef g():\n-    return _f(1)\n+    return _f(1, 2)\n",
			"_f", "", false,
		},
		"forgotten": {
			"-def _f(a: int):\n+def _f(a: int, b):\n    return a\ndef g():\n    return _f(1)\n", "_f", "g()", false,
		},
		"returned": {
			conn + "-    def close(self): return 1\n+    def close(self, how): return 1\n", "_Conn.close",
			"connect().close()", false,
		},
		"removed": {conn + "-    def close(self): return 1\n", "_Conn.close", "connect().close()", false},
	} {
		t.Run(label, func(t *testing.T) {
			t.Parallel()
			out := searchFor(t, c.text, c.name).Initial(t.Context())
			if (len(out.Witnesses) == 0) != (c.code == "") ||
				c.code != "" && (out.Witnesses[0].Code != c.code || out.Traces[0].Direct != c.direct) {
				t.Errorf("want %q: %+v", c.code, out)
			}
		})
	}
}

func TestAmongManyEditsASearchKeepsOnlyItsOutcome(t *testing.T) {
	s := searchFor(t, hashed, "f")
	s.searcher.options.Callables = mostKept + 1
	first := s.Initial(t.Context())
	if first.Agreed == 0 || s.gen != nil || !reflect.DeepEqual(s.Quick(t.Context()), first) {
		t.Errorf("%+v", first)
	}
	if out := s.Deep(t.Context(), []map[string]string{{"text": "'hello'", "n": "0"}}); len(out.Witnesses) != 1 {
		t.Errorf("%+v", out)
	}
}

func TestDjangoIsConfiguredWhereAWitnessNeedsIt(t *testing.T) {
	const text = `from django.conf import settings
def f():
-    return settings.DEBUG
+    return not settings.DEBUG
def g():
-    return 1
+    return 2
-- django/__init__.py --
-- django/apps.py --
class apps:
    def populate(names): pass
-- django/conf.py --
class settings:
    configured = False
    @classmethod
    def configure(cls): cls.configured, cls.DEBUG = True, False
`
	for name, configures := range map[string]bool{"f": true, "g": false} {
		out := searchFor(t, text, name).Initial(t.Context())
		if len(out.Witnesses) == 0 || strings.Contains(out.Witnesses[0].Code, "configure()") != configures {
			t.Errorf("%s: %+v", name, out)
		}
	}
}

func TestAnAttributeOfAResultAppliesToAllOfIt(t *testing.T) {
	const text = `class Span:
    def __init__(self, size):
        self.size = size
    def __add__(self, other):
        """
        >>> Span(0) + Span(0)
        """
-        return Span(self.size + other.size)
+        return Span(self.size + other.size + 1)
`
	out := searchFor(t, text, "Span.__add__").Quick(t.Context())
	if len(out.Witnesses) == 0 || out.Witnesses[0].Code != "(Span(0) + Span(0)).size" {
		t.Errorf("%+v", out)
	}
}

func TestALazyResultThatNowRaisesIsSaidToRaise(t *testing.T) {
	out := searchFor(t, "def f():\n    yield 1\n+    raise KeyError\n", "f").Quick(t.Context())
	if len(out.Witnesses) == 0 || out.Reason != "returned a value, now raises KeyError" {
		t.Errorf("%+v", out)
	}
}

func TestAnUntypedArgumentShrinksToAnOrdinaryValue(t *testing.T) {
	for text, code := range map[string]string{
		"def f(cell):\n-    return cell in ('', None)\n+    return cell in {'', None}\n": "f([])",
		"def f(key):\n-    return 'no %s' % key\n+    return f'no {key!s}'\n":            "f(('',))",
	} {
		if out := searchFor(t, text, "f").Quick(t.Context()); len(out.Witnesses) == 0 || out.Witnesses[0].Code != code {
			t.Errorf("want %s: %+v", code, out)
		}
	}
}

func TestOnlyOneArgumentAtATimeIsALookAlike(t *testing.T) {
	const text = `def f(context, message):
    key = context + "|"
    if hasattr(key, "data"):
-        return isinstance(message, float)
+        return False
    return key + message
`
	s := searchFor(t, text, "f")
	s.searcher.options.Callables = 5 * mostAtFullEffort
	if out := search(t, s, time.Minute); len(out.Witnesses) > 0 || len(out.Unreached) > 0 {
		t.Errorf("a UserList should reach the change, but with a text beside it: %+v", out)
	}
}

const hashed = `import zlib
def f(text: str, n: int):
+    if zlib.crc32(text.encode(errors="replace")) == 0x3610a686 and n == 0:
+        return 0
    return 1
`

func TestTheSolversCandidatesAreTriedAndUnreachedLinesAreListed(t *testing.T) {
	s := searchFor(t, hashed, "f")
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	s.Quick(t.Context())
	if out := s.Deep(ctx, nil); len(out.Witnesses) > 0 || !slices.Equal(out.Unreached, []int{4}) || out.Agreed < 100 {
		t.Fatalf("%+v", out)
	}
	out := s.Deep(t.Context(), []map[string]string{{"text": "not python"}, {"text": "'hello'"}})
	if len(out.Witnesses) != 1 || out.Witnesses[0].Code != "f('hello', 0)" {
		t.Errorf("%+v", out)
	}
}

func TestTheProjectsOwnCallsAreTried(t *testing.T) {
	for name, example := range map[string]string{
		"test": "-- tests/test_m.py --\nimport m\n" +
			"def test_f():\n    word = 'hel' + 'lo'\n    assert m.f(word, 0)\n",
		"parametrized": "-- tests/test_m.py --\nimport pytest\nfrom m import f\n" +
			"@pytest.mark.parametrize('a, b', [('hello', 0)])\ndef test_f(a, b):\n    f(a, b)\n",
		"docstring": "def g():\n    \"\"\"\n    >>> f('hel' + 'lo', 0)\n    1\n    \"\"\"\n",
		"prose":     "def g():\n    \"\"\"Example:\n\n        f('hel' + 'lo', 0)\n    \"\"\"\n",
		"old only":  "-def _g():\n-    return f('hel' + 'lo', 0)\n",
		"new only":  "+def _g():\n+    return f('hel' + 'lo', 0)\n",
		"call site": "def _g():\n    return f('hel' + 'lo', 0)\n",
		"document":  "-- README.md --\nIn m, call `f('hello', 0)`.\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if out := searchFor(t, hashed+example, "f").Quick(t.Context()); len(out.Witnesses) != 1 {
				t.Errorf("%+v", out)
			}
		})
	}
}

func TestAssumptionsNarrowTheDomain(t *testing.T) {
	const text = "def f(n):\n-    return abs(n) if isinstance(n, int) else 0\n+    return n\n"
	for assumed, code := range map[string]string{
		"n: int": "f(-1)", "n: int;n < -5": "f(-6)", "n: int;n >= 0": "", "n: int;other > 0": "f(-1)",
	} {
		out := searchFor(t, text, "f", strings.Split(assumed, ";")...).Quick(t.Context())
		got := ""
		if len(out.Witnesses) > 0 {
			got = out.Witnesses[0].Code
		}
		if got != code || code == "" && out.Agreed == 0 {
			t.Errorf("assuming %s: %+v", assumed, out)
		}
	}
	_, err := New(t.Context(), Options{Python: projecttest.Python(t), Assume: []string{"n >"}})
	if err == nil || !strings.Contains(err.Error(), "--assume") {
		t.Errorf("a broken assumption gave %v", err)
	}
}

func TestABadCallableCostsOnlyItsOwnResult(t *testing.T) {
	for body, note := range map[string]string{
		"while True: f.x = 1": "limit on steps",
		"sum(range(10**15))":  "limit on time",
		"__import__('signal').setitimer(2, 0); __import__('signal').alarm(0); sum(range(10**15))": "limit on time",
		"os.system('true')":                      "os.system",
		"bytearray(1 << 40)":                     "memory",
		"while True: os.fork()":                  "os.fork",
		"while True: print('x' * 100000)":        "steps or output",
		"__import__('threading').Event().wait()": "waits",
		"input()":                                "builtins.input",
		"os._exit(0)":                            "exited",
		"os.abort()":                             "crashed",
		"open('/elsewhere.txt', 'w')":            "outside its folder",
		"__import__('time').sleep(1000)":         "sleep",
		"__import__('sys').stdin.read()[0]*2":    "",
	} {
		t.Run(body, func(t *testing.T) {
			t.Parallel()
			s := searchFor(t, "import os\ndef f():\n    "+body+"\ndef g():\n-    return 1\n+    return 2\n", "f")
			out := search(t, s, time.Minute)
			if len(out.Witnesses) > 0 || !strings.Contains(strings.Join(out.Notes, "\n"), note) ||
				note == "" && out.Agreed == 0 {
				t.Errorf("want a note on %q: %+v", note, out)
			}
			next := s.searcher.For(s.old.Module.Callable("g"), s.new.Module.Callable("g")).Quick(t.Context())
			if len(next.Witnesses) != 1 {
				t.Errorf("the next callable: %+v", next)
			}
		})
	}
}

func TestASearchThatIsCutShortLeavesNothingRunning(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("reads /proc")
	}
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	running := func() []string { // each sandbox is given the folder's name
		all, _ := filepath.Glob("/proc/[0-9]*/cmdline")
		return slices.DeleteFunc(all, func(file string) bool {
			command, _ := os.ReadFile(file)
			return !strings.Contains(string(command), folder)
		})
	}
	s := searchFor(t, "import signal\ndef f():\n    signal.setitimer(2, 0), signal.alarm(0), sum(range(10**15))\n", "f")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for len(running()) == 0 && ctx.Err() == nil {
			time.Sleep(20 * time.Millisecond)
		}
		time.AfterFunc(time.Second, cancel)
	}()
	if s.Quick(ctx); ctx.Err() == nil {
		t.Fatal("no process was seen")
	}
	s.searcher.Close()
	for wait := time.Now().Add(5 * time.Second); len(running()) > 0 && time.Now().Before(wait); {
		time.Sleep(20 * time.Millisecond)
	}
	if files, _ := filepath.Glob(filepath.Join(folder, "asbefore-run-*")); len(files)+len(running()) > 0 {
		t.Errorf("left: %v %v", files, running())
	}
}

func TestAnInputThatUsesTheNetworkIsDropped(t *testing.T) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	text := fmt.Sprintf("import socket\ndef f():\n+    socket.socket().connect(('127.0.0.1', %d))\n    return 1\n",
		listener.Addr().(*net.TCPAddr).Port)
	if out := search(t, searchFor(t, text, "f"), time.Minute); len(out.Witnesses) > 0 || out.Agreed > 0 {
		t.Errorf("%+v", out)
	}
	if err := listener.SetDeadline(time.Now().Add(50 * time.Millisecond)); err != nil {
		t.Fatal(err)
	}
	if _, err := listener.Accept(); err == nil {
		t.Error("the project's code connected")
	}
}

func TestManyCallablesShareTheBudget(t *testing.T) {
	const text = "def f(n: int):\n-    return n + n\n+    return 2 * n\ndef g(n: int):\n    return f(n)\n"
	tried := func(name string, callables int) (inputs int, notes string) {
		s := searchFor(t, text, name)
		s.searcher.options.Callables = callables
		search(t, s, time.Minute)
		if want := name == "f" || callables <= mostAtFullEffort; s.WantsCandidates() != want {
			t.Errorf("%s among %d: wants the solver's inputs: %t", name, callables, !want)
		}
		return s.inputs, strings.Join(s.searcher.Notes(), "\n")
	}
	alone, usual := tried("g", mostAtFullEffort)
	edited, _ := tried("f", mostKept)
	reaching, note := tried("g", mostKept)
	if reaching >= edited || edited >= alone || strings.Contains(usual, "budget") ||
		!strings.Contains(note, "100 edits") {
		t.Errorf("%d inputs alone (%q); among many, %d if edited and %d if not (%q)", alone, usual, edited, reaching,
			note)
	}
}

func TestImportsAreExplained(t *testing.T) {
	const body = "def f(n: int):\n-    return absent.g(n) if n else 1\n+    return absent.g(-n) if n else 1\n"
	out := search(t, searchFor(t, "import absent\n"+body, "f"), time.Second)
	if len(out.Witnesses) > 0 || out.Agreed == 0 || !strings.Contains(out.Notes[0], "install absent") {
		t.Errorf("a stand-in: %+v", out)
	}
	out = search(t, searchFor(t, "+1 / 0\n"+body, "f"), time.Minute)
	if len(out.Notes) != 1 || !strings.Contains(out.Notes[0],
		"in the new version, m does not import: ZeroDivisionError at m.py:1") {
		t.Errorf("a failing import: %+v", out)
	}
}
