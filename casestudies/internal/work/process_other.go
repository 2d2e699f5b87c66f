//go:build !linux

package work

import "syscall"

// endWithParent can do nothing here: the child of a study that was killed runs to its end.
func endWithParent(attributes *syscall.SysProcAttr) *syscall.SysProcAttr { return attributes }
