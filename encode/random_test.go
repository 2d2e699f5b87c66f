package encode_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"asbefore/internal/result"
)

var (
	programs = flag.Int("programs", 80, "how many random programs to compare with CPython")
	seed     = flag.Uint64("seed", 1, "the seed of the first random program")
)

// grammar gives the forms of each symbol, the leaves first. "$x" is a symbol; within a block, "\n" starts a line.
var grammar = map[string]struct {
	leaves int
	forms  string
}{
	"int": {8, `a ¦ b ¦ i ¦ 0 ¦ 1 ¦ 2 ¦ -3 ¦ 255 ¦ ($int + $int) ¦ ($int - $int) ¦ ($int * $int % 1000)
		¦ ($int // $int) ¦ ($int % $int)
		¦ ($int & $int) ¦ ($int | $int) ¦ ($int ^ $int) ¦ ($int << $small) ¦ ($int >> $small) ¦ ~$int ¦ -$int
		¦ abs($int) ¦ ($int + $bool)
		¦ len($list) ¦ len($str) ¦ len($dict) ¦ len($set) ¦ $list[$int] ¦ $list[-1] ¦ $list.pop()
		¦ $list.pop($small) ¦ $dict[$str] ¦ $dict.get($str, $int)
		¦ $dict.pop($str, $int) ¦ $dict.setdefault($str, $int) ¦ $str.find($str) ¦ $list.count($int)
		¦ sum($each) ¦ max($int, $int)
		¦ min($each, default=$int) ¦ ($int if $bool else $int) ¦ ($maybe or $int) ¦ ($int and $int)
		¦ $pair[0] ¦ twice($int) ¦ push($list, $int)
		¦ next((i for i in $each if $bool), $int) ¦ (lambda a, b=2: $int)($int) ¦ int($bool) ¦ box.size
		¦ box.grow($int) ¦ TOTAL ¦ divmod($int, 3)[1]`},
	"small": {3, `0 ¦ 1 ¦ 2 ¦ ($int % 4) ¦ ($int % 5 - 2)`},
	"bool": {3, `flag ¦ True ¦ False ¦ ($int < $int) ¦ ($int == $int) ¦ ($int <= $int < $int)
		¦ ($str == $str) ¦ ($str < $str) ¦ ($list == $list)
		¦ ($list is $list) ¦ ($int in $list) ¦ ($str in $str) ¦ ($str not in $dict) ¦ ($int in $set)
		¦ ($int in ($int, $bool)) ¦ (not $any) ¦ ($bool and $bool)
		¦ ($bool or $bool) ¦ ($maybe is None) ¦ $str.startswith($str) ¦ $str.isdigit()
		¦ any($bool for i in $each) ¦ all($each) ¦ ($bool ^ $bool)
		¦ isinstance($any, (int, list)) ¦ ($any == $any) ¦ ($pair < $pair) ¦ ($set <= $set)`},
	"str": {5, `s ¦ t ¦ "" ¦ "a" ¦ "a b" ¦ ($str + $str)[:9] ¦ ($str * $small) ¦ $str[$slice] ¦ $str[$int]
		¦ str($int) ¦ $str.upper() ¦ $str.strip()
		¦ ("%s=%d" % ($str, $int)) ¦ ("%r|%3s" % ($shown, $shown)) ¦ "{}:{!r}".format($shown, $shown)
		¦ f"{a:03}{s:>3}{xs}" ¦ f"{m}{flag}{t!r}"
		¦ ",".join(str(i) for i in $each) ¦ $str.join($dict) ¦ $str.partition(" ")[2] ¦ $str.split(",")[0]
		¦ $str.zfill(3) ¦ ($str or $str) ¦ $pair[1]`},
	"slice": {2, `: ¦ ::-1 ¦ $int: ¦ :$int ¦ $int:$maybe ¦ $maybe::$small`},
	"list": {5, `xs ¦ ys ¦ zs ¦ zs ¦ [] ¦ [$int, $int] ¦ $list[$slice] ¦ ($list + $list)[:6] ¦ list($each)
		¦ sorted($each) ¦ [$int for i in $each if $bool]
		¦ [i + j for i in $each for j in $list[:2]] ¦ [*$each, $int] ¦ rows[$small] ¦ box.items
		¦ ($list if $bool else $list) ¦ ($list or $list) ¦ same($list)`},
	"dict": {3, `d ¦ e ¦ {} ¦ {$str: $int, $str: $int} ¦ {str(i): $int for i in $each} ¦ {**$dict, "a": $int}
		¦ dict($dict) ¦ ($dict or $dict)
		¦ Counter($str) ¦ defaultdict(int) ¦ dict(zip($str, $each))`},
	"set": {2, `seen ¦ set() ¦ {$int, $int} ¦ set($list) ¦ ($set & $set) ¦ ($set - $set) ¦ ($set | $set)
		¦ {i % 3 for i in $each}`},
	"each": {3, `xs[:3] ¦ range(2) ¦ (a, b) ¦ $list[:3] ¦ range($small, 3) ¦ reversed($list[:3])
		¦ map(twice, $each) ¦ ($int for i in $each)
		¦ filter(None, $each) ¦ list($dict.values())[:3] ¦ evens($each) ¦ [$int, $int] ¦ sorted($set)[:3] ¦ it ¦ it
		¦ iter($list[:3]) ¦ islice($list, $small) ¦ takewhile(lambda i: $bool, $each) ¦ accumulate($each)
		¦ map(max, $each, $list) ¦ chain($each, $each)
		¦ (i - j for i, j in pairwise($list[:3])) ¦ (j for i, j in zip($each, $each, strict=$bool))
		¦ islice($dict.values(), 3)`},
	"maybe": {2, `m ¦ None ¦ $int ¦ $dict.get($str) ¦ ($int if $bool else None)`},
	"pair":  {1, `(a, s) ¦ ($int, $str)`},
	"shown": {2, `a ¦ s ¦ $int ¦ $str ¦ $list ¦ $maybe ¦ $bool ¦ $pair`},
	"any": {4, `u ¦ v ¦ u ¦ thing ¦ $shown ¦ $shown ¦ $shown ¦ $dict ¦ thing($any) ¦ ($any, $any) ¦ [$any]
		¦ ($any or $any) ¦ ($any if $bool else $any)`},
	"error": {6, `ValueError ¦ LookupError ¦ Exception ¦ ZeroDivisionError ¦ KeyError ¦ NameError`},
	"leave": {4, `return $any ¦ raise $error ¦ raise $error($int) ¦ assert $bool`},
	"line": {50, `a = $int ¦ b += $int ¦ a, b = $int, $int ¦ a = (b := $any) and 0; b = $int ¦ s = $str
		¦ t += $str[:2] ¦ flag = $bool ¦ m = $maybe ¦ u = $any ¦ v = $any
		¦ u = v = $any ¦ del v ¦ xs = $list ¦ zs = $list ¦ ys, zs = zs, ys ¦ zs += $each ¦ $list.append($int)
		¦ $list.extend($each) ¦ $list[$small] = $int
		¦ $list[$small] += $int ¦ $list[$int:$maybe] = $list[:2] ¦ del $list[$small]
		¦ $list.insert($small, $int) ¦ $list.reverse() ¦ $list.sort()
		¦ $list.append($maybe) ¦ a, *zs = $list ¦ rows.append($list) ¦ e = $dict ¦ $dict[$str] = $int
		¦ del $dict[$str] ¦ $dict.update($dict) ¦ seen.add($int)
		¦ seen.discard($int) ¦ box.size = $int ¦ box.items = $list ¦ TOTAL += $int ¦ print($shown)
		¦ thing($list) ¦ u = local($int)
		¦ it = iter($each) ¦ a = next(it, $int) ¦ a, b = $each ¦ $dict[$str] += $int ¦ e |= $dict
		¦ e.update((str(i), $int) for i in $each)
		¦ if $bool: $leave ¦ if $bool: $jump ¦ if $any: $jump ¦ $pause
		¦ if $bool:$block ¦ if $bool:$block\nelse:$block ¦ if m is not None:\n    a = m\nelif $any:$block
		¦ for i in $each:$loop ¦ for i in $each:$loop\nelse:$block
		¦ for i, t in enumerate($str[:3], $small):$loop ¦ for i, b in zip($each, $list):$loop
		¦ for i in $list:\n    if (fuel := fuel - 1) < 0: break$loop
		¦ for t, i in $dict.items():\n    if (fuel := fuel - 1) < 0: break$loop
		¦ while $bool and (fuel := fuel - 1) > 0:$loop ¦ try:$block\nexcept $error:$block ¦ try:$block\nfinally:$block
		¦ try:$block\nexcept ($error, $error) as problem:\n    u = type(problem)$block\nelse:$block\nfinally:$block
		¦ try:$block\nexcept $error:$block\n    raise ¦ with suppress($error):$block ¦ with Guard($bool):$block
 		¦ match $maybe, $str:\n    case None, "a": $line1` +
		`\n    case (0 | 1) as a, _ if $bool: $line1\n    case _: $line1`},
}

const prelude = `from collections import Counter, defaultdict
from contextlib import suppress
from itertools import accumulate, chain, islice, pairwise, takewhile
TOTAL = 0
def twice(n): return 2 * n
def same(x): return x
def push(items, n): items.append(n); return len(items)
def evens(items):
    for item in items:
        if item % 2 == 0: yield item
class Box:
    def __init__(self, size: int, items): self.size, self.items = size, [size]
    def grow(self, n): self.size += n; return self.size
class Guard:
    def __init__(self, swallows): self.swallows = swallows
    def __enter__(self): print("enter")
    def __exit__(self, kind, *_): print(kind); return self.swallows
`

const head = `(a: int, b: int, s: str, t: str, flag: bool, m: int | None, xs: list[int], ys: list[int],
        rows: list[list[int]], d: dict[str, int], box: Box, thing):
    global TOTAL
    def local(n):
        nonlocal b
        b += n
        return b
    TOTAL, i, fuel, zs, e, seen, u, it = 0, 0, 5, [1, 2], {"a": 1}, {1}, None, iter((a, 1, b))`

// writer makes one program.
type writer struct {
	*rand.Rand
	loops     int
	generates bool
}

var symbol = regexp.MustCompile(`\$[a-z]+1?`)

func (w *writer) expand(name string, depth int) string {
	switch name {
	case "block", "loop":
		return w.block(name == "loop", depth)
	case "jump":
		return []string{"pass", "break", "continue"}[min(w.loops, 1+w.IntN(2))]
	case "pause":
		return map[bool]string{true: "u = yield zs", false: "pass"}[w.generates]
	case "line1":
		return []string{"b = a", "zs.append(b)", "return u"}[w.IntN(3)]
	}
	rule := grammar[name]
	forms := strings.Split(rule.forms, "¦")
	if depth <= 0 || name != "line" && w.IntN(3) == 0 {
		forms = forms[:rule.leaves]
	} else if name == "line" && w.IntN(3) == 0 {
		forms = forms[rule.leaves:]
	}
	form := strings.ReplaceAll(strings.TrimSpace(forms[w.IntN(len(forms))]), `\n`, "\n")
	return symbol.ReplaceAllStringFunc(form, func(inner string) string {
		if name == "line" && inner != "$block" && inner != "$loop" {
			return w.expand(inner[1:], w.IntN(3))
		}
		return w.expand(inner[1:], depth-1)
	})
}

func (w *writer) block(isLoop bool, depth int) (text string) {
	if isLoop {
		w.loops++
		defer func() { w.loops-- }()
	}
	for range 1 + w.IntN(2+depth) {
		text += "\n" + w.expand("line", depth)
	}
	return strings.ReplaceAll(text, "\n", "\n    ")
}

func program(seed uint64) string {
	w := &writer{Rand: rand.New(rand.NewPCG(seed, 0)), generates: seed%8 == 0}
	body := w.block(false, 2) + "\n    if flag: v = " + w.expand("any", 1) + w.block(false, 2)
	return fmt.Sprintf("\ndef program_%d%s%s\n    return a, b, s, t, i, m, u, xs, zs, e, sorted(seen)\n",
		seed, head, body)
}

func TestRandomProgramsAgreeWithCPython(t *testing.T) {
	const inputs, perModule = 8, 30
	files := fstest.MapFS{}
	for i := range *programs {
		name := fmt.Sprintf("random_%d.py", i/perModule)
		if files[name] == nil {
			files[name] = &fstest.MapFile{Data: []byte(prelude)}
		}
		files[name].Data = append(files[name].Data, program(*seed+uint64(i))...)
	}
	tested, agreed, skipped := 0, 0, map[string]int{}
	agree(t, load(t, start(t), files), inputs, func(check result.Check) {
		if !strings.HasPrefix(check.Name, "program_") {
			return
		}
		agreed += check.Agreed
		if check.Status == result.Agrees {
			tested++
		} else {
			skipped[check.Reason]++
		}
		for why, count := range check.Skipped {
			skipped[why] += count
		}
	})
	t.Logf("%d programs agreed in %d runs; skipped: %v", tested, agreed, skipped)
	if !t.Failed() && (tested < *programs*9/10 || agreed < *programs*inputs*2) {
		t.Error("too few runs were compared")
	}
}
