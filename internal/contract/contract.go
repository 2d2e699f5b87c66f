// Package contract reads what users claim of their callables, in any spelling, into one model.
//
// Every clause becomes a plain Python expression, so the prover and the checks at run time
// read the same text. Reading runs none of the project's code. A clause that cannot be read,
// or that attaches to nothing, is an error and is never dropped.
package contract

import (
	"fmt"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// The names that the special forms become in Expr.Python.
const (
	// Result is what the callable returned. It is not bound after an exception.
	Result = "result"
	// Raised is the exception that ended the call, or None. So raised() is "(__raised__ is not None)",
	// and raised(E) and raised("E") are "isinstance(__raised__, E)".
	Raised = "__raised__"
	// Rounds is loop_index(): how many rounds the innermost loop has completed.
	Rounds = "__rounds__"
	// Ghost applies a sidecar's predicate: ghost("Name", x) is "__ghost__('Name', x)". It cannot be run.
	Ghost = "__ghost__"
)

// OldName is the name that stands for Expr.Olds[i].
func OldName(i int) string { return fmt.Sprintf("__old%d__", i) }

// Pos is a place in a file. Lines and columns count from 1.
type Pos struct {
	Path      string
	Line, Col int
}

func (p Pos) String() string { return fmt.Sprintf("%s:%d:%d", p.Path, p.Line, p.Col) }

// Expr is one expression of a contract.
type Expr struct {
	Text string // as the user wrote it
	Pos  Pos
	// Python is the same as a plain expression. A quantifier is all(...) or any(...) of a generator.
	Python string
	// Names are the callable's variables and the special names that it reads. Its other names are
	// spec functions, the module's globals or builtins. In a postcondition a parameter is the object that was passed,
	// whatever the body assigns to its name.
	Names []string
	// Lambda is "lambda Names: Python", parsed.
	Lambda *pyast.Node
	// Olds are the operands of old(...). Each is computed on entry, and copied.
	Olds []*Expr
	// Invariant marks a clause that restates a class's invariant. A method need not restore that for the calls that it
	// makes on its own instance.
	Invariant bool
	// RunOnly marks a clause by which a run checks what a proof shows in another way.
	RunOnly bool
}

// Proof is one use of a sidecar's lemma.
type Proof struct {
	Lemma string
	// Args gives a tuple. Its Text and Pos are those of the whole call.
	Args *Expr
}

// Loop is what is claimed of a for or while statement. An invariant holds before each test of
// the loop. In a for statement the target then has the value of the next iteration or, once a range is
// exhausted, the value after its last.
type Loop struct {
	Invariants []*Expr
	Decreases  *Expr // or nil; a tuple is ordered lexicographically
}

// Spec is a named function that only contracts can call. It may call itself, and those before it.
type Spec struct {
	Name string
	Text string
	Pos  Pos
	// Python is "def Name(typed parameters) -> type: return ...", and Def is the same, parsed.
	Python string
	Def    *pyast.Node
	// Decreases is over its parameters, or nil.
	Decreases *Expr
	// Structure is set if it recurs along the links of its first parameter. A Predicate is then false unless that is
	// Unshared.
	Structure *Structure
	Predicate bool
	// Supplied marks one of our own. Its Python is any def, which only a run uses.
	Supplied bool
}

// Sidecar is a file of lemmas.
type Sidecar struct{ Path, Text string }

// Contract is all that is claimed of one callable. A callable of which nothing is claimed has an empty one.
type Contract struct {
	Callable *project.Callable
	// Verified is the mark "#@ verified".
	Verified bool
	// Trusted is an overlay's "trusted = true": callers take it for granted that the callable meets this contract,
	// has no effect, and gives for equal arguments equal results of its declared type. Their proofs say so.
	Trusted bool
	// Unaccepted means that some clause comes from a candidate that nobody accepted.
	Unaccepted bool

	// Unread is what claims something of the callable and was left out. Doubtful is what may do so, such as
	// another tool's metadata; a lenient reader passes over that. A callable that has either cannot be verified.
	Unread, Doubtful Malformed

	// Types replace parameters' annotations, and Returns, if set, that of the result.
	Types   map[string]project.Type
	Returns *project.Type

	// Requires hold on entry, in order. Bounds in Annotated parameters are among them.
	Requires []*Expr
	// Ensures hold at each return and, if their Names have Raised, after each exception too.
	Ensures []*Expr
	// Declared tells of Raised whether the contract speaks of that exception: of any if a postcondition has
	// raised(), and else of those that one names. It is nil if the callable may not raise.
	Declared *Expr
	// Decreases falls at each recursive call, or is nil.
	Decreases *Expr
	// Cost is computed on entry, and bounds the steps of the call. It may be nil.
	Cost *Expr

	// Frame is what it may change, or nil if it does not say.
	Frame *Frame
	// Shared is what the module says of threads, and Guarantees what the callable's own steps keep to.
	Shared     []*Sharing
	Guarantees []Guarantee
	// Accesses gives, for a statement that surely uses guarded state, the clause by which a run shows that its lock is
	// held.
	Accesses map[*pyast.Node]*Expr

	// Loops are by For or While node.
	Loops map[*pyast.Node]*Loop
	// Before holds the lemmas that are used just before a statement.
	// After holds those that end a block, keyed by its last statement.
	Before, After map[*pyast.Node][]Proof
	// Asserts gives the claim of each statement that is a call of assert_refined, or of Nagini's Assert.
	Asserts map[*pyast.Node]*Expr
	// Erased are the statements that only spell clauses, as Nagini's do, and are not to be run.
	Erased map[*pyast.Node]bool
	// Abstract marks a function that has no body worth verifying, such as an abstract method.
	Abstract bool
	// Snapshots are what decorators compute on entry, and keep without copying it.
	Snapshots []*Expr
	// Decorators are those of the callable's that only spell clauses.
	Decorators []*pyast.Node

	// Specs are the spec functions that its clauses can call, in order.
	Specs []*Spec
	// Sidecars are NAME.proofs.dfy and NAME.proofs.lean, beside the module or else its overlay, by "dfy" and "lean".
	Sidecars map[string]Sidecar
}

// Empty reports whether nothing is claimed of the callable. Spec functions and sidecars alone claim nothing.
func (c *Contract) Empty() bool {
	return !c.Verified && !c.Trusted && c.Returns == nil && c.Decreases == nil && c.Cost == nil && c.Frame == nil &&
		c.Guarantees == nil &&
		len(c.Types)+len(c.Requires)+len(c.Ensures)+len(c.Decorators) == 0 &&
		len(c.Loops)+len(c.Before)+len(c.After)+len(c.Asserts)+len(c.Erased) == 0
}
