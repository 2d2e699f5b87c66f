package lean

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"asbefore/internal/proc"
	"asbefore/internal/proc/sandbox"
)

// options are those of every run: one thread, with a stack of 64 MB, and 4 GB in all.
var options = []string{"--threads=1", "--tstack=65536", "--memory=4096"}

// mostOutput bounds what is read of a run, which may be a sidecar's.
const mostOutput = 1 << 20

// message is a line of Lean's output under --json.
type message struct {
	Severity, Data string
	Pos            struct{ Line int }
	module         string
}

func (m *message) Error() string {
	return fmt.Sprintf("%s.lean:%d: %s", m.module, m.Pos.Line, m.summary())
}

// summary is the start of the message, on one line.
func (m *message) summary() string { return phrase(m.Data) }

func phrase(text string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n\n")
	return fmt.Sprintf("%.200s", strings.Join(strings.Fields(first), " "))
}

// run starts Lean in the sandbox, with modules from the folders in imports, and returns what it printed.
// It is stopped at the first error that it reports, which is then returned as a *message.
func (l *Lean) run(ctx context.Context, imports []string, mounts []sandbox.Mount, args ...string) (string, error) {
	for _, folder := range append([]string{l.prefix}, imports...) {
		mounts = append([]sandbox.Mount{{Path: folder}}, mounts...)
	}
	leanPath := "LEAN_PATH=" + strings.Join(imports, string(os.PathListSeparator))
	policy := sandbox.Policy{Mounts: mounts, Env: []string{leanPath}}
	executable := filepath.Join(l.prefix, "bin", "lean")
	cmd := l.sandbox.Command(ctx, policy, slices.Concat([]string{executable}, options, args)...)
	var output strings.Builder
	var failure *message
	err := cmd.ScanLines(proc.Scan{Most: mostOutput, Combined: true}, func(line string) bool {
		output.WriteString(line + "\n")
		if said := new(message); json.Unmarshal([]byte(line), said) == nil && said.Severity == "error" {
			failure = said
		}
		return failure == nil
	})
	if failure != nil {
		return output.String(), failure
	}
	return output.String(), err
}

// compile writes a module into a folder and compiles it there. That folder is all that Lean can write.
func (l *Lean) compile(ctx context.Context, folder string, module Module, imports []string) (string, error) {
	base := filepath.Join(folder, module.Name)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	if err := os.WriteFile(base+".lean", []byte(module.Text), 0o644); err != nil {
		return "", err
	}
	// The kernel's work is much of a proof's, and the audit does it anyway.
	skip := fmt.Sprint("-Ddebug.skipKernelTC=", module.Name == Proof)
	output, err := l.run(ctx, slices.Concat(imports, []string{folder}), []sandbox.Mount{{Path: folder, Writable: true}},
		"--json", "--error=hasSorry", skip, "--root="+folder, "-o", base+".olean", base+".lean")
	if failure, ok := errors.AsType[*message](err); ok {
		failure.module = module.Name
	} else if err != nil {
		err = fmt.Errorf("%w: %s", err, phrase(output))
	}
	return output, err
}
