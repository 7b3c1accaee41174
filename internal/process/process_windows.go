package process

import (
	"context"
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}

// AwaitExit returns once the process with this id has ended, or ctx is done.
func AwaitExit(ctx context.Context, pid int) {
	p, err := os.FindProcess(pid)
	if err != nil {
		return
	}
	ended := make(chan struct{})
	go func() {
		_, _ = p.Wait() // on Windows any process can be waited for
		close(ended)
	}()
	select {
	case <-ctx.Done():
	case <-ended:
	}
}
