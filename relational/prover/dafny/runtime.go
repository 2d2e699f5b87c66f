package dafny

import (
	"os"
	"path/filepath"
	"strings"

	"asbefore/internal/proc"
)

// runtimePrograms returns the programs that Dafny may start or be started by, wherever they are installed,
// and the settings by which .NET is found. A confined Dafny has neither unless it is given them.
func runtimePrograms() (programs, settings []string) {
	for _, name := range []string{"z3", "dotnet", "mono"} {
		if path, err := proc.Executable(name); err == nil {
			programs = append(programs, path)
		}
	}
	for _, setting := range os.Environ() {
		name, value, _ := strings.Cut(setting, "=")
		switch {
		case strings.HasPrefix(name, "DOTNET_ROOT"):
			programs, settings = append(programs, filepath.Join(value, "dotnet")), append(settings, setting)
		case name == "DOTNET_ROLL_FORWARD" || name == "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT":
			settings = append(settings, setting)
		}
	}
	registered, _ := filepath.Glob("/etc/dotnet/install_location*") // the pattern is well formed
	for _, file := range registered {
		if root, err := os.ReadFile(file); err == nil {
			programs = append(programs, filepath.Join(strings.TrimSpace(string(root)), "dotnet"))
		}
	}
	return programs, settings
}
