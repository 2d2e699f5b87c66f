package edits_test

import (
	"path"
	"strings"
	"testing"
)

// FuzzSelector checks that a selector gives an error, or only callables of the place and the name that it gives.
func FuzzSelector(f *testing.F) {
	c, _, _ := compare(f, "def f(): return «1→2»\n-- src/shop.py --\nclass Cart:\n def total(self): return «1→2»\n def size(self): pass\n-- src/bad.py --\n«→(»")
	for _, seed := range []string{"", ".", "m.py::f", "./src/", "src/shop.py::Cart", "src//shop.py::Cart.total", "m.py::<module>", "::", "m.py::f::g", "../m.py", "src/bad.py::f", "m.py::\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, selector string) {
		selection, err := c.Select([]string{selector})
		place, name, named := strings.Cut(selector, "::")
		if place = path.Clean(place); err == nil && len(selection.Pairs)+len(selection.Broken) == 0 {
			t.Error("it selects nothing, without an error")
		}
		for _, pair := range selection.Pairs {
			within := place == "." || strings.HasPrefix(pair.New.Module.Path+"/", place+"/")
			if !within || named && !strings.HasPrefix(pair.New.Name+".", name+".") {
				t.Errorf("it selects %s", pair.New)
			}
		}
	})
}
