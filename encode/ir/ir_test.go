package ir_test

import (
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"asbefore/encode/ir"
	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
)

var (
	world  = term.Var("world", term.WorldSort)
	inputs = []*term.Term{world, term.Var("a", term.IntSort), term.Var("b", term.IntSort)}
)

// builder writes a random function whose state is the world and two ints.
type builder struct {
	*rand.Rand
	block *ir.Block
	state []*term.Term
	count int
}

func (b *builder) fresh(sort term.Sort) *term.Term {
	b.count++
	return term.Var(fmt.Sprint("v", b.count), sort)
}

func (b *builder) number() *term.Term {
	x, y := b.state[1+b.IntN(2)], inputs[1+b.IntN(2)]
	remainder := term.Mod(term.Add(x, b.state[2]), big.NewInt(5))
	return []*term.Term{x, term.Add(x, y), term.Sub(x, term.Int(3)), remainder}[b.IntN(4)]
}

// join makes a block with a parameter for each part of the state.
func (b *builder) join() *ir.Block {
	block := &ir.Block{}
	for _, part := range b.state {
		block.Params = append(block.Params, b.fresh(part.Sort))
	}
	return block
}

func (b *builder) jump(to *ir.Block) { b.block.Exit = ir.Jump{To: to, Args: slices.Clone(b.state)} }

func (b *builder) enter(block *ir.Block, state []*term.Term) {
	b.block, b.state = block, slices.Clone(state)
}

func (b *builder) statements(depth int) {
	for range 1 + b.IntN(3) {
		before, yes, no := slices.Clone(b.state), &ir.Block{}, &ir.Block{}
		switch choice := b.IntN(2 + 2*min(depth, 1)); choice {
		case 0:
			b.state[1+b.IntN(2)] = b.number()
		case 1:
			exit := ir.Perform{
				Effect: term.Effect(pyop.Parse("f(a0)"), before[0], b.number()),
				World:  b.fresh(term.WorldSort), Result: b.fresh(term.ValSort), Next: yes, Except: no,
			}
			b.block.Exit, no.Exit = exit, ir.Finish{Raises: true, World: exit.World, Value: exit.Result}
			b.enter(yes, []*term.Term{exit.World, before[1], term.Unbox(term.TagInt, exit.Result)})
		case 2:
			after := b.join()
			b.block.Exit = ir.Branch{Cond: term.Lt(b.number(), b.number()), Then: yes, Else: no}
			for _, arm := range []*ir.Block{yes, no} {
				b.enter(arm, before)
				b.statements(depth - 1)
				b.jump(after)
			}
			b.enter(after, after.Params)
		case 3:
			head, rounds := b.join(), b.fresh(term.IntSort)
			state := slices.Clone(head.Params)
			head.Params = append(head.Params, rounds)
			b.block.Exit = ir.Jump{To: head, Args: append(before, term.Mod(b.number(), big.NewInt(3)))}
			head.Exit = ir.Branch{Cond: term.Lt(term.Int(0), rounds), Then: yes, Else: no}
			b.enter(yes, state)
			b.statements(depth - 1)
			b.block.Exit = ir.Jump{To: head, Args: append(slices.Clone(b.state), term.Sub(rounds, term.Int(1)))}
			b.enter(no, state)
		}
	}
}

func randomFunc(seed uint64) *ir.Func {
	entry := &ir.Block{}
	b := &builder{Rand: rand.New(rand.NewPCG(seed, 0)), block: entry, state: slices.Clone(inputs)}
	b.statements(3)
	b.block.Exit = ir.Finish{World: b.state[0], Value: term.Box(term.TagInt, b.number())}
	return ir.NewFunc("f", inputs, entry, nil)
}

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

// step runs a machine to its end.
func step(t *testing.T, m *ir.Machine, args []*term.Term) ir.Finish {
	t.Helper()
	point, state, e := m.Entry(), []*term.Term(nil), evaluator()
	for !point.IsEnd() {
		env := term.Bind(slices.Concat(inputs, point.Vars), slices.Concat(args, state))
		eval := func(x *term.Term) *term.Term {
			value, err := e.Eval(x, env)
			if err != nil {
				t.Fatal(err)
			}
			return value
		}
		next, _ := eval(point.Next).Small()
		edge := point.Edges[slices.IndexFunc(point.Edges, func(edge ir.Edge) bool { return edge.To.Index == next })]
		point, state = edge.To, nil
		for _, arg := range edge.Args {
			state = append(state, eval(arg))
		}
	}
	return ir.Finish{Raises: point == m.Raise(), World: state[0], Value: state[1]}
}

func TestAMachineEndsAsItsFunctionDoes(t *testing.T) {
	loops, raises := 0, 0
	for seed := range uint64(200) {
		f := randomFunc(seed)
		if err := f.Check(); err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, f)
		}
		m := f.Cut("end")
		loops += len(m.Loops())
		for n := range int64(4) {
			args := []*term.Term{term.Zero(term.WorldSort), term.Int(n*n - 2), term.Int(5 - n)}
			want, err := f.Run(args, evaluator())
			if got := step(t, m, args); err != nil || got != want {
				t.Fatalf("seed %d, on %v: the machine gives %v, and the function %v, %v\n%s",
					seed, args, got, want, err, f)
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
