package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"asbefore/cmd/internal/propose"
	"asbefore/internal/python"
	"asbefore/reports"
)

const proposeHelp = `Ask a model for the contract of each function that has "#@ intent" or "#@ equation"
lines. It sees those lines and the signature, and the body only with --body.

The reply is saved beside the module as MODULE.QUALNAME.candidate.json, never over an
existing one. It is unverified, and verify ignores it until "asbefore accept" is run.`

const proposeExamples = `  asbefore propose src/shop --model qwen2.5-coder
  asbefore propose shop.py::share --model NAME --endpoint https://models.example.com/v1 --api-key-env MODEL_KEY`

func proposeCommand() *cobra.Command {
	var chosen *modelFlags
	var withBody bool
	cmd := &cobra.Command{
		Use:     "propose PATH[::QUALNAME]... --model NAME",
		Short:   "Ask a model for candidate contracts",
		Long:    proposeHelp,
		Example: proposeExamples,
		RunE: func(cmd *cobra.Command, args []string) error {
			model, err := chosen.model(cmd)
			if err != nil {
				return err
			}
			const written, kept = "Proposed for %s, unverified: %s", "Kept the candidate for %s: %s"
			return eachOutcome(cmd, args, written, kept,
				func(s *propose.Selection, report func(propose.Outcome)) error {
					return s.Propose(cmd.Context(), model, withBody, report)
				})
		},
	}
	flags := cmd.Flags()
	chosen = addModelFlags(cmd, "the model's `NAME` at the endpoint", "timeout")
	flags.BoolVar(&withBody, "body", false, "also send each function's body")
	flags.String("python", "", pythonUsage)
	return cmd
}

// eachOutcome runs propose or accept, and prints a line for each file that was written or kept, and for each failure.
func eachOutcome(
	cmd *cobra.Command, args []string, written, kept string, work func(*propose.Selection, func(propose.Outcome)) error,
) error {
	if len(args) == 0 {
		return usageError(cmd, errors.New("name a file, a folder or a callable"))
	}
	py, err := python.Start(cmd.Context(), cmd.Flag("python").Value.String())
	if err != nil {
		return err
	}
	defer py.Close()
	selection, err := propose.Select(cmd.Context(), py, args)
	if err != nil {
		return err
	}
	defer selection.Close()
	var failure error
	say := func(indent, format string, args ...any) {
		if _, err := fmt.Fprintln(cmd.OutOrStdout(), indent+reports.Line(fmt.Sprintf(format, args...))); err != nil {
			failure = err
		}
	}
	err = work(selection, func(o propose.Outcome) {
		switch {
		case o.Err != nil:
			printError(cmd.ErrOrStderr(), o.Err)
			failure = statusFailed
		case o.Contract == nil:
			say("", kept, o.Callable, o.File)
		default:
			say("", written, o.Callable, o.File)
			for _, clause := range o.Contract.Requires {
				say("  ", "requires %s", clause)
			}
			for _, clause := range o.Contract.Ensures {
				say("  ", "ensures %s", clause)
			}
		}
	})
	if err != nil {
		return err
	}
	return failure
}
