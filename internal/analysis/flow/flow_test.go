package flow_test

import (
	"testing"

	"asbefore/internal/analysis/flow"
	"asbefore/internal/analysis/project/projecttest"
)

func TestAVariableIsLiveIfItIsReadBeforeItIsBoundAgain(t *testing.T) {
	const branch = "if c: x = 1\n "
	for _, c := range []struct {
		body  string
		where flow.Where // of the first statement
		live  bool
	}{
		{branch + "return x", flow.After, true},
		{branch + "x = 2\n return x", flow.After, false},
		{branch + "x += 2", flow.After, true},
		{branch + "return [x for _ in c]", flow.After, true},
		{branch + "return [x for x in c]", flow.After, false},
		{branch + "for x in c: print(x)", flow.After, false},
		{"for i in c:\n  if i: print(x)\n  x = i", flow.LoopHead, true},
		{"for i in c:\n  x = i\n  print(x)", flow.LoopHead, false},
		{"while True:\n  x = c()\n  if x: break\n return x", flow.LoopHead, false},
		{"try: x = c(); c()\n except E: pass\n return x", flow.Handlers, true},
		{"try: x = c(); c()\n except E: x = 0\n return x", flow.Handlers, false},
	} {
		def := projecttest.Load(t, "def f(c):\n "+c.body).Module("m.py").Callable("f").Node
		if got := flow.LivenessOf(def).IsLive("x", flow.Point{Stmt: def.FirstOfBody(), Where: c.where}); got != c.live {
			t.Errorf("x is live: %t, in:\n %s", got, c.body)
		}
	}
}
