package python

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheUsersEnvironmentComesBeforeATools(t *testing.T) {
	root := t.TempDir()
	const own = "pyvenv.cfg bin/asbefore z3_solver-5.5.0.0 asbefore-1.0 pip-25.0"
	for name, holds := range map[string]string{
		"system": "", "conda": "", "project": "pyvenv.cfg requests-2.0", "hook": own, "both": own + " requests-2.0",
		"uv/archive-v0/tool": "pyvenv.cfg pre_commit-4.0 ../../CACHEDIR.TAG", "tool": "pyvenv.cfg uv-receipt.toml",
	} {
		for file := range strings.FieldsSeq("bin/python bin/python3 " + holds) {
			if strings.HasSuffix(file, ".0") {
				file = "lib/python3.13/site-packages/" + file + ".dist-info/RECORD"
			}
			file = filepath.Join(root, name, file)
			if os.MkdirAll(filepath.Dir(file), 0o755) != nil || os.WriteFile(file, nil, 0o755) != nil {
				t.Fatal("cannot write", file)
			}
		}
	}
	const hooked = "VIRTUAL_ENV=hook PRE_COMMIT=1"
	const unset = "VIRTUAL_ENV CONDA_PREFIX CONDA_DEFAULT_ENV PRE_COMMIT "
	for name, c := range map[string]struct {
		path, variables, want string
		chosen                bool
	}{
		"nothing active":       {"system", "", "system", false},
		"active":               {"system", "VIRTUAL_ENV=project CONDA_PREFIX=conda", "project", true},
		"only on PATH":         {"project system", "", "project", true},
		"made for asbefore":    {"hook system", "VIRTUAL_ENV=hook", "hook", false},
		"installed in it":      {"both system", "VIRTUAL_ENV=both PRE_COMMIT=1", "both", true},
		"uvx":                  {"hook system", "", "system", false},
		"pre-commit":           {"hook project conda", hooked + " CONDA_PREFIX=conda", "project", true},
		"pre-commit, inactive": {"hook system", hooked, "system", false},
		"pre-commit, conda":    {"hook conda", hooked + " CONDA_PREFIX=conda", "conda", true},
		"uvx pre-commit":       {"hook uv/archive-v0/tool tool project", hooked, "project", true},
		"conda's base":         {"conda", "CONDA_PREFIX=conda CONDA_DEFAULT_ENV=base", "conda", false},
	} {
		t.Run(name, func(t *testing.T) {
			var folders []string
			for name := range strings.FieldsSeq(c.path) {
				folders = append(folders, filepath.Join(root, name, "bin"))
			}
			t.Setenv("PATH", strings.Join(folders, ":"))
			for setting := range strings.FieldsSeq(unset + c.variables) {
				variable, value, _ := strings.Cut(setting, "=")
				if value != "" && has(root, value) {
					value = filepath.Join(root, value)
				}
				t.Setenv(variable, value)
			}
			if got := Default(); prefixOf(got) != filepath.Join(root, c.want) || IsChosen() != c.chosen {
				t.Errorf("got %s, chosen: %v; want %s, %v", got, IsChosen(), c.want, c.chosen)
			}
		})
	}
}
