package witness

import (
	"slices"
	"strings"
	"testing"

	"asbefore/internal/result"
)

const guarded = `import zlib
from datetime import date
RATE = 1
def key(text):
    return zlib.crc32(text.encode())
def f(text: str, seen: list[int] | None = None):
    if key(text) == key("open" * 2) + RATE - 1:
        if seen is not None:
-            seen.append(1)
+            seen.append(2)
-        return 1
+        return 1 if seen is not None else date.min
    if key(text) == 0x3610a686:
-        return 1 + 1
+        return 2
    if text == "error":
-        raise ValueError("one")
+        raise ValueError("two")
    return 0
def other(n: int):
-    return n
+    return -n
def _hidden(): pass
`

func TestWhatBecomesOfASnippet(t *testing.T) {
	t.Parallel()
	cases := []struct {
		code string
		fate result.Fate
	}{
		{"f('openopen')", result.FateDiffers},
		{"import m\nprint(m.f('openopen'))", result.FateDiffers},
		{"from m import f as g\nx = g('openopen')", result.FateDiffers},
		{"seen = []\nfor word in ['openopen']:\n    f(word, seen)", result.FateDiffers},
		{"f('hello')", result.FateAgrees},
		{"import os.path\nRATE = key = os.path.basename('a/hello')\nimport zlib as date\nf(key)", result.FateAgrees},
		{"f('error')", result.FateAgrees},
		{"f('')", result.FateMisses},
		{"f('hello'), other(1)", result.FateMisses},
		{"missing()\nf('openopen')", result.FateMisses},
		{"f('hello'", result.FateUnparsed},
		{"# nothing", result.FateUnparsed},
		{"f('openopen', ['a'])", result.FateOutside},
		{"f('openopen', [1, 2, 3])", result.FateOutside},
		{"_hidden()\nf('openopen')", result.FateOutside},
		{"f('hello'), f.__code__.co_consts", result.FateOutside},
		{"try:\n    f('error')\nexcept ValueError as e:\n    print(e)", result.FateOutside},
		{"import os\nf('hello'), os.urandom(9)", result.FateUnconfirmed},
		{"while True: f('hello')", result.FateNotRun},
	}
	var snippets []string
	for _, c := range cases {
		snippets = append(snippets, c.code)
	}
	out := searchFor(t, guarded, "f", "len(seen or []) < 3").Try(t.Context(), snippets)
	for i, c := range cases {
		if got := out.Tried[i]; got.Fate != c.fate {
			t.Errorf("want %s: %+v", c.fate, got)
		}
	}
	if out.Agreed != 3 || len(out.Witnesses) == 0 || out.Witnesses[0].Code != "f('openopen')" || out.Crash != "" {
		t.Errorf("%+v", out)
	}
}

func TestASnippetThatAgreesReachesLinesAndSeedsTheSearch(t *testing.T) {
	t.Parallel()
	const text = "import zlib\ndef f(text: str, n: int):\n" +
		"    if zlib.crc32(text.encode(errors='replace')) == 0x3610a686:\n" +
		"-        return n > 2\n+        return n > 3\n"
	s := searchFor(t, text, "f")
	if out := s.Initial(t.Context()); !slices.Equal(out.Unreached, []int{4}) {
		t.Fatalf("%+v", out)
	}
	if out := s.Try(t.Context(), []string{"f('hello', 1)"}); out.Agreed != 1 || out.Unreached != nil {
		t.Fatalf("%+v", out)
	}
	if out := s.Deep(t.Context(), nil); len(out.Witnesses) == 0 || out.Witnesses[0].Code != "f('hello', 3)" {
		t.Errorf("%+v", out)
	}
}

func TestSnippetsExamineAModuleAndAFile(t *testing.T) {
	t.Parallel()
	const text = "-- m.py --\nimport pathlib\n-TABLE = {1: 1, 2: 2}\n+TABLE = {1: 1, 2: 3}\n" +
		"def f(n): return TABLE[n]\n" +
		"def g(n): return pathlib.Path(__file__).with_name('d.txt').read_text()[n]\n-- d.txt --\n-ab\n+ac\n"
	s := searchFor(t, text, "f")
	for file, call := range map[string]string{"m.py": "f(N + 1)", "d.txt": "g(N)"} {
		snippets := []string{strings.ReplaceAll(call, "N", "0"), strings.ReplaceAll(call, "N", "1"), "1 + 1"}
		out := s.searcher.ForModule(s.old.Module, file).Try(t.Context(), snippets)
		for i, fate := range []result.Fate{result.FateAgrees, result.FateDiffers, result.FateMisses} {
			if out.Tried[i].Fate != fate || len(out.Witnesses) != 1 || out.Agreed != 1 {
				t.Errorf("%s: want %s: %+v", file, fate, out)
			}
		}
	}
}
