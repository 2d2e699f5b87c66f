package suite

import (
	"testing"

	"asbefore/internal/analysis/project/projecttest"
)

func TestOnlyAStatementThatLooksIsARead(t *testing.T) {
	for statement, want := range map[string]bool{
		"x.size": true, "len(x)": true, "x.go()": false, "await x": false, "await x.go()": false, "y = x": false,
	} {
		def := projecttest.Load(t, "async def f(x): "+statement).Module("m.py").Tree.FirstOfBody()
		if got := isRead(def.FirstOfBody()); got != want {
			t.Errorf("got %t for %s", got, statement)
		}
	}
}
