//go:build !linux

package proc

import "syscall"

// signalOnParentDeath does nothing, since only Linux has such a signal. The reaper alone stops the program.
func signalOnParentDeath(*syscall.SysProcAttr, syscall.Signal) {}
