// Package platform holds what differs between Linux, macOS and Windows in how paths and commands are written.
// Each rule is a method of [System], so the rules of every system can be tested on any.
package platform

import "runtime"

// System is an operating system, by Go's name for it. One that is not named here follows the rules of Linux.
type System string

// The systems with rules of their own.
const (
	Linux   System = "linux"
	MacOS   System = "darwin"
	Windows System = "windows"
)

// Here is the system that this program runs on.
const Here = System(runtime.GOOS)
