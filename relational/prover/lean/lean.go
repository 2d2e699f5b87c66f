// Package lean is the back end that has Lean 4 check a product.
//
// The printer (print*.go) writes two modules. Claim holds the two machines as definitions that can be run, and the
// statement that they agree. It is the only printed text that is trusted, it decides nothing about Python, and it
// never sees a sidecar. Proof proves that statement from the library in lib, which needs nothing but Lean.
//
// Each module is compiled by a Lean of its own, in a sandbox that lets it write only its own result. A sidecar can
// run code there, so nothing that those runs say is believed. A goal is proved when a last run, which executes none
// of the modules, has the kernel check their declarations again and finds the claim among them, on allowed axioms.
package lean

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"asbefore/internal/proc"
	"asbefore/internal/proc/sandbox"
	"asbefore/relational/prover/backend"
)

// oldest is the first 4.x whose grind has all that the library uses.
const oldest = 33

const advice = "install it with `micromamba create -n lean -c conda-forge lean4` or with elan, and name it with --lean"

// Lean is an installed Lean. It is safe for concurrent use.
type Lean struct {
	// prefix is the folder of the installation, and banner what it says of its version.
	prefix, banner, version string
	sandbox                 sandbox.Kind

	building sync.Mutex
}

var versionNumber = regexp.MustCompile(`^Lean \(version (4\.(\d+)\.[^,)]+)`)

// Find locates the named Lean, or for "" the one on PATH and else the default of the user's elan.
func Find(ctx context.Context, name string) (backend.Backend, error) {
	program, err := locate(name)
	if err != nil {
		return nil, fmt.Errorf("cannot find Lean: %w; %s", err, advice)
	}
	l := &Lean{}
	l.banner, err = ask(ctx, program, "--version")
	if err == nil {
		l.prefix, err = ask(ctx, program, "--print-prefix")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot run %s: %w; %s", program, err, advice)
	}
	found := versionNumber.FindStringSubmatch(l.banner)
	if found == nil {
		return nil, fmt.Errorf("%s is not Lean 4: it calls itself %.80q; %s", program, l.banner, advice)
	}
	if minor, _ := strconv.Atoi(found[2]); minor < oldest {
		return nil, fmt.Errorf("%s is Lean %s, and proofs need 4.%d or later; %s", program, found[1], oldest, advice)
	}
	l.version = found[1]
	var problems []string
	l.sandbox, problems = sandbox.Detect(ctx)
	if l.sandbox == sandbox.None {
		return nil, fmt.Errorf("a proof can make Lean run code, and no sandbox works here (%s); %s, "+
			"or choose another --backend", strings.Join(problems, "; "), sandbox.Remedy())
	}
	return l, nil
}

// Describe returns the version and the folder of the Lean that Find would give.
func Describe(ctx context.Context, name string) (string, error) {
	found, err := Find(ctx, name)
	if l, ok := found.(*Lean); ok {
		return l.version + " in " + l.prefix, nil
	}
	return "", err
}

func locate(name string) (string, error) {
	if name == "" {
		name = "lean"
		elan := os.Getenv("ELAN_HOME")
		if home, err := os.UserHomeDir(); elan == "" && err == nil {
			elan = filepath.Join(home, ".elan")
		}
		if _, err := exec.LookPath(name); err != nil {
			name, _ = exec.LookPath(filepath.Join(elan, "bin", name))
			if name == "" {
				return "", err
			}
		}
	}
	return proc.Executable(name)
}

// ask runs Lean with one flag. It does so in the root folder, so that no project's lean-toolchain file makes elan
// choose or download another Lean.
func ask(ctx context.Context, program, flag string) (string, error) {
	cmd := proc.Command(ctx, program, flag)
	cmd.Dir = "/"
	out, err := cmd.Output()
	if said := cmd.Log.String(); err != nil && said != "" {
		err = fmt.Errorf("%w: %.200s", err, said)
	}
	return strings.TrimSpace(string(out)), err
}

// Name is backend.Lean.
func (*Lean) Name() string { return backend.Lean }

// Expresses is false of every theory, since the audit admits no axiom.
func (*Lean) Expresses(backend.Theory) bool { return false }

// Print returns the library and the goal's modules.
func (*Lean) Print(goal backend.Goal) backend.Evidence {
	files := map[string]string{}
	var compiled, audited []string
	for _, module := range Library() {
		files[module.Name+".lean"] = module.Text
		if module.Name != Audit {
			compiled = append(compiled, module.Name)
		}
	}
	for _, module := range Print(goal.Title, goal.Product) {
		files[module.Name+".lean"] = module.Text
		compiled, audited = append(compiled, module.Name), append(audited, `"$LEAN_PATH/`+module.Name+`.olean"`)
	}
	const script = `(export LEAN_PATH="$(mktemp -d)"; ` +
		`for m in %s; do lean -o "$LEAN_PATH/$m.olean" $m.lean || exit; done; ` +
		`lean --run %s.lean %s)`
	command := fmt.Sprintf(script, strings.Join(compiled, " "), Audit, strings.Join(audited, " "))
	return backend.Evidence{Files: files, Command: command, Expect: verdict}
}
