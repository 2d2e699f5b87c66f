package api

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"asbefore/internal/analysis/project/projecttest"
)

const shop = `-- shop/cart.py --
"""Carts."""
from dataclasses import dataclass
import shop.tax
@dataclass
class Line:
    name: str
    count: int = 1
class Cart:
    owner: str
    size: int
    def total(self, rate: float = 0.0) -> int:
        """Add up the prices."""
        raise ValueError
def empty(): pass
-- shop/tax.py --
async def rate(zone): pass
-- shop/__init__.py --
`

func edited(t *testing.T, text string, pairs ...string) string {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(text, pairs[i]) {
			t.Fatalf("no %q in\n%s", pairs[i], text)
		}
		text = strings.ReplaceAll(text, pairs[i], pairs[i+1])
	}
	return text
}

func drift(doc, code []*module) string {
	found := compare(doc, code)
	var lines []string
	for _, m := range found.MissingInDoc {
		lines = append(lines, fmt.Sprintf("+%s:%s", m.Module, m.Name))
	}
	for _, m := range found.MissingInCode {
		lines = append(lines, fmt.Sprintf("-%s:%s", m.Module, m.Name))
	}
	for _, m := range found.Changed {
		lines = append(lines, fmt.Sprintf("%s:%s %s", m.Module, m.Name, m.Aspect))
	}
	return strings.Join(lines, ", ")
}

func TestEditsToTheCode(t *testing.T) {
	text, _ := recorded(t, shop)
	for _, c := range [][3]string{
		{"rate: float", "tax: float", "shop.cart:Cart.total signature"},
		{"0.0", "0", "shop.cart:Cart.total signature"},
		{"self, rate", "self, *, rate", "shop.cart:Cart.total signature"},
		{"-> int", "-> float", "shop.cart:Cart.total signature"},
		{"    def total", "    @property\n    def total", "shop.cart:Cart.total signature"},
		{"async def", "def", "shop.tax:rate signature"},
		{"class Cart:", "class Cart(dict):", "shop.cart:Cart signature"},
		{"def empty(): pass", "class empty: pass", "shop.cart:empty signature"},
		{"Add up", "Sum", "shop.cart:Cart.total docstring"},
		{"Carts.", "Baskets.", "shop.cart: docstring"},
		{"ValueError", "KeyError", "shop.cart:Cart.total raises"},
		{"import shop.tax", "", "shop.cart: imports, shop.tax: importers"},
		{"def empty", "def blank", "+shop.cart:blank, -shop.cart:empty"},
		{"-- shop/tax.py --", "-- shop/tax.py --\n-- shop/vat.py --", "+shop.vat:, -shop.tax:rate"},
		{"count: int = 1", "count: int = 2", "shop.cart:Line.count signature"},
		{"name: str\n    count: int = 1", "count: int = 1\n    name: str", "shop.cart:Line fields"},
		{"owner: str\n    size: int", "size: int = 3\n    owner: str", ""},
		{"def empty(): pass", "def empty(): return 1\ndef _helper(): pass\nLIMIT = 3", ""},
		{"prices.", "prices.\n\n        Slowly.", ""},
	} {
		_, code := recorded(t, edited(t, shop, c[0], c[1]))
		if got := drift(parsed(t, text).modules(), code); got != c[2] {
			t.Errorf("%q to %q: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestTheFilesLayoutIsNotDrift(t *testing.T) {
	text, code := recorded(t, shop)
	for _, edit := range [][]string{
		{"\n", "\r\n", "<!-- asbefore api {", "\ufeff<!-- asbefore api {"},
		{"\n", "  \n\n"},
		{"\n", "\r"},
		{"    ", "\t"},
		{"```", "~~~~"},
		{"- Imports: `dataclasses`, `shop.tax`", "* Imports:\n  `shop.tax`,\n  `dataclasses`"},
		{"(self, rate: float = 0.0)", "(\n self,  # why\n rate:float=(0.),\n)", `"""`, "'"},
		{"def empty(): ...\n", "", "class Cart:", "def empty():\n  pass\nclass Cart():",
			"owner: str\n    size: int", "size: int\n    owner: str"},
		{"<!-- asbefore api end -->\n", ""},
	} {
		if got := drift(parsed(t, edited(t, text, edit...)).modules(), code); got != "" {
			t.Errorf("%q: got %s", edit, got)
		}
	}
}

func TestNotesAreKept(t *testing.T) {
	annotate := func(text string) string {
		return edited(t, text,
			"<!-- asbefore api {", "---\ntitle: Shop\n---\n\n<!-- asbefore api {",
			"# Public interface", "# Our own title \xe9",
			"`shop.cart`\n\n- Imports", "`shop.cart`\n\nAbove.\n\n- Imports: slowly, see `docs`\n\n- Imports",
			"## Module `shop.tax`", "Below.\n\n\n````\n## Module `x`\n```python asbefore\n````\n\n## Module `shop.tax`",
			"api end -->\n", "api end -->\n\n## Module `ours`\n",
			"\n", "\r\n")
	}
	old, _ := recorded(t, shop)
	new, code := recorded(t, edited(t, shop, "def empty()", "def empty(size)"))
	d := parsed(t, "\ufeff"+annotate(old))
	if d.record(code); d.text() != "\ufeff"+annotate(new) {
		t.Errorf("got\n%s\nwant\n%s", d.text(), annotate(new))
	}
}

func TestNotesOutliveTheirModule(t *testing.T) {
	text, code := recorded(t, shop)
	d := parsed(t, edited(t, text, "## Module `shop.tax`\n", "## Module `shop.tax`\nAsk Ann.\n"))
	d.record(code[:2])
	if want := endMarker + "\n\n## Notes on `shop.tax`\n\nAsk Ann.\n"; !strings.HasSuffix(d.text(), want) {
		t.Errorf("got\n%s", d.text())
	}
}

func TestTextInsideAStubIsNoticed(t *testing.T) {
	text, _ := recorded(t, shop)
	for _, added := range []string{
		"def empty(a='#'): ...  # MINE", "def empty(): return MINE", "MINE = 1",
		"def empty():\n  '''MINE\n  too'''", "def empty(): raise E('MINE')",
	} {
		text := edited(t, text, "def empty(): ...", added)
		above, _, _ := strings.Cut(text, "MINE")
		if got, want := parsed(t, text).userLine, 1+strings.Count(above, "\n"); got != want {
			t.Errorf("%q: got line %d, want %d", added, got, want)
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	text, _ := recorded(t, shop)
	for _, c := range [][3]string{
		{`"format":1`, `"format":2`, "line 1: format 2 is newer"},
		{`"paths":["."]`, `"paths":[`, "line 1: the marker is damaged"},
		{"<!-- asbefore api {", "```\n<!-- asbefore api {", "no asbefore marker"},
		{"def empty():", "def empty(:", "line 31: "},
		{"def empty(): ...", "class Cart: ...", "line 31: Cart is listed twice"},
		{"def empty(): ...", "<<<<<<< HEAD", "line 31: a merge conflict"},
		{"Module `shop.tax`", "Module `shop.cart`", "line 34: module shop.cart is listed twice"},
		{"## Module `shop.tax`", "## Tax", "line 38: a stub has no heading"},
		{"zone): ...\n```", "zone): ...", "line 38: a code block is never closed"},
	} {
		_, err := parseDocument(projecttest.Python(t), edited(t, text, c[0], c[1]))
		if err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q: got %v, want %s", c[1], err, c[2])
		}
	}
}

// The file in testdata is what users have stored. It is never written again: a new format gets a new file.
func TestFormat1KeepsOpening(t *testing.T) {
	stored, err := os.ReadFile("testdata/format1.md.txt")
	if err != nil {
		t.Fatal(err)
	}
	_, code := recorded(t, shop)
	if d := parsed(t, string(stored)); drift(d.modules(), code) != "" || fmt.Sprint(d.Paths) != "[shop]" {
		t.Errorf("got paths %v, and drift %q", d.Paths, drift(d.modules(), code))
	}
}
