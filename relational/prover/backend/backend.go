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

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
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

// backendOf gives the back end that runs each prover.
var backendOf = map[string]string{"dafny": Dafny, "z3": SMT, "cvc5": SMT, "lean": Lean}

// Backend is an installed prover, with the printer for its language.
type Backend interface {
	// Name is one of Names.
	Name() string
	// Expresses reports whether it can state a theory. It is given no goal that needs one that it cannot.
	Expresses(theory Theory) bool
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

// Theory is something that a goal may need beyond ints, sequences, maps and unknown functions.
type Theory string

// Rounding is the arithmetic of floats and decimals.
const Rounding Theory = "floating-point arithmetic"

// suitsSolvers reports whether a goal is about linked structures. Dafny can state those, but is often lost among their
// quantifiers, so it gets them only if it is named.
func (g Goal) suitsSolvers() bool {
	return slices.ContainsFunc(term.Subterms(g.Product.New.Terms()...), func(t *term.Term) bool {
		return t.Applies(pyop.OfNodes)
	})
}

// Beyond returns a theory that the goal needs and a back end cannot express, or "".
func (g Goal) Beyond(b Backend) Theory {
	if g.Product.Rounding && !b.Expresses(Rounding) {
		return Rounding
	}
	return ""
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
	// Spare, if set, finds the back end for the goals that none of the others can express. Without it, a goal that any
	// of them cannot express is not proved.
	Spare func() (Backend, error)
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
// See Limits.Spare for a goal that one cannot express.
func CheckAll(ctx context.Context, backends []Backend, goals []Goal, limits Limits) ([]Outcome, error) {
	outcomes := make([]Outcome, len(goals))
	isUntried := func(o Outcome) bool { return o.By == nil }
	isStanding := func(o Outcome) bool { return isUntried(o) || o.Proved }
	for _, b := range backends {
		if err := checkWith(ctx, b, goals, limits, outcomes, isStanding); err != nil {
			return make([]Outcome, len(goals)), err
		}
	}
	if limits.Spare == nil || !slices.ContainsFunc(outcomes, isUntried) {
		return outcomes, nil
	}
	spare, err := limits.Spare()
	if err == nil {
		limits.Spare = nil
		err = checkWith(ctx, spare, goals, limits, outcomes, isUntried)
	}
	if err != nil {
		return make([]Outcome, len(goals)), err
	}
	return outcomes, nil
}

// checkWith adds one back end's answers to those outcomes that are due.
func checkWith(
	ctx context.Context, b Backend, goals []Goal, limits Limits, outcomes []Outcome, isDue func(Outcome) bool,
) error {
	var places []int
	var left []Goal
	for i, goal := range goals {
		switch theory := goal.Beyond(b); {
		case !isDue(outcomes[i]), limits.Spare != nil && b.Name() != SMT && goal.suitsSolvers():
		case theory == "":
			places, left = append(places, i), append(left, goal)
		case limits.Spare == nil:
			why := "it cannot express " + string(theory) + ", which --backend " + SMT + " can"
			outcomes[i] = Outcome{Why: why, By: []string{b.Name()}}
		}
	}
	if len(left) == 0 {
		return nil
	}
	answers, err := b.Check(ctx, left, limits)
	if err != nil {
		return err
	}
	for k, i := range places {
		before, next := outcomes[i], answers[k]
		next.Seconds, next.By = before.Seconds+next.Seconds, []string{b.Name()}
		if next.Proved {
			next.By, next.Provers = slices.Concat(before.By, next.By), slices.Concat(before.Provers, next.Provers)
		}
		outcomes[i] = next
	}
	return nil
}

// Proof describes a proof whose goals have these outcomes, all proved. It lists each back end that checked some of
// them, and the provers that accepted every one that their back end got.
func Proof(outcomes ...Outcome) *result.Proof {
	proof := &result.Proof{By: outcomes[0].By[0], Assumptions: []string{}}
	for _, one := range outcomes {
		for _, name := range one.By {
			if !slices.Contains(proof.Backends, name) {
				proof.Backends = append(proof.Backends, name)
			}
		}
		for _, prover := range one.Provers {
			isSame := func(other result.Prover) bool { return other.Name == prover.Name }
			lacksIt := func(o Outcome) bool {
				return slices.Contains(o.By, backendOf[prover.Name]) && !slices.ContainsFunc(o.Provers, isSame)
			}
			if !slices.ContainsFunc(outcomes, lacksIt) && !slices.ContainsFunc(proof.Provers, isSame) {
				proof.Provers = append(proof.Provers, prover)
			}
		}
	}
	return proof
}
