package reflection_test

import (
	"strings"
	"testing"

	"asbefore/internal/analysis/project/projecttest"
	"asbefore/internal/analysis/reflection"
)

func TestFeatures(t *testing.T) {
	for _, c := range []struct {
		feature    reflection.Feature
		has, lacks string
	}{
		{reflection.UsesLibraries, "def f():\n import numpy", "x = 1  # faster: import numpy"},
		{reflection.UsesLibraries, "exec('x = 1; import numpy;')", "import json, n\n-- n.py --"},
		{reflection.ProbesAttributes, "import csv", "import math"},
		{reflection.LooksUpNames, "getattr(a, b)", "getattr(a, 'b')"},
		{reflection.ReadsDocstrings, "print(f.__doc__)", "print(__doc__)"},
		{reflection.ReadsAnnotations, "from inspect import *\nsignature(f)", "signature(f)  # not that of inspect"},
		{reflection.ReadsFrameNames, "import inspect\ndef f(): inspect.stack()", "import inspect\nprint(stack)"},
		{reflection.ListsNames, "dir(a)", "def f(dir): return dir"},
	} {
		for text, want := range map[string]bool{c.has: true, c.lacks: false} {
			if got := reflection.Has(projecttest.Load(t, text), c.feature); got != want {
				t.Errorf("feature %d is %t in:\n%s", c.feature, got, text)
			}
		}
	}
}

func TestALibraryIsFoundHoweverItsImportIsSpelt(t *testing.T) {
	spellings := []string{
		"\ufeffimport numpy", "import json, \\\n numpy", "from numpy \\\r\n import array", "x = 1\rimport numpy\r",
		"\fimport numpy", "from numpy . linalg import norm",
	}
	if projecttest.Python(t).Version[1] >= 15 {
		spellings = append(spellings, "lazy import numpy", "lazy from numpy import array")
	}
	for _, text := range spellings {
		for library, want := range map[string]bool{"numpy": true, "math": false} {
			text := strings.ReplaceAll(text, "numpy", library)
			if got := reflection.Has(projecttest.Load(t, text), reflection.UsesLibraries); got != want {
				t.Errorf("got %t for %q", got, text)
			}
		}
	}
}

const plugin = "\n-- shop/__init__.py --\n-- shop/plugins/__init__.py --\n-- shop/plugins/cart.py --\n"

func TestAStringNamesAModule(t *testing.T) {
	for text, want := range map[string]bool{
		`load("shop.plugins.cart")`:         true,
		`load("shop.plugins.cart:main")`:    true,
		`run(f"{root}/cart.py")`:            true,
		`exec("load('shop.plugins.cart')")`: true,
		`x = 1  # see "shop.plugins.cart"`:  false,
		`print("shop.plugins.carts")`:       false,
	} {
		m := projecttest.Load(t, text+plugin).Module("shop/plugins/cart.py")
		if got := reflection.StringNamesModule(m); got != want {
			t.Errorf("got %t for %s", got, text)
		}
	}
}

func TestComputedModuleNames(t *testing.T) {
	for call, want := range map[string]bool{
		`import_module("shop.plugins." + name)`:     true,
		`import_module(f"shop.plugins.{name}")`:     true,
		`import_module(f"{__name__}.{name}")`:       true,
		`import_module(f".{name}", root)`:           true,
		`import_module(root + "." + name)`:          true,
		`import_module(name, package=__name__)`:     true,
		`import_module(name, __package__)`:          true,
		`import_module(os.listdir(folder)[0])`:      true,
		`import_module(name)  # not in __package__`: false,
		`import_module("other." + name)`:            false,
	} {
		p := projecttest.Load(t, plugin+"-- shop/plugins/loader.py --\n"+call)
		if got := reflection.MayComputeNameOf(p.Module("shop/plugins/cart.py")); got != want {
			t.Errorf("got %t for %s", got, call)
		}
	}
}
