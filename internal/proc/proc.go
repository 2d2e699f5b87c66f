// Package proc starts other programs, and makes sure that nothing of them is left behind.
//
// A Cmd runs in a process group of its own. The whole group ends when the Cmd's context does, when the program
// exits, and when this process ends, even by kill -9. What a program prints is held within bounds. A Resident is a
// Cmd that stays running to answer requests, and a Pool keeps idle ones.
//
// Nothing here limits what a program may do: package sandbox does that.
package proc

import (
	"context"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// mostOutput bounds what Output holds.
const mostOutput = 1 << 30

// Executable finds a program by a path that holds in any folder.
func Executable(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// Cmd is a program to run. Set its folder, environment and streams as in package exec.
type Cmd struct {
	*exec.Cmd
	// Log holds the program's standard error, unless Stderr is changed. Read it once the program has ended.
	Log Log

	ctx    context.Context
	stop   context.CancelFunc
	signal syscall.Signal // with which the group is stopped
}

// Command prepares a program, which is killed when ctx ends.
func Command(ctx context.Context, program string, args ...string) *Cmd {
	c := &Cmd{signal: syscall.SIGKILL}
	c.ctx, c.stop = context.WithCancel(ctx)
	c.Cmd = exec.CommandContext(c.ctx, program, args...)
	c.Stderr = &c.Log
	c.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	c.Cancel = func() error { return c.signalGroup(c.signal) }
	c.WaitDelay = time.Second // a process that has left the group may hold the pipes open for ever
	return c
}

// Detach gives the program a session of its own, so that it cannot use the terminal.
func (c *Cmd) Detach() { c.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// StopGently is for a program that cleans up after itself. It is stopped by SIGTERM, and killed only after the grace
// period. If it succeeds, what it left running stays, as git's cache of credentials is meant to.
func (c *Cmd) StopGently(grace time.Duration) { c.signal, c.WaitDelay = syscall.SIGTERM, grace }

func (c *Cmd) signalGroup(signal syscall.Signal) error { return syscall.Kill(-c.Process.Pid, signal) }

func (c *Cmd) group() leftover { return leftover{Group: c.Process.Pid, Signal: c.signal} }

// Start is as in package exec.
func (c *Cmd) Start() error {
	reaper.once.Do(startReaper)
	signalOnParentDeath(c.SysProcAttr, c.signal)
	if err := c.Cmd.Start(); err != nil {
		c.stop()
		return err
	}
	track(c.group())
	return nil
}

// Wait also kills what the program left running, as Dafny can leave its solver.
func (c *Cmd) Wait() error {
	if c.Process == nil || c.ProcessState != nil {
		return c.Cmd.Wait() // which says what is wrong
	}
	defer c.stop()
	err := c.Cmd.Wait()
	if c.signal == syscall.SIGKILL || c.ProcessState.ExitCode() != 0 {
		_ = c.signalGroup(syscall.SIGKILL) // it fails if nothing is left
	}
	untrack(c.group())
	return err
}

// Run is as in package exec.
func (c *Cmd) Run() error {
	if err := c.Start(); err != nil {
		return err
	}
	return c.Wait()
}

// Output runs the program and returns its standard output. One that prints too much is stopped, with ErrTooMuchOutput.
func (c *Cmd) Output() ([]byte, error) { return c.capture(mostOutput, false) }

// CombinedOutput is Output with standard error mixed in.
func (c *Cmd) CombinedOutput() ([]byte, error) { return c.capture(mostOutput, true) }

func (c *Cmd) capture(most int, combined bool) ([]byte, error) {
	output := &boundedBuffer{most: most, onOverflow: c.stop}
	c.Stdout = output
	if combined {
		c.Stderr = output
	}
	err := c.Run()
	if output.overflowed {
		err = ErrTooMuchOutput
	}
	return output.data, err
}

// Scan is how ScanLines reads a program's output.
type Scan struct {
	// Most bounds the bytes that are read. A program that prints more is stopped, with ErrTooMuchOutput.
	Most int
	// Combined mixes standard error in.
	Combined bool
}

// ScanLines runs the program, and hands over each line of its output as it comes, without the line's end.
// The program is stopped as soon as each returns false.
func (c *Cmd) ScanLines(scan Scan, each func(line string) (more bool)) error {
	lines := &lineWriter{each: each, room: scan.Most, stop: c.stop}
	c.Stdout = lines
	if scan.Combined {
		c.Stderr = lines
	}
	err := c.Run()
	if lines.overflowed {
		return ErrTooMuchOutput
	}
	lines.flush()
	return err
}
