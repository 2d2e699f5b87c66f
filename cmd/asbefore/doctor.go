package main

import (
	"slices"

	"github.com/spf13/cobra"

	"asbefore/compare"
	"asbefore/internal/result"
	"asbefore/reports"
)

func doctorCommand() *cobra.Command {
	var options compare.Options
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Try Python, the provers and the sandbox, and say how to get what is missing",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			tools := compare.Doctor(cmd.Context(), options)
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
	return cmd
}
