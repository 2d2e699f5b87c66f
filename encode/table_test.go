package encode_test

import (
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"asbefore/encode"
	"asbefore/encode/ir"
	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
)

var kinds = []string{"exact", "pure", "dynamic"}

// example is one entry of the table in docs/design.md.
type example struct{ code, kind string }

// readTable returns the table's examples, and a module with a function for each.
func readTable(t *testing.T) (examples []example, module string) {
	t.Helper()
	page, err := os.ReadFile("../docs/design.md")
	if err != nil {
		t.Fatal(err)
	}
	const code = "```python\n(import .*)def example(.*?)\\.\\.\\.\n```"
	const table = "\\| Exact \\| Pure \\| Dynamic \\|\n.*?\n(.*?)\n\n"
	parts := regexp.MustCompile("(?s)" + code + ".*?" + table).FindStringSubmatch(string(page))
	if parts == nil {
		t.Fatal("the page has no module and table")
	}
	module = parts[1]
	for row := range strings.Lines(parts[3]) {
		for column, cell := range strings.Split(row, "|")[2:5] {
			for _, span := range regexp.MustCompile("`(.*?)`").FindAllStringSubmatch(cell, -1) {
				body := span[1]
				if !regexp.MustCompile(`^(del|assert|raise|with|import|yield) | \+?= `).MatchString(body) {
					body = "return " + body
				}
				module += fmt.Sprintf("def example_%d%s%s\n", len(examples), parts[2], body)
				examples = append(examples, example{span[1], kinds[column]})
			}
		}
	}
	return examples, module
}

// computesNothing reports whether an operation only names or reads the caller's objects.
func computesNothing(op pyop.Op) bool {
	return op.Kind == pyop.KindAttribute || op.Is(pyop.Message, pyop.Table, pyop.DigitLimit, pyop.Other("a0")) ||
		reflect.DeepEqual(op, pyop.Items) || reflect.DeepEqual(op, pyop.Call.Of(2))
}

// kindOf returns the least exact kind of operation in a function.
func kindOf(f *ir.Func) string {
	kind := 0
	for _, point := range f.Cut("end").Points {
		computed := point.Terms()
		for _, t := range term.Subterms(computed[min(1, len(computed)):]...) { // the first is what it assumes
			switch {
			case t.Op == term.OpEffect && t.Field == "" && !t.Applies(pyop.Refill), t.Applies(pyop.Function("print")):
				kind = 2
			case t.Op == term.OpPure && !computesNothing(*t.Operation):
				kind = max(kind, 1)
			}
		}
	}
	return kinds[kind]
}

func TestTheManualsTableIsTrue(t *testing.T) {
	py := start(t)
	examples, module := readTable(t)
	files := fstest.MapFS{"m.py": {Data: []byte(module)}}
	p := load(t, py, files)
	if err := p.Module("m.py").Err; err != nil {
		t.Fatal(err)
	}
	encoder, c := selfEncoder(t, p)
	for i, e := range examples {
		pair := c.PairOf(p.Module("m.py").Callable(fmt.Sprint("example_", i)))
		encoding, err := encoder.Lower(pair, encode.Options{Alone: true})
		if err != nil {
			t.Errorf("%s: %v", e.code, err)
		} else if kind := kindOf(encoding.Old.Func); kind != e.kind {
			t.Errorf("%s is %s, and the table says %s", e.code, kind, e.kind)
		}
	}
	for _, name := range encode.ModelledNames(t, py) {
		if !slices.ContainsFunc(examples, func(e example) bool { return strings.Contains(e.code, name+"(") }) {
			t.Errorf("the table has no example of %s", name)
		}
	}
}
