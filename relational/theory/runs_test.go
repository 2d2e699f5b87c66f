//go:build lean

package theory

import (
	"errors"
	"flag"
	"fmt"
	"math/big"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"asbefore/encode"
	"asbefore/encode/ir"
	"asbefore/encode/ir/irtest"
	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/history/edits"
	"asbefore/internal/analysis/project/projecttest"
)

var programs = flag.Uint64("programs", 150, "how many random functions of the IR to run in Lean")

// fuel bounds the work of Go's interpreter in one run, and so the steps that Lean needs.
const fuel = 3000

// draw returns a small constant.
func draw(random *rand.Rand, sort term.Sort) *term.Term {
	switch sort {
	case term.BoolSort:
		return term.Bool(random.IntN(4) == 0)
	case term.IntSort:
		return term.Int([]int64{random.Int64N(5) - 1, random.Int64N(300) - 150}[random.IntN(4)/3])
	case term.SeqSort:
		return term.Text([]rune("a,\x01ab")[random.IntN(3):][:random.IntN(4)])
	case term.MapSort:
		return term.Put(term.NoKeys, draw(random, term.ValSort), term.Box(term.TagInt, draw(random, term.IntSort)))
	case term.WorldSort:
		return term.Instant(fmt.Sprint(random.Uint64()))
	}
	switch tag := term.Tags[random.IntN(len(term.Tags))]; {
	case random.IntN(2) == 0:
		return term.Box(term.TagInt, draw(random, term.IntSort))
	case tag == term.TagNone:
		return []*term.Term{term.None, term.Object("a"), term.Object("b")}[random.IntN(3)]
	default:
		return term.Box(tag, draw(random, tag.Payload()))
	}
}

// vary applies random operations to two ints, and shows the last result to an oracle.
func vary(random *rand.Rand, x, y *term.Term) *term.Term {
	made := map[term.Sort][]*term.Term{
		term.IntSort: {x, y}, term.ValSort: {term.Box(term.TagInt, x)}, term.BoolSort: {term.Lt(x, y)},
	}
	pick := func(sort term.Sort) *term.Term {
		if len(made[sort]) == 0 || random.IntN(4) == 0 {
			return draw(random, sort)
		}
		return made[sort][max(0, len(made[sort])-1-random.IntN(2))]
	}
	var last *term.Term
	for range 8 {
		p, i, j, v := pick(term.BoolSort), pick(term.IntSort), pick(term.IntSort), pick(term.ValSort)
		s, m, tag := pick(term.SeqSort), pick(term.MapSort), term.Tags[1+random.IntN(len(term.Tags)-1)]
		sort, d := term.Sort(random.IntN(int(term.WorldSort))), big.NewInt(2+random.Int64N(4))
		e := term.Ite(p, term.Error([]string{"KeyError", "LookupError"}, s, v), v)
		choices := []*term.Term{
			term.Or(p, term.Le(i, j)), term.Eq(pick(sort), pick(sort)), term.Ite(p, pick(sort), pick(sort)),
			term.Sub(i, j), term.Mul(i, j), term.Div(i, d), term.Mod(i, d),
			term.Box(tag, pick(tag.Payload())), term.Is(tag, v), term.Unbox(tag, v),
			term.Display(v, pick(term.ValSort)), term.Concat(s, pick(term.SeqSort)), term.Len(s), term.At(s, i),
			term.Slice(s, term.Mod(i, d), j), term.Update(s, i, v), term.Put(m, v, pick(term.ValSort)),
			term.Has(m, v), term.Get(m, v), term.Pure(pyop.Parse("g(a0)"), sort, v), e, term.IsA("LookupError", e),
		}
		last = choices[random.IntN(len(choices))]
		made[last.Sort] = append(made[last.Sort], last)
	}
	return term.Pure(pyop.Parse("show(a0)"), term.IntSort, last)
}

// lateBound has the operations that stay in a function only where their operand is a variable.
func lateBound() *ir.Func {
	v, s, i := term.Var("v", term.ValSort), term.Var("s", term.SeqSort), irtest.Inputs[1]
	m := term.Var("m", term.MapSort)
	results := term.Display(term.Silent(v), term.Box(term.TagBool, term.Known(v)), term.Get(m, v),
		term.Box(term.TagBool, term.Has(m, v)), term.Box(term.TagBool, term.IsA("LookupError", v)))
	last := &ir.Block{Params: []*term.Term{v}}
	last.Exit = ir.Finish{World: irtest.Inputs[0], Value: term.Box(term.TagTuple, results)}
	value := term.Ite(term.Le(i, term.Int(0)), term.Error([]string{"KeyError", "LookupError"}, s, term.At(s, i)),
		term.Ite(term.Eq(i, term.Int(1)), term.Object("a"), term.Box(term.TagInt, i)))
	entry := &ir.Block{Exit: ir.Jump{To: last, Args: []*term.Term{value}}}
	return ir.NewFunc("late", []*term.Term{irtest.Inputs[0], i, s, m}, entry, nil)
}

// lowered returns the functions of the samples that the lowering is tested on.
func lowered(t *testing.T) (functions []*ir.Func) {
	for _, name := range []string{"numbers", "text", "containers", "classes"} {
		text, err := os.ReadFile("../../encode/testdata/" + name + ".py")
		if err != nil {
			t.Fatal(err)
		}
		p := projecttest.Load(t, string(text))
		c, err := edits.Compare(p, projecttest.Load(t, string(text)))
		if err != nil {
			t.Fatal(err)
		}
		encoder, err := encode.New(p.Python, c)
		if err != nil {
			t.Fatal(err)
		}
		for _, callable := range p.Module("m.py").Callables()[1:] {
			if encoding, err := encoder.Lower(c.PairOf(callable), encode.Options{Alone: true}); err == nil {
				functions = append(functions, encoding.Old.Func)
			}
		}
	}
	return functions
}

// trial is a function, and how Go ran it and its machine.
type trial struct {
	*table
	function *ir.Func
	runs     []object
	finished int
}

// record runs in Go, with an oracle whose answers are arbitrary but the same for the same question.
func (c *trial) record(inputs []*term.Term, isCut bool, run func(*term.Evaluator) (ir.Finish, error)) {
	var answers [][]int
	end, err := run(&term.Evaluator{Steps: fuel, Oracle: func(t *term.Term) (*term.Term, error) {
		answer := draw(rand.New(rand.NewPCG(t.Hash(), 0)), t.Sort)
		answers = append(answers, c.all(t, answer))
		return answer, nil
	}})
	made := object{"cut": isCut, "inputs": c.all(inputs...), "answers": answers, "raises": end.Raises}
	if err == nil {
		made["end"] = c.all(end.World, end.Value)
		c.finished++
	}
	if err == nil || errors.As(err, new(*ir.ExcludedError)) {
		c.runs = append(c.runs, made)
	}
}

// question is nil for a function that is too large.
func (c *trial) question(seed uint64, draws int) object {
	f, machine := c.function, c.function.Cut("end")
	var blocks []object
	for _, b := range f.Blocks {
		blocks = append(blocks, c.block(b))
	}
	question := object{"inputs": c.all(f.Inputs...), "blocks": blocks, "machine": c.machine(machine), "fuel": fuel + 1}
	if !c.isSmall() {
		return nil
	}
	random := rand.New(rand.NewPCG(seed, 1))
	for range draws {
		var inputs []*term.Term
		for _, input := range f.Inputs {
			inputs = append(inputs, draw(random, input.Sort))
		}
		c.record(inputs, false, func(e *term.Evaluator) (ir.Finish, error) { return f.Run(inputs, e) })
		c.record(inputs, true, func(e *term.Evaluator) (ir.Finish, error) { return irtest.Step(machine, inputs, e) })
	}
	question["runs"] = c.runs
	return c.with(question)
}

func TestLeanRunsFunctionsAndMachinesAsGoDoes(t *testing.T) {
	functions := append(lowered(t), slices.Repeat([]*ir.Func{lateBound()}, 5)...)
	for seed := range *programs {
		functions = append(functions, irtest.Random(seed, vary))
	}
	var trials []*trial
	var questions []object
	used, runs, finished := map[term.Op]bool{}, 0, 0
	for seed, f := range functions {
		c := &trial{table: newTable(), function: f}
		if question := c.question(uint64(seed), 3); question != nil {
			trials, questions = append(trials, c), append(questions, question)
			runs, finished = runs+len(c.runs), finished+c.finished
			for _, part := range c.terms {
				used[part.Op] = used[part.Op] || c.finished > 0
			}
		}
	}
	for i, answers := range ask[[]bool](t, questions) {
		if at := slices.Index(answers, false); at >= 0 || len(answers) != len(trials[i].runs) {
			t.Errorf("Lean ends run %d otherwise, of\n%.2000s", at, trials[i].function)
		}
	}
	for op, name := range operations() {
		if !used[term.Op(op)] && term.Op(op) != term.OpForall { // which neither side can run
			t.Errorf("no function has the operation %s", name)
		}
	}
	t.Logf("%d of %d functions, in %d runs of which %d finished", len(trials), len(functions), runs, finished)
	if len(trials) < len(functions)*3/4 || finished < 3*len(trials) {
		t.Error("too few runs were compared")
	}
}

func TestAWrongEndAndAnUnknownOperationAreNoticed(t *testing.T) {
	question := func() object { return (&trial{table: newTable(), function: lateBound()}).question(0, 1) }
	wrong, unknown := question(), question()
	wrong["runs"].([]object)[0]["raises"] = true
	unknown["terms"].([]object)[0]["op"] = "Novel"
	got := fmt.Sprint(ask[any](t, []object{wrong, unknown}))
	if want := `[[false true] the operation "Novel" has no case]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
