package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"asbefore/cmd/internal/allow"
	"asbefore/cmd/internal/workspace"
	"asbefore/reports"
)

const allowHelp = `Record in pyproject.toml that an edit is intended. Its result stays in the report,
and no longer fails the run. The allowance lapses when that edit changes again.

NAME is a callable's, <module>, <file> or <upgrade>; quote the last three for the shell.
The edit is the one from where this branch left --base to the working tree. An upgrade
is the one between --old-python and --new-python.`

func allowCommand() *cobra.Command {
	var options workspace.Options
	var base, reason string
	cmd := &cobra.Command{
		Use:   "allow PATH::NAME --reason TEXT",
		Short: "Accept one intended edit",
		Long:  allowHelp,
		Example: `  asbefore allow shop.py::share --base main --reason "large totals were rounded wrongly"
  asbefore allow 'shop/rates.json::<file>' --base main --reason "the rate rose"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usageError(cmd, errors.New("name one change, as PATH::NAME"))
			}
			file, err := allow.Run(cmd.Context(), options, base, args[0], reason)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(),
				reports.Line(fmt.Sprintf("Allowed %s in %s; commit it with the change.", args[0], file)))
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&reason, "reason", "", "the `TEXT` that reports show for it")
	flags.StringVar(&base, "base", "HEAD", "the branch or `REV` that the change is to be compared with")
	flags.StringVar(&options.Repo, "repo", "", "the repository's `DIR` (default: the one around the current folder)")
	flags.StringVar(&options.Python, "python", "", pythonUsage)
	addEnvironmentFlags(cmd, &options)
	return cmd
}
