package result

import "runtime/debug"

// Version is that of this program, as the Go toolchain stamped it: a tag, or the commit's date and hash.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
