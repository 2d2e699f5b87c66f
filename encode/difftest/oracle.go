package difftest

import (
	"context"
	"fmt"
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
)

// someMessage stands for a message whose text the IR leaves unknown.
var someMessage = term.Box(term.TagStr, term.Text([]rune("a message")))

var derivesFrom = pyop.Other("a1 in type(a0).__mro__")

// answer is how an operation ended.
type answer struct {
	raised bool
	value  *term.Term
}

// oracle has CPython perform the opaque operations of one run. Like a prover, it gives equal terms equal values.
type oracle struct {
	ctx    context.Context
	worker *worker

	now     *term.Term
	answers map[*term.Term]answer // by pure operation, and by the world that an effect made
	history []step
	// inventedMessage means that someMessage was used.
	inventedMessage bool
}

// step is an effect on constants, and the world that it made.
type step struct{ effect, world *term.Term }

var entry = term.Zero(term.WorldSort)

func newOracle(ctx context.Context, w *worker) *oracle {
	return &oracle{ctx: ctx, worker: w, now: entry, answers: map[*term.Term]answer{}}
}

func (o *oracle) value(t *term.Term) (*term.Term, error) {
	switch t.Op {
	case term.OpEffect:
		return o.perform(t)
	case term.OpRaised:
		return term.Bool(o.answers[t.Args[0]].raised), nil
	case term.OpResult:
		return o.answers[t.Args[0]].value, nil
	case term.OpIsA:
		return o.value(term.Pure(derivesFrom, term.BoolSort, t.Args[0], term.Object(t.Name)))
	case term.OpFails:
		found, err := o.pure(t)
		return term.Bool(found.raised), err
	case term.OpPure:
		found, err := o.pure(t)
		if err != nil {
			return nil, err
		}
		return unboxAs(t.Sort, found.value), nil
	}
	return nil, fmt.Errorf("%s has no value", t)
}

// pureKey gives a pure operation and the test of whether it raises one key, so that CPython is asked once.
func pureKey(t *term.Term) *term.Term { return term.Pure(*t.Operation, term.ValSort, t.Args...) }

func (o *oracle) pure(t *term.Term) (answer, error) {
	if t.Applies(pyop.Message) {
		o.inventedMessage = true
		return answer{value: someMessage}, nil
	}
	key := pureKey(t)
	if found, ok := o.answers[key]; ok {
		return found, nil
	}
	r, args := request{Expression: t.Name, Table: t.Sort == term.MapSort}, t.Args
	if len(args) > 0 && args[0].Sort == term.WorldSort {
		r.OnEntry, args = args[0] == entry && t.Field == "", args[1:]
	}
	found, err := o.apply(r, args)
	if err == nil {
		o.answers[key] = found
	}
	return found, err
}

func (o *oracle) perform(effect *term.Term) (*term.Term, error) {
	if effect.Applies(pyop.OpaqueCode) {
		return nil, skipError("it reaches code that is kept whole, such as a function that is passed on")
	}
	if before := effect.Args[0]; before != o.now && !o.onlyRefilledSince(before) {
		return nil, faultError(fmt.Sprintf("performs `%s` in a world that has passed", effect.Name))
	}
	found, err := o.apply(request{Expression: effect.Name}, effect.Args[1:])
	o.now = term.Instant(fmt.Sprint(len(o.history)))
	o.answers[o.now] = found
	o.history = append(o.history, step{effect, o.now})
	return o.now, err
}

// onlyRefilledSince reports whether each effect since a world only wrote a container argument back. The IR drops such
// a write if the container has not changed, and goes on from the earlier world.
func (o *oracle) onlyRefilledSince(world *term.Term) bool {
	for _, s := range slices.Backward(o.history) {
		if !s.effect.Applies(pyop.Refill) {
			break
		}
		if s.effect.Args[0] == world {
			return true
		}
	}
	return false
}

func (o *oracle) apply(r request, args []*term.Term) (answer, error) {
	r.Do, r.Args = "apply", toValues(args)
	found, err := o.worker.ask(o.ctx, r)
	return answer{found.Raised, toTerm(found.Value)}, err
}

// faultError says what the IR does that no run of Python can.
type faultError string

func (e faultError) Error() string { return string(e) }
