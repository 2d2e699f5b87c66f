package sandbox

import (
	"bytes"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

// reaperName is the name under which this executable waits for its parent to end, however that happens, and then
// clears up after it. A parent-death signal would not reach the solver that Dafny starts, and macOS has none.
const reaperName = "asbefore-reaper"

func init() {
	if os.Args[0] == reaperName {
		reap(os.Stdin)
		os.Exit(0)
	}
}

// leftover is a process group or a temporary folder.
type leftover struct {
	Group  int
	Folder string
}

type notice struct {
	leftover
	Gone bool
}

func reap(notices io.Reader) {
	left := map[leftover]bool{}
	for decoder := json.NewDecoder(notices); ; {
		var n notice
		if decoder.Decode(&n) != nil {
			break
		}
		if left[n.leftover] = true; n.Gone {
			delete(left, n.leftover)
		}
	}
	for l := range left {
		if l.Group > 1 {
			_ = syscall.Kill(-l.Group, syscall.SIGKILL)
		}
	}
	for l := range left {
		// What was just killed may still be writing.
		for tries := 0; l.Folder != "" && Remove(l.Folder) != nil && tries < 20; tries++ {
			time.Sleep(50 * time.Millisecond)
		}
	}
}

var reaper struct {
	once    sync.Once
	notices io.WriteCloser // nil if it did not start, which costs only the clearing up after a kill
	cmd     *exec.Cmd
}

func startReaper() {
	self, err := os.Executable()
	if err != nil {
		return
	}
	cmd := &exec.Cmd{Path: self, Args: []string{reaperName}, Dir: "/", SysProcAttr: &syscall.SysProcAttr{Setsid: true}}
	if notices, err := cmd.StdinPipe(); err == nil && cmd.Start() == nil {
		reaper.cmd, reaper.notices = cmd, notices
	}
}

func tell(n notice) {
	if reaper.once.Do(startReaper); reaper.notices != nil {
		_ = json.NewEncoder(reaper.notices).Encode(n)
	}
}

// Reap ends every Cmd and removes every TempFolder, for a program that is about to exit.
// It waits no longer than patience; what is left then goes on being removed.
func Reap(patience time.Duration) {
	if reaper.once.Do(func() {}); reaper.notices == nil {
		return
	}
	_ = reaper.notices.Close()
	done := make(chan struct{})
	go func() {
		_ = reaper.cmd.Wait() // there is nobody left to tell
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(patience):
	}
}

// TempFolder makes a temporary folder that does not outlast this process. Its path has no links in it.
func TempFolder(pattern string) (folder string, remove func(), err error) {
	if folder, err = os.MkdirTemp("", pattern); err != nil {
		return "", nil, err
	}
	if folder, err = filepath.Abs(folder); err != nil {
		return "", nil, err
	}
	if folder, err = filepath.EvalSymlinks(folder); err != nil {
		return "", nil, err
	}
	l := leftover{Folder: folder}
	tell(notice{leftover: l})
	return folder, func() { tell(notice{l, Remove(l.Folder) == nil}) }, nil
}

// Remove deletes a folder in which a program may have taken permissions away.
func Remove(folder string) error {
	if os.RemoveAll(folder) == nil {
		return nil
	}
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(folder)
}

// Cmd is a program that does not outlast its context or this process. Nor does anything that it starts.
type Cmd struct{ *exec.Cmd }

// Tie takes a command from exec.CommandContext.
func Tie(cmd *exec.Cmd) *Cmd {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return &Cmd{cmd}
}

// Start is as in package exec.
func (c *Cmd) Start() error {
	reaper.once.Do(startReaper)
	err := c.Cmd.Start()
	if err == nil {
		tell(notice{leftover: leftover{Group: c.Process.Pid}})
	}
	return err
}

// Wait also ends what the program left running, as Dafny can leave its solver.
func (c *Cmd) Wait() error {
	if c.Process == nil || c.ProcessState != nil {
		return c.Cmd.Wait()
	}
	err := c.Cmd.Wait()
	_ = c.Cancel()
	tell(notice{leftover{Group: c.Process.Pid}, true})
	return err
}

// Run is as in package exec.
func (c *Cmd) Run() error {
	if err := c.Start(); err != nil {
		return err
	}
	return c.Wait()
}

// Output returns the program's standard output.
func (c *Cmd) Output() ([]byte, error) {
	var said bytes.Buffer
	c.Stdout = &said
	err := c.Run()
	return said.Bytes(), err
}

// CombinedOutput returns the program's standard output and standard error.
func (c *Cmd) CombinedOutput() ([]byte, error) {
	var said bytes.Buffer
	c.Stdout, c.Stderr = &said, &said
	err := c.Run()
	return said.Bytes(), err
}
