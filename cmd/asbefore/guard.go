package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"asbefore/cmd/internal/guard"
	"asbefore/cmd/internal/pipeline"
	"asbefore/internal/wholefile"
	"asbefore/reports"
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
	var options pipeline.Options
	var claims pipeline.Claims
	var guarding pipeline.Guarding
	var out string
	cmd := &cobra.Command{
		Use:     "guard PATH[::QUALNAME]...",
		Short:   "Write a module that checks types and contracts at run time",
		Long:    guardHelp,
		Example: guardExamples,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := mayReplace(out); err != nil {
				return err
			}
			guards, err := withProgress(&options, func() (*pipeline.Guards, error) { return pipeline.Guard(cmd.Context(), options, claims, guarding) })
			if err != nil {
				return err
			}
			if out == "" || out == "-" {
				_, err = io.WriteString(cmd.OutOrStdout(), guards.Text)
			} else if err = wholefile.Write(out, []byte(guards.Text)); err != nil {
				err = fmt.Errorf("%w; give --out a file that can be written", err)
			}
			if err == nil {
				summarise(cmd.ErrOrStderr(), guards)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&out, "out", "o", "", "write the module to `FILE` (default: standard output)")
	flags.BoolVar(&guarding.Postconditions, "postconditions", false, "check postconditions too")
	flags.BoolVar(&guarding.Fallback, "fallback", false, "when a check fails or the source has changed, warn and call the original unguarded")
	flags.BoolVar(&guarding.AllowAliasing, "allow-aliasing", false, "let one mutable object be passed in two places")
	flags.BoolVar(&guarding.NoVerify, "no-verify", false, "run no prover, and mark every function as only guarded")
	flags.BoolVar(&options.NoExec, "no-exec", false, "never run the project's code, and so give no counterexamples")
	flags.BoolVar(&options.Unsandboxed, "allow-unsandboxed", false, "in CI, run the project's code even where no sandbox works")
	addSelectionFlags(cmd, &options, &claims)
	addToolFlags(cmd, &options)
	addBackendFlags(cmd, &options)
	return cmd
}

// mayReplace refuses to write over anything but an earlier guard module.
func mayReplace(out string) error {
	info, err := os.Stat(out)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 && !info.IsDir() {
		return nil
	}
	text, unread := os.ReadFile(out)
	if err = cmp.Or(err, unread); err != nil {
		return fmt.Errorf("%w; give --out a file that can be written", err)
	}
	if !guard.IsModule(string(text)) {
		return fmt.Errorf("%s exists and is not a guard module; give --out another file", out)
	}
	return nil
}

func summarise(w io.Writer, guards *pipeline.Guards) {
	for _, s := range guards.Summaries {
		name := s.Original
		if _, qualified, _ := strings.Cut(name, "::"); qualified != s.Name {
			name += " (as " + s.Name + ")"
		}
		fmt.Fprintln(w, reports.Line(name+": "+s.Status))
		for _, text := range s.Unchecked {
			fmt.Fprintln(w, "  not checked:", reports.Line(text))
		}
	}
	for _, text := range guards.Skipped {
		fmt.Fprintln(w, "skipped", reports.Line(text))
	}
}
