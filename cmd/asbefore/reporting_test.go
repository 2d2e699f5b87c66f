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
	// Each wants a status for unproved, unexamined, counterexample and never.
	for name, c := range map[string]struct {
		result.Result
		command, want string
	}{
		"differs":     {Result: result.Result{Verdict: result.Counterexample}, want: "1110"},
		"unexamined":  {Result: result.Result{Verdict: result.Unsupported, Edited: true}, want: "2200"},
		"a module":    {Result: result.Result{Verdict: open, Edited: true, Name: result.ModuleEdit}, want: "2200"},
		"a contract":  {Result: result.Result{Verdict: open}, command: result.Verify, want: "2200"},
		"a file":      {Result: result.Result{Verdict: open, Edited: true, Name: result.FileEdit}, want: "2000"},
		"not edited":  {Result: result.Result{Verdict: open}, want: "2000"},
		"tested":      {Result: result.Result{Verdict: open, Edited: true, Agreed: 1}, want: "2000"},
		"conditional": {Result: result.Result{Verdict: open, Edited: true, ProvedWhen: "n: int"}, want: "2000"},
		"safe in itself": {Result: result.Result{Verdict: open, Edited: true, ProvedUnless: []string{"a.py::f"}},
			want: "2000"},
		"allowed": {Result: result.Result{Verdict: open, Edited: true, Allowed: "meant"}, want: "0000"},
		"proved":  {Result: result.Result{Verdict: result.Proved, Edited: true}, want: "0000"},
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
