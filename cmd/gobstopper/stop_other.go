//go:build !unix

package main

// stopSafelyOnCtrlZ has nothing to do where there is no job control.
func stopSafelyOnCtrlZ() {}
