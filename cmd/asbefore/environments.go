package main

import (
	"github.com/spf13/cobra"

	"asbefore/cmd/internal/workspace"
)

// addEnvironmentFlags adds the flags that give each side an environment of its own.
func addEnvironmentFlags(cmd *cobra.Command, options *workspace.Options) {
	flags := cmd.Flags()
	flags.StringVar(&options.OldPython, "old-python", "",
		"run the old side under `EXE`, with its packages; what differs from the new side's becomes edits")
	flags.StringVar(&options.NewPython, "new-python", "", "run the new side under `EXE`, with its packages")
}
