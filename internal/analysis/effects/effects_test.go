package effects_test

import (
	"testing"

	"asbefore/internal/analysis/effects"
	"asbefore/internal/analysis/project/projecttest"
)

func TestAMessageIsReadOnlyIfAHandlerMayLookAtIt(t *testing.T) {
	const head = "def f(): raise ValueError('no')\ndef g():\n try: f()\n except ValueError as e: "
	for handler, want := range map[string]bool{
		"return None": false, "raise KeyError(f'{e}')": false, "return str(e)": true, "return e.args": true,
	} {
		if got := effects.MessagesRead(projecttest.Load(t, head+handler).Module("m.py").Callable("f")); got != want {
			t.Errorf("with the handler %q, got %t", handler, got)
		}
	}
}

func TestOnlyCodeThatCanSeeItsVariablesAccessesItsFrame(t *testing.T) {
	for code, want := range map[string]bool{"vars()": true, "vars(x)": false, "eval(x)": true, "eval(x, {})": false} {
		m := projecttest.Load(t, "def f(x): return "+code).Module("m.py")
		if got := effects.FrameAccess(m, m.Callable("f").Node) != nil; got != want {
			t.Errorf("%s gives %t", code, got)
		}
	}
}
