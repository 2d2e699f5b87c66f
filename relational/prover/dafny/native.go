package dafny

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"asbefore/internal/proc"
)

// busiest are the libraries of Debian's Dafny that Mono spends longest compiling at each start.
var busiest = []string{
	"dafny/Dafny.exe", "dafny/DafnyPipeline.dll",
	"boogie/BoogieBasetypes.dll", "boogie/BoogieConcurrency.dll", "boogie/BoogieCore.dll",
	"boogie/BoogieExecutionEngine.dll", "boogie/BoogieGraph.dll", "boogie/BoogieVCExpr.dll",
	"boogie/BoogieVCGeneration.dll", "boogie/Provers.SMTLib.dll",
}

// RunsOnMono reports whether it is Dafny 2.3.
func (d *Dafny) RunsOnMono() bool {
	_, is := d.dialect.(dafny2)
	return is
}

// CompileNative compiles Dafny's libraries to machine code, in a folder that Native may then name.
// Mono passes over code that was compiled from another version of a library.
func (d *Dafny) CompileNative(ctx context.Context, folder string) error {
	for _, name := range busiest {
		library := filepath.Join(filepath.Dir(d.Executable), "../lib", name)
		cmd := proc.Command(ctx, "mono", "--aot=outfile="+filepath.Base(name)+".so", library)
		cmd.Dir = folder
		if said, err := cmd.CombinedOutput(); err != nil {
			lines := strings.Split(strings.TrimSpace(string(said)), "\n")
			const remedy = "it needs Debian's Dafny and `apt-get install binutils`"
			return fmt.Errorf("mono cannot compile %s (%w: %s); %s", name, err, lines[len(lines)-1], remedy)
		}
	}
	return nil
}

// nativeSettings tells Mono of the machine code. It splits the setting at spaces, and a list of folders at colons.
func (d *Dafny) nativeSettings(limits Limits) []string {
	if d.Native == "" || limits.Sandbox || strings.ContainsAny(d.Native, " \t\n:'\"\\") {
		return nil
	}
	return []string{"MONO_ENV_OPTIONS=--aot-path=" + d.Native}
}
