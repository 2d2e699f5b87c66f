package edits_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"asbefore/internal/project/projecttest"
)

func TestAnUneditedFileIsParsedOnce(t *testing.T) {
	const others = 30
	var text strings.Builder
	text.WriteString("def counted(): return «1→2»\n")
	for i := range others {
		fmt.Fprintf(&text, "-- other%d.py --\ndef counted%d(): return %[1]d\n", i, i)
	}
	before := projecttest.Python(t).Parses()
	compared, _, _ := compare(t, text.String())
	if s, err := compared.Select(nil); err != nil || summary(s) != "counted" {
		t.Fatalf("selected %q, %v", summary(s), err)
	}
	if parses := projecttest.Python(t).Parses() - before; parses > others+2 {
		t.Errorf("%d parses, for %d unedited files and two versions of one", parses, others)
	}
}

// A sweep remembers where nothing differs. A cycle that is left early must not be remembered so.
func TestACycleThatLeadsToAChangeIsSelectedWhole(t *testing.T) {
	compared, _, _ := compare(t, `
def a(): return b(), edited()
def b(): return c()
def c(): return a()
def d(): return c()
def x(): return y()
def y(): return x()
def edited(): return «1→2», x()`)
	if s, err := compared.Select(nil); err != nil || summary(s) != "a b c d edited" {
		t.Errorf("selected %q, %v", summary(s), err)
	}
}

func TestPastItsDeadlineASelectionDropsNothing(t *testing.T) {
	compared, _, _ := compare(t, "def g(): return «1→2»\ndef f(): return g()\ndef h(): pass")
	if s, err := compared.SelectBy(nil, time.Now().Add(-time.Second)); err != nil || summary(s) != "<module> g f h" {
		t.Errorf("selected %q, %v", summary(s), err)
	}
}
