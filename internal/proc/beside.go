package proc

import (
	"os"
	"os/exec"
	"path/filepath"
)

// Beside returns the program of some name in the folder of this one, or "".
// That is where pip puts the programs of a wheel's dependencies, whether or not the folder is on PATH.
func Beside(name string) string {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return ""
	}
	path, _ := exec.LookPath(filepath.Join(filepath.Dir(self), name))
	return path
}
