// Package backend is what the provers of a product have in common.
//
// A back end prints a product in its prover's language, and has that prover check it. It trusts nothing in the
// product but the two machines. A prover that is missing, killed or out of budget never gives a proved outcome.
package backend

import (
	"context"
	"slices"
	"strings"
	"time"

	"asbefore/internal/result"
	"asbefore/relational/product"
)

// The names of the back ends, as --backend takes them.
const (
	Dafny = "dafny"
	SMT   = "smt"
	Lean  = "lean"
)

// Names lists the back ends.
var Names = []string{Dafny, SMT, Lean}

var titles = map[string]string{Dafny: "Dafny", SMT: "the SMT back end", Lean: "Lean"}

// Backend is an installed prover, with the printer for its language.
type Backend interface {
	// Name is one of Names.
	Name() string
	// Print returns files with which the prover alone checks a goal. They depend on nothing but the goal,
	// not even on the addresses of its terms: a bundle is rechecked by reading its product back,
	// comparing what Print makes of it with the files, and calling Check in the sandbox.
	Print(goal Goal) Evidence
	// Check returns an outcome for each goal. One goal's failure does not cost another its proof.
	// An error means that the prover cannot be run at all or contradicts itself, or that ctx ended.
	Check(ctx context.Context, goals []Goal, limits Limits) ([]Outcome, error)
}

// Goal is a product, and a line that says what it is about. The title is the user's text.
type Goal struct {
	Title   string
	Product *product.Product
}

// Evidence is a goal in a prover's language.
type Evidence struct {
	// Files are by name, which has no folder and an ending of the back end's own.
	Files map[string]string
	// Command is a line for the shell that checks them in their folder, and Expect says what it prints if they hold.
	// Neither holds a path of this machine.
	Command, Expect string
}

// Limits bound a check.
type Limits struct {
	// PerGoal is the wall-clock backstop for one goal, the start of provers aside. Zero is the back end's default.
	PerGoal time.Duration
	// Jobs is how many processes may run at once. Zero is one.
	Jobs int
	// Out, if set, is a folder that keeps the logs of the runs.
	Out string
	// Sandbox means that the goals are a stranger's, so that even a prover that runs no code is confined.
	Sandbox bool
	// Done, if set, is called once for each goal, when its outcome is final. Calls do not overlap.
	Done func()
}

// Finished reports that one more goal has its outcome.
func (l Limits) Finished() {
	if l.Done != nil {
		l.Done()
	}
}

// Outcome is the answer for one goal. A goal that is not proved may well be true.
type Outcome struct {
	Proved bool
	Why    string // why not, in a phrase
	// TimedOut means that the wall clock decided, so another run may answer differently.
	TimedOut bool
	// Malformed means that the text was refused: a bug in whatever printed it.
	Malformed bool
	// InSidecar means that a lemma or a predicate of the user's failed. Why then starts with its place.
	InSidecar bool
	Seconds   float64
	// Provers are those that accepted all of the goal.
	Provers []result.Prover
	// By names the back ends that proved the goal, or else the one that did not. CheckAll sets it.
	By []string
}

// Checker names the back end that did not prove the goal, for a sentence.
func (o Outcome) Checker() string { return titles[strings.Join(o.By, "")] }

// CheckAll gives each goal to the back ends in turn, until one does not prove it. It is proved if all do.
func CheckAll(ctx context.Context, backends []Backend, goals []Goal, limits Limits) ([]Outcome, error) {
	outcomes := make([]Outcome, len(goals))
	for turn, b := range backends {
		var places []int
		var left []Goal
		for i, goal := range goals {
			if turn == 0 || outcomes[i].Proved {
				places, left = append(places, i), append(left, goal)
			}
		}
		if len(left) == 0 {
			break
		}
		answers, err := b.Check(ctx, left, limits)
		if err != nil {
			return make([]Outcome, len(goals)), err
		}
		for k, i := range places {
			before, next := outcomes[i], answers[k]
			next.Seconds, next.By = before.Seconds+next.Seconds, []string{b.Name()}
			if next.Proved {
				next.By, next.Provers = slices.Concat(before.By, next.By), slices.Concat(before.Provers, next.Provers)
			}
			outcomes[i] = next
		}
	}
	return outcomes, nil
}

// Proof describes a proof whose goals have these outcomes, all proved. It lists the provers that accepted every one.
func Proof(outcomes ...Outcome) *result.Proof {
	first := outcomes[0]
	proof := &result.Proof{By: first.By[0], Backends: first.By, Assumptions: []string{}}
	for _, prover := range first.Provers {
		isSame := func(other result.Prover) bool { return other.Name == prover.Name }
		lacksIt := func(o Outcome) bool { return !slices.ContainsFunc(o.Provers, isSame) }
		if !slices.ContainsFunc(outcomes, lacksIt) {
			proof.Provers = append(proof.Provers, prover)
		}
	}
	return proof
}
