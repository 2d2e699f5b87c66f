// Package backendtest gives the tests of a printer machines to evaluate, and what CPython makes of the same calls.
package backendtest

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"asbefore/encode"
	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/history/edits"
	"asbefore/internal/analysis/project/projecttest"
	"asbefore/internal/proc"
	"asbefore/internal/python"
	"asbefore/internal/python/pyval"
	"asbefore/internal/wholefile"
)

//go:embed samples.py
var source string

// Sample is a function, and some calls of it.
type Sample struct {
	Machine *ir.Machine
	Runs    []Run
}

// Run is one call. A prover that follows it from its first state must arrive at its last.
type Run struct {
	Call string
	// Inputs are constants, or nil for the world.
	Inputs []*term.Term
	// States start at the entry. The last is CPython's outcome. Those between are the interpreter's, and only guide the
	// prover.
	States []State
}

// State is a point and the constants that its variables hold. They are nil for the world and for references.
type State struct {
	Point  *ir.Point
	Values []*term.Term
}

// Wrong returns the run with another outcome, which no prover may confirm.
func (r Run) Wrong() Run {
	end := r.States[len(r.States)-1]
	end.Values = []*term.Term{nil, term.Box(term.TagTuple, term.Display(end.Values[1]))}
	r.States = append(slices.Clone(r.States[:len(r.States)-1]), end)
	return r
}

// call is a line of what samples.py prints.
type call struct {
	Call, Name   string
	Args, Result pyval.Value
	Raised       string // the exception's class, if there is no Result
}

// Samples lowers the functions of samples.py, and has CPython call them.
func Samples(t *testing.T) (samples []Sample) {
	t.Helper()
	functions, _, _ := strings.Cut(source, "\nCALLS =")
	p := projecttest.Load(t, functions)
	c, err := edits.Compare(p, projecttest.Load(t, functions))
	if err != nil {
		t.Fatal(err)
	}
	encoder, err := encode.New(p.Python, c)
	if err != nil {
		t.Fatal(err)
	}
	calls := callAll(t, p.Python.Executable)
	for _, callable := range p.Module("m.py").Callables()[1:] {
		encoding, err := encoder.Lower(c.PairOf(callable), encode.Options{Alone: true})
		if err != nil {
			t.Fatal(err)
		}
		sample := Sample{Machine: encoding.Old.Func.Cut(encoding.Old.Prefix)}
		for _, made := range calls {
			if made.Name == callable.Name {
				sample.Runs = append(sample.Runs, follow(t, sample.Machine, encoding.Inputs, made))
			}
		}
		samples = append(samples, sample)
	}
	return samples
}

func callAll(t *testing.T, interpreter string) (calls []call) {
	cmd := proc.Command(t.Context(), interpreter, "-E", "-s", "-") // which imports from its folder
	cmd.Dir, cmd.Stdin = t.TempDir(), strings.NewReader(source)
	if err := wholefile.Write(filepath.Join(cmd.Dir, "wire.py"), []byte(python.WireSource)); err != nil {
		t.Fatal(err)
	}
	out, err := cmd.CombinedOutput()
	for line := range bytes.Lines(out) {
		var made call
		if err != nil || json.Unmarshal(line, &made) != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		calls = append(calls, made)
	}
	return calls
}

// follow steps a machine through a call, and puts CPython's outcome in place of its own.
func follow(t *testing.T, m *ir.Machine, params []encode.Input, made call) Run {
	given := term.Subst{}
	for i, param := range params {
		given[param.Var] = term.FromPython(made.Args.Items[i])
		if param.Var.Sort != term.ValSort {
			given[param.Var] = given[param.Var].Args[0]
		}
	}
	run := Run{Call: made.Call, States: []State{{Point: m.Entry()}}}
	for _, v := range m.Func.Inputs {
		run.Inputs = append(run.Inputs, given[v])
	}
	for at := &run.States[0]; !at.Point.IsEnd(); at = &run.States[len(run.States)-1] {
		known := term.Bind(slices.Concat(m.Func.Inputs, at.Point.Vars), slices.Concat(run.Inputs, at.Values))
		eval := func(of *term.Term) *term.Term {
			value, _ := (&term.Evaluator{Steps: 100_000}).Eval(of, known)
			return value
		}
		target := eval(at.Point.Next)
		next := slices.IndexFunc(at.Point.Edges, func(edge ir.Edge) bool { return edge.To.Number() == target })
		if next < 0 {
			t.Fatalf("%s takes a step that is not exact: %s", made.Call, at.Point.Next)
		}
		state := State{Point: at.Point.Edges[next].To}
		for _, arg := range at.Point.Edges[next].Args {
			state.Values = append(state.Values, eval(arg))
		}
		run.States = append(run.States, state)
	}
	end := &run.States[len(run.States)-1]
	switch raised := end.Values[1]; {
	case made.Raised == "":
		*end = State{m.Return(), []*term.Term{nil, term.FromPython(made.Result)}}
	case raised != nil && raised.Op == term.OpError && raised.Lineage()[0] == made.Raised:
		*end = State{m.Raise(), []*term.Term{nil, raised}} // a prover knows the exception only by a symbol
	default:
		t.Fatalf("%s raises %s, and its machine gives %v", made.Call, made.Raised, raised)
	}
	return run
}
