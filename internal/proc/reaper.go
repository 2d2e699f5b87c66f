package proc

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// reaperName is the name under which this executable acts as the reaper: a process that waits for its parent to end,
// however that happens, and then cleans up after it. It knows that the parent has ended when its input does.
//
// Linux's parent-death signal is not enough: it does not reach the solver that Dafny starts, and macOS has none.
const reaperName = "asbefore-reaper"

func init() {
	if os.Args[0] == reaperName {
		reap(os.Stdin)
		os.Exit(0)
	}
}

// leftover is something to clean up: a process group with the signal that stops it, or a temporary folder.
type leftover struct {
	Group  int
	Signal syscall.Signal
	Folder string
}

// message tells the reaper that a leftover now exists, or that it is gone.
type message struct {
	leftover
	Gone bool
}

func reap(messages io.Reader) {
	left := map[leftover]bool{}
	for decoder := json.NewDecoder(messages); ; {
		var m message
		if decoder.Decode(&m) != nil {
			break
		}
		if m.Gone {
			delete(left, m.leftover)
		} else {
			left[m.leftover] = true
		}
	}
	for l := range left {
		if l.Group > 1 { // kill takes 0 for our own group, and -1 for every process
			_ = syscall.Kill(-l.Group, l.Signal)
		}
	}
	for l := range left {
		if l.Folder != "" {
			removeWithRetries(l.Folder)
		}
	}
}

// removeWithRetries allows for a program that was just killed and is still writing.
func removeWithRetries(folder string) {
	for tries := 0; Remove(folder) != nil && tries < 20; tries++ {
		time.Sleep(50 * time.Millisecond)
	}
}

var reaper struct {
	once     sync.Once
	messages io.WriteCloser // nil if it did not start, which matters only if this process is killed
	cmd      *exec.Cmd
}

func startReaper() {
	self, err := os.Executable()
	if err != nil {
		return
	}
	cmd := &exec.Cmd{Path: self, Args: []string{reaperName}, Dir: "/", SysProcAttr: &syscall.SysProcAttr{Setsid: true}}
	messages, err := cmd.StdinPipe()
	if err == nil && cmd.Start() == nil {
		reaper.cmd, reaper.messages = cmd, messages
	}
}

func track(l leftover)   { tellReaper(message{leftover: l}) }
func untrack(l leftover) { tellReaper(message{leftover: l, Gone: true}) }

func tellReaper(m message) {
	reaper.once.Do(startReaper)
	if reaper.messages != nil {
		_ = json.NewEncoder(reaper.messages).Encode(m)
	}
}

// Reap ends every Cmd and removes every TempFolder, for a program that is about to exit.
// It returns by the timeout; the reaper then finishes by itself.
func Reap(timeout time.Duration) {
	reaper.once.Do(func() {}) // wait for a reaper that is starting, and let none start later
	if reaper.messages == nil {
		return
	}
	_ = reaper.messages.Close()
	done := make(chan struct{})
	go func() {
		_ = reaper.cmd.Wait() // there is nobody left to tell
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(timeout):
	}
}
