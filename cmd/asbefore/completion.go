package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"asbefore/relational/prover/backend"
)

// completer is a flag's value that knows the words that it takes.
type completer interface {
	complete(typed string) []string
}

func (c *choice) complete(string) []string { return c.words }

func (backendList) complete(typed string) (lists []string) {
	before := typed[:strings.LastIndexByte(typed, ',')+1]
	for _, name := range backend.Names {
		if !slices.Contains(strings.Split(before, ","), name) {
			lists = append(lists, before+name)
		}
	}
	return lists
}

var completionExamples = map[string]string{
	"completion": "  source <(asbefore completion bash)",
	"bash":       "  source <(asbefore completion bash)",
	"zsh":        "  source <(asbefore completion zsh)",
	"fish":       "  asbefore completion fish | source",
	"powershell": "  asbefore completion powershell | Out-String | Invoke-Expression",
}

// addCompletion adds the completion command, and completes the values of the flags that the other commands have by now.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	eachCommand(root, func(cmd *cobra.Command) {
		if cmd.Example == "" {
			cmd.Example = completionExamples[cmd.Name()]
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if value, ok := flag.Value.(completer); ok {
				// It fails only for a flag that is missing, or registered twice.
				_ = cmd.RegisterFlagCompletionFunc(flag.Name,
					func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
						return value.complete(typed), cobra.ShellCompDirectiveNoFileComp
					})
			}
		})
	})
}

func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, child := range cmd.Commands() {
		eachCommand(child, visit)
	}
}
