package worker

import (
	"asbefore/internal/result"
	"asbefore/internal/steps"
	"asbefore/witness/snippet"
)

// Target tells a worker which callable a search is about.
type Target struct {
	Path     string `json:"path"`
	Home     string `json:"home"` // the name of the module at the path
	Qualname string `json:"qualname"`
	// Member, if set, is how snippets name the target: as the attribute of a class that may inherit it, or lack it.
	Member     string            `json:"member"`
	Edited     []int             `json:"edited"`    // the lines that an answer says whether it ran
	Accessor   string            `json:"accessor"`  // "setter", "deleter" or ""
	FirstLine  int               `json:"firstLine"` // of its decorators
	Line       int               `json:"line"`
	Types      map[string]string `json:"types"` // assumed annotations, by parameter
	Conditions []string          `json:"conditions"`
	// Contracts, if there are any, are checked on each run. The first is the target's.
	Contracts []Contract `json:"contracts"`
	Role      Role       `json:"role"`
	// Width, if it is not 0, is the bits that each int must fit in the functions of the Measured files.
	Width    int      `json:"width"`
	Measured []string `json:"measured"`
	// StandIns means that a call of assert_refined may be a stand-in's, and so must not be made.
	StandIns bool `json:"standIns"`
	// Watched are the globals of other modules, as MODULE:NAME, whose state a trial reports and restores.
	Watched []string `json:"watched"`
	// Followed are the modules, outside the project, whose lines are traced too. Each has the path <MODULE>.
	Followed []string `json:"followed"`
	// Stage counts the times that the search has taken workers from the pool. Each time, its trials start in a fresh
	// fork, so that they do not depend on which worker it got.
	Stage int `json:"stage"`
}

// Role says what a comparison does with one version's preconditions. Without one, the target is held to its
// whole contract.
type Role string

// The roles.
const (
	Admits  Role = "admits"  // a run that breaks one is excluded
	Refuses Role = "refuses" // it goes on, and the answer lists the clause
)

// Contract is what is claimed of the def at a line.
type Contract struct {
	Path     string                 `json:"path"`
	Line     int                    `json:"line"`
	Class    string                 `json:"class"` // by which private names are mangled
	Requires []Clause               `json:"requires"`
	Ensures  []Clause               `json:"ensures"`
	Declared []Clause               `json:"declared"` // at most one
	Cost     []Clause               `json:"cost"`     // likewise
	Prices   map[string]steps.Price `json:"prices"`   // if it has a cost
	Loops    []Claim                `json:"loops"`
	Asserts  []Claim                `json:"asserts"`
	Accesses []Claim                `json:"accesses"` // statements before which a lock must be held
	Erased   []Claim                `json:"erased"`   // statements that are not to be run
	Specs    []string               `json:"specs"`
}

// Claim is the clauses of one statement.
type Claim struct {
	Line    int      `json:"line"`
	Col     int      `json:"col"`
	Clauses []Clause `json:"clauses"`
}

// Clause is a contract.Expr. Its ID is above 0.
type Clause struct {
	ID     int      `json:"id"`
	Text   string   `json:"text"`
	Python string   `json:"python"`
	Names  []string `json:"names"`
	Olds   []Clause `json:"olds"`
	// Invariant is set for that of a class.
	Invariant bool `json:"invariant"`
}

// Violation is an obligation that a run broke.
type Violation struct {
	Kind     string // as in result.Obligation
	Clause   int    // an ID, or 0 for an assert statement or an exception
	Line     int
	Why      string
	Error    string // the class that the call raised, if the violation rests on that
	Doubtful bool   // an argument of the wrong sort would explain it
	// Path and Text are the file and the expression of an int that does not fit.
	Path, Text string
}

// Status says how a run ended.
type Status string

// The statuses. Only the first two say anything about the callable's results.
const (
	Returned  Status = "returned"
	Raised    Status = "raised"
	Setup     Status = "setup"     // it failed before the call
	Excluded  Status = "excluded"  // it broke a precondition
	Exhausted Status = "exhausted" // it passed the limit on steps or output
	Starved   Status = "starved"   // RecursionError or MemoryError
	Refused   Status = "refused"   // it did what a witness may not; Error says what
	Killed    Status = "killed"    // it passed the limit on time
	Blocked   Status = "blocked"   // it waited, and did nothing
	Ended     Status = "ended"     // it exited or crashed; Shown says how
	Skipped   Status = "skipped"   // too many before it were killed, or waited
	Failed    Status = "failed"    // observing it went wrong; Error is the traceback
)

// Finished reports whether the call returned or raised.
func (s Status) Finished() bool { return s == Returned || s == Raised }

// Mode says how much of a trial is recorded.
type Mode string

// The modes.
const (
	Digest    Mode = "digest"    // digests and new coverage
	Aside     Mode = "aside"     // digests alone, of a case that is not for the corpus
	Detailed  Mode = "detailed"  // the facts themselves, and the domain
	Hints     Mode = "hints"     // operands of comparisons, and the target's arguments
	Unchecked Mode = "unchecked" // of a rerun: no clause is evaluated
	Stepped   Mode = "stepped"   // of a rerun: the path of the call that breaks the contract
)

// Domain says how far a trial's arguments are from what is admitted.
type Domain int

// The distances.
const (
	Inside Domain = iota
	Near          // as an int for a float
	Outside
)

// Limits bound one run.
type Limits struct {
	Steps   int     `json:"steps"`   // for a replay, 0 is no limit
	Seconds float64 `json:"seconds"` // of processor time
}

// Trial is a candidate to run.
type Trial struct {
	Source string   `json:"source"`
	Roots  []string `json:"roots"`
	Direct bool     `json:"direct"`
}

// Batch is how to run some trials.
type Batch struct {
	Limits
	Mode   Mode            `json:"mode"`
	Params []string        `json:"params"` // those that both versions of the target have
	Ignore map[string]bool `json:"ignore"` // by FactKey.Pattern
	// Lines asks a digest for the lines that ran, whether or not they are new.
	Lines bool `json:"lines"`
	// Transplant is the source of a def whose code runs in place of the target's.
	Transplant string `json:"transplant"`
}

// Answer is what one run showed. Which fields are set depends on the request.
type Answer struct {
	Status     Status
	Error      string
	Incidental bool // a TypeError or AttributeError that no raise statement began
	Entered    bool
	Edited     bool     // it ran one of the target's edited lines
	Opened     []string // the project's files that it opened, other than Python
	Waited     float64  // the seconds for which it slept, if they were worth telling
	Steps      int
	Work       int           // the steps, and an allowance for the rest of what the run cost
	Shape      snippet.Shape // how a caller would go on to use the result
	Class      string        // of the result, if that is the project's
	Domain     Domain
	Untyped    bool // some argument was for a parameter that takes anything

	Public, Private uint32           // digests of the facts
	Arcs            []int64          // set only if the process had not covered them all
	Lines           map[string][]int // by path

	Facts, Before map[FactKey]string // what the call changed or gave, and the state after the set-up
	Crossings     []Crossing         // what entered and left the target, by turns
	Folder        bool               // it used files in the current folder

	Pairs [][2]*snippet.Node
	Calls []map[string]*snippet.Node
	Args  map[string]*snippet.Node // of a parse

	Variables, Absent []string // of a run for hints: the environment that it read, and the files that it did not find

	Violations []Violation
	// Arguments and Path are those of a stepped rerun that has violations.
	Arguments []result.Binding
	Path      []result.Step
	Refusals  []int // for each outermost call of the target, the ID of the precondition that it broke, or 0
	Met       int   // how many preconditions held before one excluded it

	Shown, Printed string // of a replay
	Clock, Chance  bool   // it read the time; it drew a random number or an address
}

// Crossing digests the target's arguments on the way in, or those with its result and output on the way out.
type Crossing struct {
	Public  uint32
	Private map[uint32]uint32 // each fact of underscore-prefixed state, by its path
}

// Extent is the lines of a function that hold code.
type Extent struct {
	Path  string
	Lines []int
}

// Survey is what one revision says about a callable.
type Survey struct {
	Status Status
	Error  string

	Names        map[string]string // the module's globals, and the Name of each that has one
	Exposed      bool              // a public name of a public module means the target, or its class
	ClassMissing bool              // the class of the target's member is not there
	Django       bool              // its settings are loaded, and perhaps not configured
	Target       *snippet.Signature
	Entries      []*snippet.Signature
	Setters      []*snippet.Signature
	Settings     []*snippet.Signature // what users can do to the public objects that it finds in a module
	Shared       []string             // the globals of other modules that it may use, as MODULE:NAME
	Topics       []snippet.Topic
	Syntax       []string // the classes of ast that it names
	Classes      map[string]*snippet.Class
	Environ      []string
	Errors       []string // the builtin exceptions that the reach names, and their bases
	Keywords     []string // the parameters of the reach

	Reach     []Extent          // the target first
	Constants [][]*snippet.Node // for each of those
	Bounds    []*snippet.Node   // the constants of the target's contract
	Tested    []string          // the classes that the target names in isinstance
	Hashes    bool              // some of them use sets

	Literals                   []*snippet.Node // from the project's examples
	Direct, Indirect, Instance []*snippet.Node // blocks from them; an instance's Label is its class
}
