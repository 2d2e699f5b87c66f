package encode_test

import (
	"testing"
	"testing/fstest"

	"asbefore/encode"
)

func TestWhatTheAnalysesForeseeCostsNoSecondPass(t *testing.T) {
	py := start(t)
	for source, want := range map[string]int{
		"def f(c: bool):\n if c: x = 1\n return x":                      1,
		"def f(xs: list[int]):\n for x in xs: y = [x]\n return y":       1,
		"def f(xs: list[int], d: dict[str, int]): xs.pop(); d['k'] = 1": 1,
		"def f(n):\n def g(): return n\n n += 1\n return g":             1,
		"def f(run): run(lambda: 1, (x for x in 'ab'))":                 1,
		// No analysis sees these two. The first changes the list only once unknown code has had it.
		"def f(xs: list[int], run): run(); xs.pop()": 2,
		"def f(xs: list[int]): ys = xs; ys.pop()":    2,
	} {
		p := load(t, py, fstest.MapFS{"m.py": {Data: []byte(source)}})
		encoder, ledger := selfEncoder(t, p)
		encoding, err := encoder.Lower(ledger.PairOf(p.Module("m.py").Callable("f")), encode.Options{Alone: true})
		if err != nil {
			t.Fatal(err)
		}
		if encoding.Old.Passes != want {
			t.Errorf("it takes %d passes, and not %d:\n%s", encoding.Old.Passes, want, source)
		}
	}
}
