// Package devices keeps a sandbox that root starts from changing the machine's devices.
//
// Bubblewrap shows the machine's own /dev/null and the like, on mounts that can be written. Their owner needs no
// capability to change their mode, so under root a sandboxed chmod would reach the whole machine. Bubblewrap cannot
// make such a mount read-only and leave the device usable, but it keeps the flag of a mount that it binds.
//
// The package imports only os and syscall. Go then initialises it before nearly all others, which each start of a
// sandbox would otherwise wait for.
package devices

// Launcher is the name under which this executable makes those mounts read-only, in the mount namespace that it is
// given, and then becomes the program that its arguments name.
const Launcher = "asbefore-devices"
