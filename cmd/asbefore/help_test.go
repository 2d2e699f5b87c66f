package main

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	eachCommand(rootCommand(), func(cmd *cobra.Command) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example of itself: %q", cmd.CommandPath(), cmd.Example)
		}
		for line := range strings.Lines(cmd.Example) {
			if args, ok := strings.CutPrefix(line, "  asbefore "); ok {
				found, flags, err := rootCommand().Find(strings.Fields(args))
				if err == nil {
					err = found.ParseFlags(flags)
				}
				if err != nil || !found.HasParent() {
					t.Errorf("the example %q runs %s: %v", line, found.CommandPath(), err)
				}
			}
		}
	})
}

func TestTheValuesOfFlagsAreCompleted(t *testing.T) {
	for typed, want := range map[string]string{
		"compare --fail-on ":        "unproved unexamined untested counterexample never",
		"api check --format ":       "text json",
		"comment --to ":             "github gitlab",
		"verify --backend ":         "dafny smt lean",
		"compare --backend smt,":    "smt,dafny smt,lean",
		"check --backend=dafny,smt": "dafny,smt dafny,lean",
	} {
		var out, remarks strings.Builder
		root := rootCommand()
		root.SetOut(&out)
		root.SetErr(&remarks)
		root.SetArgs(append([]string{cobra.ShellCompRequestCmd}, strings.Split(typed, " ")...))
		err := root.Execute()
		// 4 is "no file names"
		if got := strings.Join(strings.Fields(out.String()), " "); err != nil || got != want+" :4" {
			t.Errorf("%q: got %q, %v; want %q", typed, got, err, want)
		}
	}
}
