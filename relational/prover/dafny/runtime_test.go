package dafny

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"asbefore/internal/proc"
	"asbefore/internal/proc/sandbox"
)

// Each layout is in a home folder, and is a chain of scripts that ends in the installed Dafny. The last runs it only if
// it can read its own files and none that is named secret.
var layouts = map[string]string{
	"Homebrew": `brew/bin/dafny
-- brew/bin/dafny --
-> ../Cellar/dafny/4/bin/dafny
-- brew/Cellar/dafny/4/bin/dafny --
#!/bin/sh
exec "ROOT/brew/opt/dotnet@8/bin/dotnet" "ROOT/brew/Cellar/dafny/4/libexec/Dafny.dll" "$@"
-- brew/Cellar/dafny/4/libexec/Dafny.dll --
-- brew/opt/dotnet@8 --
-> ../Cellar/dotnet@8/8
-- brew/Cellar/dotnet@8/8/bin/dotnet --
#!/bin/sh
cat "$1" && shift && LAST
-- brew/etc/secret --
`,
	"a .NET tool": `.dotnet/tools/dafny
-- .dotnet/tools/dafny --
#!/bin/sh
here=$(dirname "$0")
exec "$DOTNET_ROOT"/dotnet "$here"/.store/payload "$@"
-- .dotnet/tools/.store/payload --
-- .dotnet/dotnet --
#!/bin/sh
cat "$1" "$DOTNET_ROOT"/shared/runtime && shift && LAST
-- .dotnet/shared/runtime --
-- .dotnet/corefx/secret --
`,
	"a script in the home folder": `dafny
-- dafny --
#!/bin/sh
LAST
-- Dafny.dll --
`,
}

const besideEachLayout = `-- bin/z3 --
#!/bin/sh
exit 7
-- bin/secret --
-- secret --
`

func TestAConfinedDafnyStartsWhereverItIsInstalled(t *testing.T) {
	actual, err := Find(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	if sandbox.Strongest() == sandbox.None {
		t.Skip("no sandbox works here")
	}
	for name, layout := range layouts {
		t.Run(name, func(t *testing.T) {
			home, archive := t.TempDir(), txtar.Parse([]byte(layout+besideEachLayout))
			last := "{ z3; [ $? = 7 ]; }" // the one on PATH
			for _, file := range archive.Files {
				if filepath.Base(file.Name) == "secret" {
					last += fmt.Sprintf(` && ! cat "%s"/%s`, home, file.Name)
				}
			}
			last += fmt.Sprintf(` 2>/dev/null && exec "%s" "$@"`, actual.Executable)
			for _, file := range archive.Files {
				text := strings.NewReplacer("LAST", last, "ROOT/", home+"/").Replace(string(file.Data))
				install(t, filepath.Join(home, file.Name), text)
			}
			d := *actual
			if d.Z3, err = proc.Executable("z3"); err != nil {
				t.Fatal(err)
			}
			d.Executable = filepath.Join(home, strings.TrimSpace(string(archive.Comment)))
			t.Setenv("HOME", home)
			t.Setenv("DOTNET_ROOT", filepath.Join(home, ".dotnet"))
			t.Setenv("PATH", filepath.Join(home, "bin")+":"+os.Getenv("PATH"))
			expect(t, &d, trueGoal, Limits{Sandbox: true, PerGoal: time.Minute}, map[string]string{"True_1": "proved"})
		})
	}
}

// install writes a file, which is executable if it is a script, or else for "-> TARGET" a link.
func install(t *testing.T, path, text string) {
	t.Helper()
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	switch target, isLink := strings.CutPrefix(text, "-> "); {
	case err != nil:
	case isLink:
		err = os.Symlink(strings.TrimSpace(target), path)
	case strings.HasPrefix(text, "#!"):
		err = os.WriteFile(path, []byte(text), 0o700)
	default:
		err = os.WriteFile(path, []byte(text), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}
