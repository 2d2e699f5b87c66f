package dafny

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"asbefore/encode/ir/term"
	"asbefore/relational/prover/backend/backendtest"
)

var samples = flag.String("samples", "^(quotients|collatz)$",
	"the samples that Dafny evaluates; `make test-dafny` takes all")

// sameItems returns the claims that a text is a constant, from its innermost items out, since Dafny compares only those
// that are named.
func sameItems(s side, text string, value *term.Term) (claims []string) {
	switch {
	case value.Op == term.OpBox && value.Tag.Payload() == term.SeqSort:
		claims = sameItems(s, fmt.Sprintf("As%s(%s)", value.Tag, text), value.Args[0])
	case value.Sort == term.SeqSort:
		for i, item := range value.Args {
			if item.Tag.Payload() == term.SeqSort {
				claims = append(claims, sameItems(s, fmt.Sprintf("At(%s, %d)", text, i), item)...)
			}
		}
	}
	return append(claims, text+" == "+s.expression(value))
}

// guide returns a term's value, if it has one, and statements that lead Dafny there through the library's recursions.
// Dafny checks each of them. Left to itself, it would unfold without end or not far enough.
func guide(s side, t *term.Term, known term.Subst) (value *term.Term, lines []string) {
	value, _ = (&term.Evaluator{Steps: 100_000}).Eval(t, known)
	names, values := map[*term.Term]string{}, []*term.Term(nil)
	for i, arg := range t.Args {
		if t.IsConst() || t.Op == term.OpIte && i > 0 && (values[0] == term.True) != (i == 1) {
			continue
		}
		inner, before := guide(s, arg, known)
		values, lines = append(values, inner), append(lines, before...)
		if inner != nil {
			names[arg] = s.expression(inner)
		}
	}
	switch {
	case value == nil || slices.Contains(values, nil):
	case t.Op == term.OpMul:
		proof := " by { reveal Mul" + definedSuffix + "(); }"
		lines = append(lines, "assert "+s.text(t, names, false)+" == "+s.expression(value)+proof)
	case t.Op == term.OpCall && t.Name == "FloorDiv": // its text has Dafny's own division
		lines = append(lines, "reveal FloorDiv"+definedSuffix+"();")
	case t.Op == term.OpCall:
		f := t.Func
		const unfold = "lemma {:induction false} Unfold%[1]s(%s)\n" +
			"  ensures %[1]s(%[3]s) == %s\n{ reveal %[1]s%[5]s(); }"
		s.add("Py", "Unfold"+f.Name, fmt.Sprintf(unfold,
			f.Name, parameters(f.Params), arguments(f.Params), s.expression(f.Body), definedSuffix))
		_, inner := guide(s, f.Body, term.Bind(f.Params, values))
		lines = append(append(lines, inner...),
			"Unfold"+s.text(t, names, false)+";",
			"assert "+s.text(t, names, false)+" == "+s.expression(value)+";")
	case t.Op == term.OpSlice || t.Op == term.OpConcat:
		lines = append(lines, "assert "+s.text(t, names, false)+" == "+s.expression(value)+";")
	case t.Op == term.OpEq && value == term.False && values[0].Sort == term.SeqSort:
		for i := range min(len(values[0].Args), len(values[1].Args)) {
			if values[0].Args[i] != values[1].Args[i] {
				lines = append(lines,
					fmt.Sprintf("assert At(%s, %d) != At(%s, %[2]d);", names[t.Args[0]], i, names[t.Args[1]]))
			}
		}
	}
	return value, lines
}

// addEvaluation declares the lemma that a machine takes each run through its states.
func addEvaluation(s side, name string, runs ...backendtest.Run) string {
	var lines []string
	for r, run := range runs {
		var given []string
		for _, input := range run.Inputs {
			given = append(given, "world")
			if input != nil {
				given[len(given)-1] = s.expression(input)
			}
		}
		state := s.label(s.machine.Entry())
		for i, next := range run.States[1:] {
			from, before := run.States[i], state
			known := term.Bind(
				slices.Concat(s.machine.Func.Inputs, from.Point.Vars),
				slices.Concat(run.Inputs, from.Values))
			for _, t := range from.Point.Terms() {
				_, more := guide(s, t, known)
				for _, line := range more {
					if !slices.Contains(lines, line) {
						lines = append(lines, line)
					}
				}
			}
			state = fmt.Sprintf("s%d_%d", r, i)
			lines = append(lines,
				fmt.Sprintf("var %s := %s(%s, %s);", state, s.qualified("Step"), strings.Join(given, ", "), before),
				"assert "+s.isAt(next.Point, state)+";")
			for k, binding := range s.unpack(next.Point, state) {
				if _, field, _ := strings.Cut(strings.TrimSuffix(binding, ";"), " := "); next.Values[k] != nil {
					claims := sameItems(s, field, next.Values[k])
					lines = append(lines, "assert "+strings.Join(claims, ";\n  assert ")+";")
				}
			}
		}
	}
	s.add("Product", name,
		fmt.Sprintf("lemma %s(world: World)\n  ensures true\n{\n  %s\n}", name, strings.Join(lines, "\n  ")))
	return name
}

func TestDafnyEvaluatesPrintedMachinesAsCPythonDoes(t *testing.T) {
	verifier, err := Find(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	program := NewProgram()
	var goals []string
	for i, sample := range backendtest.Samples(t) {
		if !regexp.MustCompile(*samples).MatchString(sample.Machine.Func.Name) {
			continue
		}
		s := side{Program: program, module: "Old", tag: fmt.Sprint("Old", i), machine: sample.Machine}
		s.addMachine()
		if len(goals) == 0 {
			goals = append(goals, addEvaluation(s, "Wrong", sample.Runs[0].Wrong()))
		}
		for r, run := range sample.Runs {
			goals = append(goals, addEvaluation(s, fmt.Sprint("Right_", sample.Machine.Func.Name, r), run))
		}
	}
	outcomes, err := verifier.Verify(t.Context(), program.Decls, goals, Limits{PerGoal: 5 * time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	for _, goal := range goals {
		if outcome := outcomes[goal]; outcome.Proved != (goal != "Wrong") || outcome.Malformed {
			t.Errorf("%s: %+v", goal, outcome)
		}
	}
}
