package imports_test

import (
	"fmt"
	"testing"

	"asbefore/internal/analysis/imports"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/project/projecttest"
)

func TestATraceHasTheEffectsInOrder(t *testing.T) {
	p := projecttest.Load(t, "import json\nprint(1)\nimport n, numpy\nprint(2)\n-- n.py --\nimport m\nK = 1\nprint(3)")
	got := ""
	for _, effect := range imports.TraceOf(p.Module("m.py")).Effects {
		got += fmt.Sprintf("%s:%d ", project.ModuleName(effect.Module), effect.Number)
	}
	if want := "m:1 n:1 numpy:0 m:2 "; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCannotFail(t *testing.T) {
	for text, want := range map[string]bool{
		"K = [1, {'a': None}]":                                 true,
		"K = {[]: 1}":                                          false,
		"class E(ValueError): pass":                            true,
		"class E(bool): pass":                                  false,
		"from n import f\n-- n.py --\ndef f(): pass":           true,
		"from n import f\n-- n.py --\nimport m\ndef f(): pass": false,
	} {
		m := projecttest.Load(t, text).Module("m.py")
		if got := imports.CannotFail(m, m.Tree.FirstOfBody()); got != want {
			t.Errorf("got %t for:\n%s", got, text)
		}
	}
}
