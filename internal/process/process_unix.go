//go:build unix

package process

import (
	"context"
	"errors"
	"os"
	"syscall"
	"time"
)

func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// IsRunning reports whether there is a process with this id, of any user.
func IsRunning(pid int) bool { return !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) }

// AwaitExit returns once the process with this id has ended, or ctx is done.
func AwaitExit(ctx context.Context, pid int) {
	const interval = 200 * time.Millisecond
	p, err := os.FindProcess(pid)
	if err != nil {
		return
	}
	defer func() { _ = p.Release() }() // it holds only a handle
	for !errors.Is(p.Signal(syscall.Signal(0)), os.ErrProcessDone) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
	}
}
