package relational_test

import (
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"asbefore/relational/prover/backend"
)

var allItems = flag.Bool("all-items", false, "also run the slow contracts about collections, and more inputs")

// items.txtar has the form of contracts.txtar.
func TestContractsAboutItemsAreProvedAndTheirBugsAreNot(t *testing.T) {
	wantProved(t, contractsIn(t, "items.txtar"), backend.SMT)
}

// pinned has CPython write contracts that deny what an expression gives on seeded arguments, which their preconditions
// spell out item by item.
const pinned = `
import random, re
def described(name, v):
    if type(v) in (int, bool):
        return [f"{name} == {v}"]
    facts = [f"len({name}) == {len(v)}"]
    if type(v) is not tuple:
        facts += [f"({k} in {name}) == {k in v}" for k in range(-1, 3)]
    for k in range(len(v)) if type(v) in (list, tuple) else v if type(v) is dict else ():
        facts += described(f"{name}[{k}]", v[k])
    return facts
def contracts(expressions):
    r = random.Random(1)
    some = lambda: [r.randrange(-1, 3) for _ in range(r.randrange(4))]
    for code in expressions:
        given = dict(xs=some(), ys=some(), s=set(some()), t=set(some()), d=dict(zip(some(), some())))
        used = [name for name in given if name in re.findall("[a-z]+", code)]
        needs = " and ".join(fact for name in used for fact in described(name, given[name]))
        body = [f"result = {code}"] if "result" not in code else code.split("; ")
        exec("\n".join(body), given)
        yield (f"#@ requires {needs}\n#@ ensures not ({' and '.join(described('result', given['result']))})\n"
            "def f(xs: list[int], ys: list[int], s: set[int], t: set[int], d: dict[int, int]):\n "
            + "\n ".join(body) + "\n return result")
`

// Lowering states facts of these that no prover checks. One that is wrong would prove that CPython's result is not it.
var describedExpressions = []string{
	"[x for x in xs if x >= 0]", "{x % 2: x for x in xs}", "s.add(1); s.discard(2); result = s",
	"([x for x in xs if x > 0], [y for y in ys if y > 0], [x for x in xs if x < 1])",
	"[y for x in xs for y in range(x)]", "(sorted(xs), sorted(ys))", "sorted(set(xs))",
	"(sum(xs), sum(xs[1:]), sum(x * 2 for x in xs), xs.count(1))", "(set(xs), set(ys))",
	"(s | t, s & t, s - t, s <= t, s.isdisjoint(t))", "(sum(d.values()), sum(s))",
	"d.pop(1, 0); d[0] = 2; result = (d, sum(d.values()))", "s.update(xs); result = all(x > 0 for x in s)",
	"xs.append(2); xs.pop(0); result = sum(xs)",
}

func TestWhatIsStatedOfCollectionsAllowsWhatCPythonGives(t *testing.T) {
	expressions := slices.Repeat(describedExpressions[:3], 4)
	if *allItems {
		expressions = slices.Repeat(describedExpressions, 5)
	}
	call := fmt.Sprintf("';;'.join(contracts('%s'.split(';;')))", strings.Join(expressions, ";;"))
	said := evaluate(t, version(t, pinned, oldVersion), call)
	all, err := strconv.Unquote(`"` + strings.Trim(said, "'\n") + `"`)
	if err != nil || strings.Count(all, ";;")+1 != len(expressions) {
		t.Fatalf("%v: %s", err, said)
	}
	for text := range strings.SplitSeq(all, ";;") {
		made := mustClaim(t, text, oldVersion)
		if r := made.result(); made.hasProducts() || !strings.Contains(r.Reason, "may not hold on return") {
			t.Errorf("%s, for:\n%s", r.Reason, text)
		}
	}
}
