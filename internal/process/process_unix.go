//go:build unix

package process

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"syscall"
	"time"
)

func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// KeepArguments sees to it that a command's arguments reach its program as they are, which here they always do.
func KeepArguments(*exec.Cmd) error { return nil }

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
