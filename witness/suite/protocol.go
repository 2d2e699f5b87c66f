package suite

import "asbefore/witness/snippet"

// This file has what goes to and from the Python package witness/worker/script/suite.

type startRequest struct {
	Arguments      []string               `json:"arguments"`
	Settings       string                 `json:"settings"`
	SettingsFolder string                 `json:"settingsFolder"`
	HasConftest    bool                   `json:"hasConftest"`
	Supply         []string               `json:"supply"` // packages to import first, with any stand-ins that they need
	Probes         map[string]*fileProbes `json:"probes"`
	Opened         map[string]int         `json:"opened"`
}

// reply has the fields of the replies to all requests.
type reply struct {
	Problem, Crash string
	Lacking        bool  // the problem is a failed import
	OnImport       []int // the probes that ran outside any test

	Runner  string
	Folders []string
	Tests   []string
	Answers []*answer
	Forms   []string
	Samples []string

	Text    string
	Code    string // the test's own def
	Plain   bool   // the test needs no runner
	Prelude string // what it needs of its module
}

// item is one run of a test.
type item struct {
	Test string `json:"test"`
	// Source is a def to run in place of the test's own or, with a Module, a snippet to run in that.
	Source  string  `json:"source"`
	Module  string  `json:"module"`
	Mode    string  `json:"mode"`
	Trace   string  `json:"trace"`
	Seconds float64 `json:"seconds"`
	Seed    int     `json:"seed"`  // of the module random
	Alone   bool    `json:"alone"` // in a fork of its own
}

// The modes of a variant, and the kinds of trace. See observing.py and calls.py.
const (
	observing    = "observe"
	pinning      = "pin"
	tracingCalls = "calls"
	tracingHints = "hints"
)

type status string

const (
	passed status = "passed"
	failed status = "failed"
	hung   status = "hung"
	ended  status = "ended" // its process did
)

// answer is what one version did with an item.
type answer struct {
	Status  status
	Error   string // the class of what a failed test raised
	Seconds float64
	Unfair  bool // it used a stand-in, or looked for a file that the copy lacks

	Ran  []int   // probes
	Arcs []int64 // from one probe to the next
	Path int64   // a digest of the unchanged probes, in order

	Observations []observation
	Outcome      outcome // when pinning
	Domain       int     // when tracing: 0 if all arguments fit their annotations, 1 if nearly, and otherwise 2

	Calls    []call
	Messages []string // of the errors that Python itself raised in those calls
	Pairs    [][2]*snippet.Node
	Carved   []struct {
		Entry   int
		Snippet string
		Types   map[string]string
	}
}

// An arc has two ends of arcBits each. See probes.py.
const (
	arcBits = 24
	operand = 1 << 20
)

// statementAt returns the probe of the statement at an arc's lower end.
func statementAt(arc int64) int {
	end := int(arc & (1<<arcBits - 1))
	if end >= operand {
		return end%operand + 1
	}
	return end
}

type pair [sides]*answer

// ran reports whether both versions got to the end of a variant, in a way that counts.
func (p pair) ran() bool {
	finished := func(a *answer) bool { return (a.Status == passed || a.Status == failed) && !a.Unfair }
	return finished(p[oldSide]) && finished(p[newSide])
}

func (p pair) probes() []int {
	return append(p[oldSide].Ran[:len(p[oldSide].Ran):len(p[oldSide].Ran)], p[newSide].Ran...)
}

// The kinds of observation.
const (
	ofValue     = "value"     // of an expression; Place is its position
	ofStatement = "statement" // at the top of the def
	ofVariable  = "variable"  // at the end; Place is its name
)

type observation struct {
	Kind, Place string
	Visit       int
	Changed     []int             // the changed probes that ran since the one before
	Facts       map[string]string // see facts.py
	Outcome     outcome           // of a statement that raised
}

// outcome is an exception or a value.
type outcome struct {
	Raises, Module string
	Line           int
	Incidental     bool // the interpreter raised it, as it does for an argument of the wrong type
	Inside         bool // it arose below the test's own frame

	Shown, Type string
	Literal     bool // Shown is source that gives the value again
}

// digest stands for a value: its public part under "", and each private part under its path.
type digest map[string]int64

// differs leaves aside the private parts that only one version has.
func (d digest) differs(other digest) bool {
	for path, own := range d {
		if theirs, inBoth := other[path]; inBoth && own != theirs {
			return true
		}
	}
	return false
}

// call is one call of a probed function. Start and End are moments.
type call struct {
	Entry                int
	Takes, Gives, Leaves digest
	Start, End           int
	Raises               string
	Path                 []int
	Modules              []string                  // whose code ran during it
	States               map[int]map[string]digest // its variables, at those places in Path that follow a change
}
