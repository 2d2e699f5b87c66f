// Package doctor tries the programs that asbefore needs, and says how to get those that are missing or broken.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"asbefore/cmd/internal/workspace"
	"asbefore/encode"
	"asbefore/internal/cache"
	"asbefore/internal/proc"
	"asbefore/internal/proc/sandbox"
	"asbefore/internal/python"
	"asbefore/internal/result"
	"asbefore/relational/prover"
	"asbefore/relational/prover/dafny"
	"asbefore/relational/prover/lean"
	"asbefore/relational/prover/smt"
	"asbefore/witness"
)

// Run runs each program that a comparison with these options would, and says what it finds.
func Run(ctx context.Context, options workspace.Options) []result.Tool {
	cvc5, noCVC5 := smt.FindCVC5(ctx, options.CVC5)
	lean4, noLean := lean.Describe(ctx, options.Lean)
	return []result.Tool{
		checkPython(ctx, options), checkDafny(ctx, options), checkZ3(ctx, options),
		optional("cvc5", cvc5, noCVC5, options.CVC5, "only --backend smt uses it, to confirm Z3"),
		optional("Lean", lean4, noLean, options.Lean, "only --backend lean uses it"),
		checkSandbox(ctx),
	}
}

// Prepare does in options.Cache what each run would otherwise do again:
// it compiles Dafny 2.3 to machine code, and reads asbefore's own Python.
func Prepare(ctx context.Context, options workspace.Options) result.Tool {
	tool, chosen := result.Tool{Name: "cache", Found: "prepared in " + options.Cache}, options.Provers()
	var err error
	if chosen.Cache, err = cache.Open(options.Cache); err != nil {
		return result.Tool{Name: tool.Name, Problem: fmt.Sprintf("%v; name another folder with --cache-dir", err)}
	}
	prepared, err := prover.Prepare(ctx, chosen)
	if prepared {
		tool.Found = "Dafny is compiled into " + options.Cache
	}
	if err = cmp.Or(err, preparePython(ctx, options.Python, chosen.Cache)); err != nil {
		return result.Tool{Name: tool.Name, Problem: err.Error()}
	}
	return tool
}

func preparePython(ctx context.Context, executable string, store *cache.Cache) error {
	py, err := python.Start(ctx, executable)
	if err != nil {
		return err
	}
	defer py.Close()
	py.UseCache(store)
	_, err = encode.New(py, nil)
	return cmp.Or(err, witness.Prepare(py))
}

// optional describes a prover that may be missing. That is a problem only if the user named its executable.
func optional(name, found string, err error, named, use string) result.Tool {
	switch {
	case err == nil:
		return result.Tool{Name: name, Found: found}
	case named == "":
		return result.Tool{Name: name, Found: "not found; " + use}
	}
	return result.Tool{Name: name, Problem: err.Error()}
}

func checkPython(ctx context.Context, options workspace.Options) result.Tool {
	py, err := python.Start(ctx, options.Python)
	if err != nil {
		return result.Tool{Name: "Python", Problem: err.Error()}
	}
	defer py.Close()
	if err := witness.Try(ctx, py); err != nil {
		return result.Tool{Name: "Python", Problem: err.Error()}
	}
	return result.Tool{Name: "Python", Found: workspace.VersionOf(py) + " at " + py.Executable}
}

// checkDafny has Dafny prove a lemma, since one that starts may still fail to drive its solver.
func checkDafny(ctx context.Context, options workspace.Options) result.Tool {
	if options.Provers().LacksDafny() {
		return result.Tool{Name: "Dafny", Found: "not found; Z3 checks the proofs without it"}
	}
	unusable := func(err error) result.Tool {
		if options.Provers().DafnyIsOptional() {
			return result.Tool{Name: "Dafny", Found: "not used, and Z3 checks the proofs without it: " + err.Error()}
		}
		return result.Tool{Name: "Dafny", Problem: err.Error()}
	}
	d, err := dafny.Find(ctx, options.Dafny)
	if err != nil {
		return unusable(err)
	}
	d.Z3 = options.Z3
	tool := result.Tool{Name: "Dafny", Found: d.Version + " at " + d.Executable}
	lemma := dafny.TrivialLemma
	outcomes, err := d.Verify(ctx, []dafny.Decl{lemma}, []string{lemma.Name}, dafny.Limits{})
	if err != nil {
		return unusable(err)
	}
	if outcome := outcomes[lemma.Name]; !outcome.Proved {
		tool.Problem = fmt.Sprintf("it cannot prove a + a == 2 * a (%s); try another Z3 with --z3, or %s",
			outcome.Why, dafny.Remedy)
	}
	return tool
}

var z3Version = regexp.MustCompile(`Z3 version (\S+)`)

func checkZ3(ctx context.Context, options workspace.Options) result.Tool {
	name := smt.Z3(options.Z3)
	path, err := exec.LookPath(name)
	if err != nil {
		return result.Tool{Name: "Z3", Problem: fmt.Sprintf("cannot find %q; %s", name, smt.Remedy)}
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	said, _ := proc.Command(ctx, path, "--version").Output()
	match := z3Version.FindSubmatch(said)
	if match == nil {
		return result.Tool{Name: "Z3", Problem: fmt.Sprintf("%s does not print a Z3 version; %s", path, smt.Remedy)}
	}
	return result.Tool{Name: "Z3", Found: fmt.Sprintf("%s at %s", match[1], path)}
}

func checkSandbox(ctx context.Context) result.Tool {
	kind, problems := sandbox.Detect(ctx)
	tool := result.Tool{Name: "sandbox", Found: string(kind)}
	if kind == sandbox.None {
		tool.Problem = fmt.Sprintf("a project's code would run with your rights (%s); %s, or pass --no-exec for code "+
			"that you do not trust", strings.Join(problems, ", "), sandbox.Remedy())
	} else if gaps := kind.Gaps(); gaps != "" {
		tool.Found += " (" + gaps + ")"
	}
	return tool
}
