package edits_test

import (
	"path"
	"strings"
	"testing"

	"asbefore/history/edits"
)

// FuzzSelector checks that a selector names only callables of the place and the name that it gives.
func FuzzSelector(f *testing.F) {
	c, _, _ := compare(f, "def f(): return «1→2»\n"+
		"-- src/shop.py --\nclass Cart:\n def total(self): return «1→2»\n def size(self): pass\n-- src/bad.py --\n«→(»")
	for _, seed := range []string{"", ".", "m.py::f", "./src/", "src/shop.py::Cart", "src//shop.py::Cart.total",
		"m.py::<module>", "::", "m.py::f::g", "../m.py", "src/bad.py::f", "m.py::\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, selector string) {
		pairs, _, _ := c.Named(edits.Selectors{selector})
		place, name, _ := strings.Cut(selector, "::")
		for _, pair := range pairs {
			if pair.New.Module.Path != path.Clean(place) || !strings.HasPrefix(pair.New.Name+".", name+".") {
				t.Errorf("it selects %s", pair.New)
			}
		}
	})
}
