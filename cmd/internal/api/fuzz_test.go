package api

import (
	"errors"
	"os"
	"strings"
	"testing"

	"asbefore/internal/analysis/project/projecttest"
)

// FuzzDocument checks that an interface file is refused with a line, or else can be written and read back with no
// drift.
func FuzzDocument(f *testing.F) {
	stored, err := os.ReadFile("testdata/format1.md.txt")
	if err != nil {
		f.Fatal(err)
	}
	const head = `<!-- asbefore api {"format":1,"paths":["."]} -->` + "\n## Module `m`\n"
	f.Add(string(stored))
	f.Add("\ufeff" + strings.ReplaceAll(string(stored), "\n", "\r\n"))
	f.Add(head + "A note.\n- Imports: `a`,\n  `b`\n```python asbefore\ndef f(a=1): 'Doc.'\nclass C:\n x: int\n" +
		"```\n" + endMarker + "\nBelow.")
	f.Add(head + "~~~python asbefore\nfrom a import b as c\n@d\ndef f(): raise E\n~~~")
	f.Add(head + "<<<<<<< HEAD\n```")
	py := projecttest.Python(f)
	f.Fuzz(func(t *testing.T, text string) {
		d, err := parseDocument(py, text)
		if err != nil {
			if !errors.Is(err, errNoMarker) && !strings.Contains(err.Error(), "line ") {
				t.Errorf("the error names no line: %v", err)
			}
			return
		}
		if got := drift(parsed(t, d.text()).modules(), d.modules()); got != "" {
			t.Errorf("it reads back with the drift %s:\n%s", got, d.text())
		}
	})
}
