package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"asbefore/cmd/internal/api"
	"asbefore/reports"
)

// statusDrift is the exit status of `api check` when a file and the code disagree.
const statusDrift status = 1

const (
	apiWriteHelp = `Record the public functions, classes and methods of modules or packages: their
signatures, first docstring lines and exceptions, and each module's imports and
importers. With no PATH, bring the file up to date for the paths that it has.
Notes that you add outside the stubs are kept.`

	apiCheckHelp = `Compare interface files with the code, by content. A PATH is an interface file,
or a folder or module whose interface files are wanted. With none, check every
one in the tree.

Exit status: 0 they match, 1 one has drifted, 3 asbefore could not do its job.`

	apiTestsHelp = `Write two pytest files for each interface file: provider tests, which check each
recorded signature against the imported code, and consumer fixtures, which mock
each function and class with autospec. PATH is as for "api check".`
)

func apiCommand() *cobra.Command {
	var options api.Options
	cmd := &cobra.Command{
		Use:     "api",
		Short:   "Record the public interface in INTERFACE.md, and keep the code to it",
		Example: "  asbefore api write src/shop\n  asbefore api check",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usageError(cmd, fmt.Errorf("unknown command %q, not write, check or tests", args[0]))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.PersistentFlags().StringVar(&options.Python, "python", "",
		"the Python `EXE` that parses the code (default: the active environment's, or .venv's)")
	cmd.AddCommand(apiWriteCommand(&options), apiCheckCommand(&options), apiTestsCommand(&options))
	return cmd
}

func apiWriteCommand(options *api.Options) *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:     "write [PATH...]",
		Short:   "Record the public interface of modules or packages",
		Long:    apiWriteHelp,
		Example: "  asbefore api write src/shop\n  asbefore api write src/shop/cart.py --output docs/cart.md",
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Paths = args
			written, err := api.Write(cmd.Context(), *options, output)
			if err != nil {
				return err
			}
			return printWritten(cmd, written)
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", api.DefaultFile, "the Markdown `FILE` to write")
	return cmd
}

func apiCheckCommand(options *api.Options) *cobra.Command {
	format := newChoice("text", "json")
	cmd := &cobra.Command{
		Use:     "check [PATH...]",
		Short:   "Fail if an interface file and the code disagree",
		Long:    apiCheckHelp,
		Example: "  asbefore api check\n  asbefore api check docs/cart.md --format json",
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Paths = args
			drift, err := api.Check(cmd.Context(), *options)
			if err != nil {
				return err
			}
			write := reports.Drift
			if format.value == "json" {
				write = reports.JSON
			}
			if err := write(cmd.OutOrStdout(), drift); err != nil {
				return err
			}
			for _, file := range drift.Files {
				if file.Mismatches() > 0 {
					return statusDrift
				}
			}
			return nil
		},
	}
	cmd.Flags().Var(format, "format", "how to write the result")
	return cmd
}

func apiTestsCommand(options *api.Options) *cobra.Command {
	var folder string
	cmd := &cobra.Command{
		Use:     "tests [PATH...]",
		Short:   "Write provider tests and consumer fixtures for pytest",
		Long:    apiTestsHelp,
		Example: "  asbefore api tests\n  asbefore api tests --out tests/interface",
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Paths = args
			written, err := api.Tests(cmd.Context(), *options, folder)
			if err != nil {
				return err
			}
			return printWritten(cmd, written...)
		},
	}
	cmd.Flags().StringVar(&folder, "out", "tests", "the `DIR` to write them in")
	return cmd
}

func printWritten(cmd *cobra.Command, files ...api.Written) error {
	for _, file := range files {
		if _, err := fmt.Fprintln(cmd.OutOrStdout(), reports.Line(file.String())); err != nil {
			return err
		}
	}
	return nil
}
