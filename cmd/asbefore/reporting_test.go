package main

import (
	"errors"
	"fmt"
	"testing"

	"asbefore/cmd/internal/config"
	"asbefore/internal/result"
)

func TestTheGate(t *testing.T) {
	const open = result.Inconclusive
	// Each wants a status for unproved, unexamined, untested, counterexample and never.
	for name, c := range map[string]struct {
		result.Result
		command, want string
	}{
		"differs":     {Result: result.Result{Verdict: result.Counterexample}, want: "11110"},
		"unexamined":  {Result: result.Result{Verdict: result.Unsupported, Edited: true}, want: "22200"},
		"a module":    {Result: result.Result{Verdict: open, Edited: true, Name: result.ModuleEdit}, want: "22200"},
		"a contract":  {Result: result.Result{Verdict: open}, command: result.Verify, want: "22200"},
		"a file":      {Result: result.Result{Verdict: open, Edited: true, Name: result.FileEdit}, want: "20000"},
		"not edited":  {Result: result.Result{Verdict: open}, want: "20000"},
		"tested":      {Result: result.Result{Verdict: open, Edited: true, Agreed: 1}, want: "20000"},
		"conditional": {Result: result.Result{Verdict: open, Edited: true, ProvedWhen: "n: int"}, want: "20000"},
		"safe in itself": {Result: result.Result{Verdict: open, Edited: true, ProvedUnless: []string{"a.py::f"}},
			want: "20000"},
		"meant": {Result: result.Result{Verdict: result.Counterexample, Intent: result.IntentTested}, want: "11010"},
		"widened": {Result: result.Result{Verdict: result.Counterexample, Intent: result.IntentWidened},
			want: "11010"},
		"no such intent": {Result: result.Result{Verdict: result.Counterexample, Intent: "meant"}, want: "11110"},
		"allowed":        {Result: result.Result{Verdict: open, Edited: true, Allowed: "meant"}, want: "00000"},
		"proved":         {Result: result.Result{Verdict: result.Proved, Edited: true}, want: "00000"},
	} {
		got := ""
		for _, failOn := range config.FailOn {
			code, _ := errors.AsType[status](exitStatus(&result.Report{Command: c.command, FailOn: failOn,
				Results: []result.Result{c.Result}}))
			got += fmt.Sprint(int(code))
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
