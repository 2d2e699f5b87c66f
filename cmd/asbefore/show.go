package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"asbefore/cmd/internal/show"
	"asbefore/cmd/internal/workspace"
	"asbefore/reports"
)

const showHelp = `Print what asbefore makes of each selected callable: the types that are certain
and those that are guessed, the IR of both versions, and the Dafny product.
It runs neither the project's code nor Dafny.`

func showCommand() *cobra.Command {
	var options workspace.Options
	cmd := &cobra.Command{
		Use:     "show [OLD [NEW]] [PATH[::QUALNAME]...]",
		Short:   "Print the types, the IR and the product of callables",
		Long:    showHelp,
		Example: "  asbefore show HEAD src/shop/cart.py::Cart.total",
		RunE: func(cmd *cobra.Command, _ []string) error {
			text, err := show.Run(cmd.Context(), options)
			if err != nil {
				return err
			}
			var out strings.Builder
			for line := range strings.Lines(text) {
				out.WriteString(reports.Line(strings.TrimSuffix(line, "\n")) + "\n")
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), out.String())
			return err
		},
	}
	addRevisionFlags(cmd, &options)
	hideFlags(cmd, "dafny", "cvc5", "lean")
	return cmd
}
