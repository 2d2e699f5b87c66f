package proc

import "syscall"

// signalOnParentDeath has the kernel signal a program when this process ends. It covers a kill -9 in the moment
// after the program has started and before the reaper has been told.
func signalOnParentDeath(attributes *syscall.SysProcAttr, signal syscall.Signal) {
	attributes.Pdeathsig = signal
}
