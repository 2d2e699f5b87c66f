package relational_test

import (
	"fmt"
	"strings"
	"testing"

	"asbefore/internal/result"
	"asbefore/relational/prover/backend"
)

const counter = `import threading
lock = threading.Lock()
count = 0
#@ lock lock guards count :: count >= 0
`

// bump follows each case about the counter.
const bump = `
def bump() -> None:
    global count
    with lock:
        count += 1`

const pool = `import threading
class Pool:
    #@ lock self._lock guards self._used, self._names :: len(self._names) == self._used <= self._limit
    #@ requires limit >= 0
    def __init__(self, limit: int):
        self._lock = threading.Lock()
        self._limit, self._used = limit, 0
        self._names: list[str] = []
    def _has_room(self) -> bool:
        return self._used < self._limit
`

// In each case «a→b» is a where the contract holds for every schedule, and b where some schedule breaks it. A bug is in
// f, and then has an obligation, or else in a function that f relies on.
var threadCases = []struct{ name, text, unproved string }{
	{"an unguarded access", counter + `def f() -> int:
    «with lock→if True»:
        return count`, "unguarded 7"},
	{"a lost update", counter + `#@ guarantee count <= old(count) + 1 and count >= old(count)
def f() -> None:
    global count
    with lock:
        seen = count
    with lock:
        count = «count→seen» + 1`, "guarantee 10"},
	{"a test in one step and an act in the next", counter + `def f() -> None:
    global count
    with lock:
        some = count > 0
    with lock:
        if «count > 0→some»:
            count -= 1`, "lock 9"},
	{"a postcondition that other threads can undo", counter + `#@ rely count >= old(count)
#@ ensures count «>=→==» result
def f() -> int:
    with lock:
        return count`, "ensures 8"},
	{"a loop's invariant that other threads can undo", counter + `#@ rely count >= old(count)
def f(n: int) -> None:
    with lock:
        seen = count
    for _ in range(n):
        #@ invariant count «>=→==» seen
        pass`, "invariant 9"},
	{"another function breaks what this one relies on", counter + `#@ rely count >= old(count)
def other() -> None:
    global count
    with lock:
        count = «count + 1→0»
#@ ensures count >= result
def f() -> int:
    with lock:
        return count`, ""},
	{"a rely clause that two steps break", counter + `#@ rely old(count) <= count«→ <= old(count) + 1»
def f() -> int:
    with lock:
        return count`, "guarantee 7"},
	{"the first value", strings.Replace(counter, "= 0", "= «0→-1»", 1) + `def f() -> int:
    with lock:
        return count`, "lock 5"},
	{"no lock, and a flag that is only ever set", `stopped = False
#@ rely old(stopped) ==> stopped
#@ ensures stopped
def f() -> None:
    global stopped
    stopped = «True→not stopped»`, "guarantee 6"},
	{"state that no clause covers", counter + `other = 0
def f() -> None:
    global count, other
    with lock:
        «count→other» += 1`, "unguarded 9"},
	{"a lock that is taken twice", strings.Replace(counter, "Lock", "«RLock→Lock»", 1) + `def f() -> int:
    with lock:
        with lock:
            return count`, "decreases 7"},
	{"a class, and a helper that needs the lock", pool + `    def f(self, name: str) -> None:
        with self._lock:
            if «self._has_room()→True»:
                self._used += 1
                self._names.append(name)`, "lock 12"},
	{"a rely clause of an instance that no argument is", strings.Replace(pool, "    #@ requires",
		"    #@ rely old(self._used) <= self._used«→ <= old(self._used) + 1»\n    #@ requires", 1) + `POOL = Pool(3)
def f() -> bool:
    with POOL._lock:
        return POOL._has_room()`, ""},
	{"a container that leaves its lock", pool + `    def f(self) -> int:
        with self._lock:
            names = «list(self._names)→self._names»
        return len(names)`, "unguarded 13"},
	{"the lock of another instance", pool + `    def f(self, other: "Pool") -> bool:
        with «other→self»._lock:
            return other._has_room()`, "unguarded 10"},
}

func TestContractsHoldForEveryScheduleAndRacesAreReported(t *testing.T) {
	t.Parallel()
	trials := map[string]trial{}
	for _, c := range threadCases {
		if strings.Contains(c.text, "guards count") {
			c.text += bump
		}
		trials[c.name] = mustClaim(t, c.text, oldVersion)
		bug := mustClaim(t, c.text, nearMiss)
		r := bug.result()
		if bug.hasProducts() || r.Verdict != result.Inconclusive {
			t.Errorf("%s: the bug is %s", c.name, r.Verdict)
		}
		var unproved []string
		for _, o := range r.Obligations {
			unproved = append(unproved, fmt.Sprint(o.Kind, " ", o.Line))
		}
		if got := strings.Join(unproved, ", "); !strings.Contains(got, c.unproved) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.unproved)
		}
	}
	wantProved(t, trials, backend.SMT)
}
