package ir_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"asbefore/encode/ir"
	"asbefore/encode/ir/irtest"
	"asbefore/encode/ir/term"
)

var (
	inputs = irtest.Inputs
	world  = inputs[0]
)

// evaluator makes each world a digest of its history, from which the result of its last operation follows.
func evaluator() *term.Evaluator {
	return &term.Evaluator{Steps: 1 << 24, Oracle: func(t *term.Term) (*term.Term, error) {
		switch t.Op {
		case term.OpRaised:
			return term.Bool(t.Hash()%11 == 0), nil
		case term.OpResult:
			return term.Box(term.TagInt, term.Int(int64(t.Hash()%7))), nil
		}
		return term.Instant(fmt.Sprint(t.Hash())), nil
	}}
}

func TestAMachineEndsAsItsFunctionDoes(t *testing.T) {
	loops, raises := 0, 0
	for seed := range uint64(200) {
		f := irtest.Random(seed, nil)
		if err := f.Check(); err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, f)
		}
		m := f.Cut("end")
		loops += len(m.Loops())
		for n := range int64(4) {
			args := []*term.Term{term.Zero(term.WorldSort), term.Int(n*n - 2), term.Int(5 - n)}
			want, err := f.Run(args, evaluator())
			if got, failed := irtest.Step(m, args, evaluator()); err != nil || failed != nil || got != want {
				t.Fatalf("seed %d, on %v: the machine gives %v, %v, and the function %v, %v\n%s",
					seed, args, got, failed, want, err, f)
			}
			if want.Raises {
				raises++
			}
		}
	}
	if loops < 100 || raises < 20 {
		t.Errorf("the functions had only %d loops, and raised %d times", loops, raises)
	}
}

func TestCheckNamesWhatIsMalformed(t *testing.T) {
	v, flag := term.Var("v", term.ValSort), term.Le(inputs[1], inputs[2])
	finish := func(value *term.Term, params ...*term.Term) *ir.Block {
		return &ir.Block{Params: params, Exit: ir.Finish{World: world, Value: value}}
	}
	jump := func(to *ir.Block, args ...*term.Term) *ir.Block { return &ir.Block{Exit: ir.Jump{To: to, Args: args}} }
	shared, left, right := finish(v), &ir.Block{}, &ir.Block{}
	reads := jump(shared)
	reads.Instrs = []ir.Instr{ir.Read{Var: v, Value: term.None}}
	left.Exit, right.Exit = ir.Jump{To: right}, ir.Jump{To: left}
	for want, exit := range map[string]ir.Exit{
		"v may have no value here": ir.Branch{Cond: flag, Then: reads, Else: jump(shared)},
		"from the side":            ir.Branch{Cond: flag, Then: jump(left), Else: jump(right)},
		"a is not a new variable": ir.Jump{
			To: finish(term.Box(term.TagInt, inputs[1]), inputs[1]), Args: inputs[2:],
		},
		"do not fit the parameters":    ir.Jump{To: finish(v, v), Args: inputs[2:]},
		"an operand of the wrong sort": ir.Finish{World: world, Value: inputs[1]},
		"argument of the wrong sort":   ir.Finish{World: world, Value: term.Box(term.TagStr, inputs[1])},
		"only a jump may enter":        ir.Branch{Cond: flag, Then: finish(v, v), Else: finish(term.None)},
	} {
		err := ir.NewFunc("f", inputs, &ir.Block{Exit: exit}, nil).Check()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestRunStopsOutsideTheDomainAndAtItsBudget(t *testing.T) {
	head := &ir.Block{}
	head.Exit = ir.Jump{To: head}
	assumed := []ir.Instr{ir.Assume{Cond: term.Le(inputs[1], inputs[2])}}
	f := ir.NewFunc("f", inputs, &ir.Block{Instrs: assumed, Exit: ir.Jump{To: head}}, nil)
	run := func(a int64) error {
		_, err := f.Run([]*term.Term{term.Zero(term.WorldSort), term.Int(a), term.Int(0)}, &term.Evaluator{Steps: 100})
		return err
	}
	if err := run(1); !errors.As(err, new(*ir.ExcludedError)) {
		t.Errorf("outside the domain: %v", err)
	}
	if err := run(0); !errors.Is(err, term.ErrTooLong) {
		t.Errorf("in an endless loop: %v", err)
	}
}

func TestWhatAStepAssumesOfTextIsTrue(t *testing.T) {
	s := term.Var("s", term.SeqSort)
	words := []string{"ab", "ac", "bc", "a", ""}
	var tests []*term.Term
	for _, word := range words {
		tests = append(tests, term.Box(term.TagBool, term.Eq(s, term.Text([]rune(word)))))
	}
	entry := &ir.Block{Exit: ir.Finish{World: world, Value: term.Box(term.TagTuple, term.Display(tests...))}}
	assumed := ir.NewFunc("f", []*term.Term{world, s}, entry, nil).Cut("end").Entry().Assumed
	if assumed.IsConst() {
		t.Fatal("the step names no item of the text")
	}
	for _, word := range append(words, "bb", "abc") {
		if holds := (term.Subst{s: term.Text([]rune(word))}).Apply(assumed); holds != term.True {
			t.Errorf("for %q, %s is %s", word, assumed, holds)
		}
	}
}
