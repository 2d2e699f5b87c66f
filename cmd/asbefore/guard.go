package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"asbefore/cmd/internal/guard"
	"asbefore/cmd/internal/workspace"
	"asbefore/internal/wholefile"
)

const guardHelp = `Write a Python module that wraps functions with checks of what their proofs assume:
exact types, no mutable object passed twice, and preconditions. It needs only the
standard library, and refuses to be imported once the source has changed.

Callables are selected as by verify. Each is verified first, and the module and
standard error say whether it was proved or is only guarded.

Exit status:
  0  the module was written, whether or not anything was proved
  3  asbefore could not do its job, or a contract is malformed`

const guardExamples = `  asbefore guard shop.py -o shop_guarded.py
  asbefore guard shop.py::share --requires 'people > 0' --no-verify
  asbefore guard src/shop --postconditions --fallback -o src/shop/guarded.py`

func guardCommand() *cobra.Command {
	var options workspace.Options
	var claims workspace.Claims
	var guarding guard.Options
	var out string
	cmd := &cobra.Command{
		Use:     "guard PATH[::QUALNAME]...",
		Short:   "Write a module that checks types and contracts at run time",
		Long:    guardHelp,
		Example: guardExamples,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := guard.MayReplace(out); err != nil {
				return err
			}
			guards, err := withProgress(&options, func() (*guard.Guards, error) {
				return guard.Run(cmd.Context(), options, claims, guarding)
			})
			if err != nil {
				return err
			}
			if out == "" || out == "-" {
				_, err = io.WriteString(cmd.OutOrStdout(), guards.Text)
			} else if err = wholefile.Write(out, []byte(guards.Text)); err != nil {
				err = fmt.Errorf("%w; give --out a file that can be written", err)
			}
			if err == nil {
				guards.Summarise(cmd.ErrOrStderr())
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&out, "out", "o", "", "write the module to `FILE` (default: standard output)")
	flags.BoolVar(&guarding.Postconditions, "postconditions", false, "check postconditions too")
	flags.BoolVar(&guarding.Fallback, "fallback", false,
		"when a check fails or the source has changed, warn and call the original unguarded")
	flags.BoolVar(&guarding.AllowAliasing, "allow-aliasing", false, "let one mutable object be passed in two places")
	flags.BoolVar(&guarding.NoVerify, "no-verify", false, "run no prover, and mark every function as only guarded")
	flags.BoolVar(&options.NoExec, "no-exec", false, "never run the project's code, and so give no counterexamples")
	flags.BoolVar(&options.Unsandboxed, "allow-unsandboxed", false,
		"in CI, run the project's code even where no sandbox works")
	addSelectionFlags(cmd, &options, &claims)
	addToolFlags(cmd, &options)
	addBackendFlags(cmd, &options)
	return cmd
}
