package main

import (
	"github.com/spf13/cobra"

	"asbefore/history"
	"asbefore/internal/python"
)

// useProjectsPython makes the project's own virtual environment the default of --python, unless another is active.
func useProjectsPython(cmd *cobra.Command, _ []string) error {
	given := func(name string) string {
		if flag := cmd.Flag(name); flag != nil {
			return flag.Value.String()
		}
		return ""
	}
	isStudy := cmd.Flag("mirror") != nil // its projects are not the one around the current folder
	isNamed := given("python") != "" || given("old-python") != "" && given("new-python") != ""
	if cmd.Flag("python") == nil || isNamed || isStudy || python.IsChosen() {
		return nil
	}
	return cmd.Flag("python").Value.Set(python.In(history.VirtualEnvironment(cmd.Context(), given("repo"))))
}
