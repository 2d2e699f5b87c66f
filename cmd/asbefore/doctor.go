package main

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"asbefore/cmd/internal/doctor"
	"asbefore/cmd/internal/workspace"
	"asbefore/internal/cache"
	"asbefore/internal/result"
	"asbefore/reports"
)

func doctorCommand() *cobra.Command {
	var options workspace.Options
	var prepare bool
	cmd := &cobra.Command{
		Use:     "doctor",
		Short:   "Try Python, the provers and the sandbox, and say how to get what is missing",
		Example: "  asbefore doctor --prepare\n  asbefore doctor --python .venv/bin/python",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			tools := doctor.Run(cmd.Context(), options)
			options.Cache = cmp.Or(options.Cache, cache.DefaultFolder())
			if prepare {
				tools = append(tools, doctor.Prepare(cmd.Context(), options))
			}
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			if err := reports.Doctor(cmd.OutOrStdout(), tools, outputStyle()); err != nil {
				return err
			}
			if slices.ContainsFunc(tools, func(tool result.Tool) bool { return tool.Problem != "" }) {
				return statusFailed
			}
			return nil
		},
	}
	addToolFlags(cmd, &options)
	addCacheFlag(cmd, &options)
	cmd.Flags().BoolVar(&prepare, "prepare", false,
		"also compile Dafny 2.3 and asbefore's own Python into the cache, so that each run starts sooner")
	return cmd
}
