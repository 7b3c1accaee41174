//go:build unix

package main

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
)

// A process that is stopped in the middle of a transaction keeps the archive locked, for every proxy, until it is continued.

// stopSafelyOnCtrlZ makes SIGTSTP stop the process between transactions.
func stopSafelyOnCtrlZ() {
	if signal.Ignored(syscall.SIGTSTP) {
		return
	}
	requests := make(chan os.Signal, 1)
	signal.Notify(requests, syscall.SIGTSTP)
	go func() {
		for range requests {
			stopSafely()
			select {
			case <-requests: // Ctrl-Z was pressed twice for one stop
			default:
			}
		}
	}()
}

// stopSafely stops this process once it has no transaction open, and returns when it is continued.
// If it is continued before that, it does not stop.
func stopSafely() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	archive.WhileIdle(func() {
		if len(continued) > 0 {
			return
		}
		_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP) // a process may always signal itself
		// Kill can return before every thread has stopped.
		select {
		case <-continued:
		case <-time.After(time.Second): // a container's first process can't stop itself
		}
	})
}
