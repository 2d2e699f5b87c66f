package main

import (
	"github.com/spf13/cobra"

	"asbefore/cmd/internal/propose"
)

const acceptHelp = `Check each function's candidate against its signature, and save it as
MODULE.QUALNAME.accepted.json, which verify, guard and compare then read.

Read the candidate first, and edit it if need be. Accepting proves nothing:
run "asbefore verify" next.`

func acceptCommand() *cobra.Command {
	var replace bool
	cmd := &cobra.Command{
		Use:     "accept PATH[::QUALNAME]...",
		Short:   "Take candidate contracts as your own",
		Long:    acceptHelp,
		Example: "  asbefore accept shop.py::share\n  asbefore accept src/shop --replace",
		RunE: func(cmd *cobra.Command, args []string) error {
			const written, kept = "Accepted for %s, not yet verified: %s", "Already accepted for %s: %s"
			return eachOutcome(cmd, args, written, kept,
				func(s *propose.Selection, report func(propose.Outcome)) error {
					return s.Accept(replace, report)
				})
		},
	}
	cmd.Flags().BoolVar(&replace, "replace", false, "replace a contract that was accepted before")
	cmd.Flags().String("python", "", pythonUsage)
	return cmd
}
