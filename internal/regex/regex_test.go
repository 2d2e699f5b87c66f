package regex_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"asbefore/internal/python"
	"asbefore/internal/python/pyval"
	"asbefore/internal/regex"
)

var (
	interpreter = flag.String("python", "", "the interpreter to test with, if not the default")
	pairs       = flag.Int("pairs", 150, "how many random pairs of patterns to compare")
)

func start(t *testing.T) *python.Interpreter {
	t.Helper()
	py, err := python.Start(t.Context(), *interpreter)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(py.Close)
	return py
}

func use(t *testing.T, py *python.Interpreter, source string, method regex.Method, group int) regex.Use {
	t.Helper()
	pattern, err := py.Eval("re.compile(a0)", pyval.Str(source))
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return regex.Use{Pattern: pattern, Method: method, Group: group}
}

// agree has CPython apply two uses to the texts of an expression, in which a6 is one more operand.
func agree(t *testing.T, py *python.Interpreter, a, b regex.Use, texts string, operand pyval.Value) bool {
	t.Helper()
	const outcome = `(lambda p, how, group: (lambda s: [m.span(group) for m in p.finditer(s)] if how == "scan"
		else (m := getattr(p, how)(s)) and (group < 0 or m.span(group))))`
	var args []pyval.Value
	for _, u := range []regex.Use{a, b} {
		args = append(args, u.Pattern, pyval.Str(string(u.Method)), pyval.Int(int64(u.Group)))
	}
	same, err := py.Eval(fmt.Sprintf("[*map(%[1]s(a0, a1, a2), %[2]s)] == [*map(%[1]s(a3, a4, a5), %[2]s)]",
		outcome, texts), append(args, operand)...)
	if err != nil {
		t.Fatal(err)
	}
	return same.Int.Sign() != 0
}

func TestPatternsAreComparedAsReRunsThem(t *testing.T) {
	const match, search, full, scan, none = regex.Match, regex.Search, regex.FullMatch, regex.Scan, regex.NoGroup
	py := start(t)
	for _, c := range []struct {
		a, b       string
		howA, howB regex.Method
		group      int
		want       string
	}{
		{`[0-9][0-9]*`, `[0-9]+`, match, match, 0, "same"},
		{`(?x) (?P<n> [.-] )  # sign`, `([-\.])`, search, search, 1, "same"},
		{`^\s*(\w+)\s*$`, `\s*(\w+)\s*`, search, full, 1, "same"},
		{`(?a)\d`, `[0-9]`, scan, scan, 0, "same"},
		{`\d`, `[0-9]`, match, match, none, "differs"},
		{`(?i)k`, `[kK]`, match, match, none, "differs"}, // the sign for kelvin
		{`a$`, `a`, match, full, none, "differs"},
		{`a\Z`, `a`, match, full, 0, "same"},
		{`(?m)^a`, `^a`, search, search, none, "differs"},
		{`a|ab`, `ab|a`, match, match, none, "same"},
		{`a|ab`, `ab|a`, match, match, 0, "differs"},
		{`a|ab`, `ab|a`, full, full, 0, "same"},
		{`(a*)a*`, `(a*?)a*`, full, full, 0, "same"},
		{`(a*)a*`, `(a*?)a*`, full, full, 1, "differs"},
		{`(a?)`, `(a)?`, match, match, 1, "differs"},
		{`\ba`, `a`, match, match, 0, "same"},
		{`\ba`, `a`, scan, scan, 0, "differs"},
		{`a{2,40}`, `a{2,41}`, full, full, none, "differs"},
		{`a*`, `a*`, scan, scan, 0, "unknown"},
		{`(a*)*`, `(a*)*`, match, match, 0, "unknown"},
		{`(a)\1`, `(a)a`, match, match, 0, "unknown"},
		{`a(?=b)`, `a`, match, match, 0, "unknown"},
		{`a*+a`, `a*a`, match, match, 0, "unknown"},
		{`(?i:a)`, `a`, match, match, 0, "unknown"},
		{`(?:a{999}){999}`, `a`, match, match, 0, "unknown"},
		{`[ab]*a[ab]{20}`, `[ab]*a[ab]{20}`, full, full, 0, "unknown"},
	} {
		a, b := use(t, py, c.a, c.howA, c.group), use(t, py, c.b, c.howB, c.group)
		found, got := regex.Compare(py, a, b), "unknown"
		if found.Same {
			got = "same"
		} else if found.Text != nil && !agree(t, py, a, b, "[a6]", *found.Text) {
			got = "differs"
		}
		if got != c.want {
			t.Errorf("%v: got %s, %v", c, got, found.Text)
		}
	}
}

// respelled returns a random pattern, and one that is written a little differently, with as many groups.
func respelled(r *rand.Rand, depth int) (a, b string) {
	pick := func(options ...string) (string, string) {
		first := options[r.IntN(len(options))]
		if r.IntN(6) == 0 {
			return first, options[r.IntN(len(options))]
		}
		return first, first
	}
	if depth == 0 {
		return pick("a", "a", "b", "b", "[ab]", ".", `\n`, `\s`, "[^a]", "^", "$", `\b`, `\Z`)
	}
	a, b = respelled(r, depth-1)
	switch c, d := respelled(r, r.IntN(depth)); r.IntN(7) {
	case 0:
		return "(" + a + ")", "(" + b + ")"
	case 1:
		return "(?:" + a + "|" + c + ")", "(?:" + d + "|" + b + ")"
	case 2:
		return "(" + a + "|" + c + ")", "(" + b + "|" + d + ")"
	case 3, 4:
		c, d = pick("*", "+", "?", "*?", "+?", "??", "{1,2}", "{2}")
		return "(?:" + a + ")" + c, "(?:" + b + ")" + d
	default:
		return a + c, b + d
	}
}

func TestRandomPatternsAreComparedAsReRunsThem(t *testing.T) {
	const shortTexts = `["".join(s) for n in range(6) for s in __import__("itertools").product(a6, repeat=n)]`
	py, r := start(t), rand.New(rand.NewPCG(1, 0))
	methods := []regex.Method{regex.Match, regex.Search, regex.FullMatch, regex.Scan}
	same, differing := 0, 0
	for range *pairs {
		first, second := respelled(r, 2+r.IntN(4))
		flags := []string{"", "", "(?m)", "(?s)"}[r.IntN(4)]
		a := use(t, py, flags+first, methods[r.IntN(4)], 0)
		b := use(t, py, flags+second, a.Method, 0)
		if a.Method != regex.Scan && r.IntN(4) == 0 {
			b.Method = methods[r.IntN(3)]
		}
		a.Group = r.IntN(len(regex.Names(py, a.Pattern)))
		if b.Group = a.Group; a.Group > 0 && r.IntN(4) == 0 {
			b.Group = r.IntN(a.Group + 1)
		}
		switch found := regex.Compare(py, a, b); {
		case found.Same:
			if same++; !agree(t, py, a, b, shortTexts, pyval.Str("ab \n")) {
				t.Errorf("%v and %v differ", a, b)
			}
		case found.Text != nil && a.Method != regex.Scan: // an earlier match may hide that of a scan
			if differing++; agree(t, py, a, b, "[a6]", *found.Text) {
				t.Errorf("%v and %v agree on %v", a, b, found.Text)
			}
		}
	}
	if min(same, differing) < *pairs/10 {
		t.Errorf("only %d pairs were the same, and %d differed", same, differing)
	}
}
