package wholefile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func holds(t *testing.T, name, want string) {
	t.Helper()
	if got, err := os.ReadFile(name); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func TestAWriteThatIsCutShortLeavesWhatWasThere(t *testing.T) {
	t.Chdir(t.TempDir())
	var limit syscall.Rlimit
	must(t, os.WriteFile("old", []byte("kept"), 0o644), syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	const most = 1 << 20 // with room for the log that go test keeps
	tooMuch := make([]byte, most+1)
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: most, Max: limit.Max}))
	errs := []error{Write("old", tooMuch), WriteUnsynced("old", tooMuch), Write("new", tooMuch)}
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	got := fmt.Sprint(errs)
	if got != "[write old: file too large write old: file too large write new: file too large]" {
		t.Error(got)
	}
	holds(t, "old", "kept")
	if left, _ := os.ReadDir("."); len(left) != 1 {
		t.Error(left)
	}
}

func TestAFileKeepsItsModeAndOwner(t *testing.T) {
	t.Chdir(t.TempDir())
	defer syscall.Umask(syscall.Umask(0o027))
	owner := os.Getuid()
	if owner == 0 {
		owner = 1234
	}
	must(t, os.WriteFile("old", nil, 0o600), os.Chmod("old", 0o775), os.Chown("old", owner, -1))
	must(t, Write("old", []byte("1")), WriteUnsynced("new", []byte("2")))
	holds(t, "old", "1")
	holds(t, "new", "2")
	old, _ := os.Stat("old")
	made, _ := os.Stat("new")
	if uid := int(old.Sys().(*syscall.Stat_t).Uid); old.Mode() != 0o775 || uid != owner || made.Mode() != 0o640 {
		t.Errorf("got %v of user %d, and %v", old.Mode(), uid, made.Mode())
	}
}

func TestALinkIsWrittenThrough(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("a/b", 0o755), os.Symlink("a/b", "folder"), os.Symlink("../file", "a/b/inner"))
	must(t, os.Symlink("folder/inner", "outer"))
	for _, text := range []string{"while the target is missing", "once it is there"} {
		must(t, Write("outer", []byte(text)))
		holds(t, "a/file", text)
	}
}

func TestWhatIsOpenIsAppendedTo(t *testing.T) {
	t.Chdir(t.TempDir())
	log, err := os.OpenFile("log", os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
	must(t, err)
	defer log.Close()
	must(t, os.Symlink(fmt.Sprint("/dev/fd/", log.Fd()), "stdout"), syscall.Mkfifo("pipe", 0o600))
	fmt.Fprint(log, "1")
	must(t, Write("stdout", []byte("2")))
	fmt.Fprint(log, "3")
	holds(t, "log", "123")

	pipe, err := os.OpenFile("pipe", os.O_RDONLY|syscall.O_NONBLOCK, 0)
	must(t, err)
	defer pipe.Close()
	must(t, Write("pipe", []byte("through")))
	if got, err := io.ReadAll(pipe); string(got) != "through" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestWhatCannotBeWrittenIsNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("folder", 0o755), os.Symlink("loop", "loop"), os.WriteFile("locked", nil, 0o444))
	causes := map[string]error{"folder": syscall.EISDIR, "none/file": fs.ErrNotExist, "loop": syscall.ELOOP}
	if os.Getuid() != 0 {
		causes["locked"] = fs.ErrPermission
	}
	for name, cause := range causes {
		err := Write(name, []byte("x"))
		if !errors.Is(err, cause) || !strings.HasPrefix(err.Error(), "write "+name+": ") {
			t.Errorf("%s: got %v, want %v", name, err, cause)
		}
	}
}
