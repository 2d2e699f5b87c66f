package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"asbefore/cmd/internal/workspace"
	"asbefore/relational/prover"
	"asbefore/relational/prover/backend"
	"asbefore/reports"
)

// choice is a flag that takes one of some words. The first is its default.
type choice struct {
	value string
	words []string
}

func newChoice(words ...string) *choice { return &choice{words[0], words} }

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.words, "|") }

func (c *choice) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("choose one of %s", strings.Join(c.words, ", "))
	}
	c.value = word
	return nil
}

const (
	pythonUsage = "the Python `EXE` whose semantics and packages apply (default: the active environment's, or .venv's)"
	repoUsage   = "the repository's `DIR|URL` (default: the one around the current folder)"
)

// addToolFlags adds the flags that name other programs.
func addToolFlags(cmd *cobra.Command, options *workspace.Options) {
	flags := cmd.Flags()
	flags.StringVar(&options.Python, "python", "", pythonUsage)
	flags.StringVar(&options.Dafny, "dafny", "", "the Dafny `EXE` (default: dafny, on PATH)")
	flags.StringVar(&options.Z3, "z3", "", "the Z3 `EXE` (default: z3, beside asbefore or on PATH)")
	flags.StringVar(&options.CVC5, "cvc5", "", "the cvc5 `EXE` (default: cvc5, on PATH)")
	flags.StringVar(&options.Lean, "lean", "", "the Lean `EXE` (default: lean, on PATH)")
}

// hideFlags keeps out of the help some flags that a command accepts and has no use for.
func hideFlags(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		cmd.Flags().Lookup(name).Hidden = true
	}
}

// backendList is a flag that takes names of back ends, with commas or by being repeated.
type backendList struct{ names *[]string }

func (b backendList) String() string { return strings.Join(*b.names, ",") }
func (b backendList) Type() string   { return strings.Join(backend.Names, ",") }

func (b backendList) Set(list string) error {
	for name := range strings.SplitSeq(list, ",") {
		*b.names = append(*b.names, strings.TrimSpace(name))
	}
	return prover.Validate(*b.names)
}

// addBackendFlags adds the flags that choose what checks a proof. With addToolFlags, they make up options.Provers.
func addBackendFlags(cmd *cobra.Command, options *workspace.Options) {
	flags := cmd.Flags()
	flags.Var(backendList{&options.Backends}, "backend",
		"the provers that must all agree (default: dafny if it is installed, or else smt)")
	flags.BoolVar(&options.BothSolvers, "both-solvers", false,
		"demand that cvc5 confirms what Z3 proves; it adds smt to the back ends")
}

// addRevisionFlags adds the flags of every command that takes [OLD [NEW]] [PATH[::QUALNAME]...].
func addRevisionFlags(cmd *cobra.Command, options *workspace.Options) {
	flags := cmd.Flags()
	flags.StringVar(&options.Repo, "repo", "", repoUsage)
	flags.BoolVar(&options.Staged, "staged", false,
		"take what is about to be committed as the new revision, and HEAD as the old unless one is named")
	flags.StringArrayVar(&options.Assume, "assume", nil,
		"narrow the domain by a Python `EXPR` over the parameters; may be repeated")
	flags.DurationVar(&options.Timeout, "timeout", workspace.DefaultTimeout,
		"the wall-clock limit for one edit, the start of provers aside")
	flags.StringVar(&options.Config, "config", "",
		"take [tool.asbefore] from `FILE` (default: the new revision's pyproject.toml)")
	flags.StringArrayVar(&options.Overlays, "overlay", nil,
		"attach the contracts in a TOML `FILE` to both revisions; may be repeated")
	flags.StringArrayVar(&options.OldOverlays, "old-overlay", nil,
		"attach the contracts in a TOML `FILE` to the old revision; may be repeated")
	flags.StringArrayVar(&options.NewOverlays, "new-overlay", nil,
		"attach the contracts in a TOML `FILE` to the new revision; may be repeated")
	addToolFlags(cmd, options)
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		options.Args = args
		if options.Timeout <= 0 {
			return usageError(cmd, errors.New("--timeout must be above zero"))
		}
		if !flags.Changed("timeout") {
			options.Timeout = 0 // the project's settings may give one
		}
		return nil
	}
}

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// outputStyle fits text to standard output.
func outputStyle() reports.Style {
	width, _, _ := term.GetSize(int(os.Stdout.Fd()))
	return reports.Style{Width: max(width, 0), Color: isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == ""}
}
