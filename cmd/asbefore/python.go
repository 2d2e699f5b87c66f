package main

import (
	"github.com/spf13/cobra"

	"asbefore/history"
	"asbefore/internal/python"
)

// useProjectsPython makes the project's own virtual environment the default of --python, unless another is active.
func useProjectsPython(cmd *cobra.Command, _ []string) error {
	flag := cmd.Flag("python")
	isStudy := cmd.Flag("mirror") != nil // its projects are not the one around the current folder
	if flag == nil || flag.Value.String() != "" || isStudy || python.IsChosen() {
		return nil
	}
	location := ""
	if repo := cmd.Flag("repo"); repo != nil {
		location = repo.Value.String()
	}
	return flag.Value.Set(python.In(history.VirtualEnvironment(cmd.Context(), location)))
}
