package work

import "syscall"

// endWithParent has a child stop, and clean up after itself, even when the study is killed outright.
func endWithParent(attributes *syscall.SysProcAttr) *syscall.SysProcAttr {
	attributes.Pdeathsig = syscall.SIGTERM
	return attributes
}
