package history

import (
	"os"
	"testing"
)

func TestOnlyTheUsersOwnVirtualEnvironmentIsFound(t *testing.T) {
	r := newRepo(t)
	finds := func(from, want string) {
		t.Helper()
		if want != "" {
			want = r.in(want).path
		}
		if got := VirtualEnvironment(t.Context(), r.in(from).path); got != want {
			t.Errorf("from %s: got %q, want %q", from, got, want)
		}
	}
	r.write(files{"../.venv/pyvenv.cfg": "", "venv/__init__.py": "", "unpacked/.venv/pyvenv.cfg": ""})
	finds("unpacked", "")
	r.write(files{".venv/pyvenv.cfg": "", "pkg/venv/pyvenv.cfg": ""})
	finds(".", ".venv")
	finds("docs", ".venv")
	finds("pkg", "pkg/venv")

	// A commit can bring a whole environment, a link to one, or one file of the user's.
	r.write(files{"pkg/venv/lib/run.pth": "", "tools/pyvenv.cfg": ""})
	r.must(os.Symlink("../tools", r.in("docs/.venv").path))
	r.git("add", "pkg/venv/lib", "tools")
	finds("pkg", ".venv")
	finds("docs", ".venv")
	r.git("add", ".venv")
	finds(".", "")
}
