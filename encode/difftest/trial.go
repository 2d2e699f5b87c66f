package difftest

import (
	"context"
	"errors"

	"asbefore/encode"
	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/internal/python/pyval"
	"asbefore/internal/result"
)

// mostSteps bounds the interpretation of one input.
const mostSteps = 200_000

// mostStopped is how many inputs may hang before the rest of a callable's are left untried.
const mostStopped = 2

// trial compares one callable with its translations.
type trial struct {
	ctx    context.Context
	worker *worker
	check  *result.Check
}

// call is an input on which the callable has run.
type call struct {
	seed uint64
	reply
}

// run compares on each seed's input. To save time, all the calls run in one fork, and so do each translation's runs.
// State left by an earlier input could cause a false disagreement, so confirm repeats each one in fresh forks.
func (t *trial) run(encodings []*encode.Encoding, seeds []uint64) error {
	var calls []call
	stopped := 0
	for _, seed := range seeds {
		found, err := reply{}, error(errStopped)
		if stopped < mostStopped {
			found, err = t.worker.ask(t.ctx, request{Do: "call", Seed: seed})
		}
		if errors.Is(err, errStopped) {
			stopped++
		}
		if err == nil {
			calls = append(calls, call{seed, found})
		} else if !t.skipped(err, len(encodings)) {
			return err
		}
	}
	for _, encoding := range encodings {
		t.worker.reset(t.ctx)
		if err := t.compareAll(encoding, calls); err != nil || t.check.Disagreement != nil {
			return err
		}
	}
	return nil
}

func (t *trial) skipped(err error, runs int) bool {
	why, ok := errors.AsType[skipError](err)
	if ok {
		t.check.Skipped[string(why)] += runs
	}
	return ok
}

func (t *trial) compareAll(encoding *encode.Encoding, calls []call) error {
	for _, c := range calls {
		found, err := t.compare(encoding, c)
		if found != nil {
			found, err = t.confirm(encoding, c.seed)
		}
		switch {
		case found != nil:
			t.check.Disagreement = found
			return nil
		case err == nil:
			t.check.Agreed++
		case !t.skipped(err, 1):
			return err
		}
	}
	return nil
}

// confirm compares again, each side in a fresh process, and checks that CPython repeats itself.
func (t *trial) confirm(encoding *encode.Encoding, seed uint64) (*result.Disagreement, error) {
	defer func() { t.worker.subject.Padding = 0 }()
	var runs [2]reply
	for i := range runs {
		var err error
		t.worker.reset(t.ctx)
		t.worker.subject.Padding = i
		if runs[i], err = t.worker.ask(t.ctx, request{Do: "call", Seed: seed}); err != nil {
			return nil, err
		}
	}
	if runs[0].Outcome != runs[1].Outcome {
		return nil, skipError("the call does not repeat its own result")
	}
	t.worker.reset(t.ctx)
	return t.compare(encoding, call{seed, runs[0]})
}

// compare interprets the IR on a call's input. It returns nil and no error if they agree.
func (t *trial) compare(encoding *encode.Encoding, c call) (*result.Disagreement, error) {
	o := newOracle(t.ctx, t.worker)
	got, err := t.interpret(encoding, c.seed, o)
	found := differ(c.Outcome, got.Outcome)
	switch {
	case errors.Is(err, term.ErrTooLong):
		return nil, skipError("the IR takes too many steps to interpret")
	case errors.As(err, new(*ir.ExcludedError)) || errors.As(err, new(faultError)):
		found = &result.Disagreement{What: "result", Python: c.Outcome.Result, IR: err.Error()}
	case err != nil || found == nil:
		return nil, err
	}
	switch {
	case got.Doubt != "":
		return nil, skipError(got.Doubt)
	case o.inventedMessage && encoding.Messages:
		return nil, skipError("it may read the message of a builtin's exception")
	}
	found.Input = c.Call
	return found, nil
}

func (t *trial) interpret(encoding *encode.Encoding, seed uint64, o *oracle) (reply, error) {
	begun, err := t.worker.ask(t.ctx, request{Do: "begin", Seed: seed})
	if err != nil {
		return reply{}, err
	}
	given := term.Subst{}
	for i, input := range encoding.Inputs {
		given[input.Var] = unboxAs(input.Var.Sort, toTerm(begun.Value.Items[i]))
	}
	f := encoding.Old.Func
	inputs := make([]*term.Term, len(f.Inputs))
	for i, v := range f.Inputs {
		inputs[i] = given[v]
		if inputs[i] == nil { // the world, or whether an argument is left out
			inputs[i] = term.Zero(v.Sort)
		}
	}
	finish, err := f.Run(inputs, &term.Evaluator{Steps: mostSteps, Oracle: o.value})
	if err != nil {
		return reply{}, err
	}
	ending := request{Do: "finish", Raises: finish.Raises, Args: []pyval.Value{toValue(finish.Value)}}
	return t.worker.ask(t.ctx, ending)
}

func differ(python, interpreted outcome) *result.Disagreement {
	for _, d := range []result.Disagreement{
		{What: "effects", Python: python.Effects, IR: interpreted.Effects},
		{What: "result", Python: python.Result, IR: interpreted.Result},
		{What: "arguments afterwards", Python: python.Arguments, IR: interpreted.Arguments},
		{What: "globals afterwards", Python: python.Globals, IR: interpreted.Globals},
	} {
		if d.Python != d.IR {
			return &d
		}
	}
	return nil
}
