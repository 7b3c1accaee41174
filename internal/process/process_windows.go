package process

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"

	"github.com/gobstopper/gobstopper/internal/platform"
)

func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}

// KeepArguments sees to it that a command's arguments reach its program as they are, also by way of a batch file.
func KeepArguments(cmd *exec.Cmd) error {
	if !platform.Here.IsBatchFile(cmd.Path) {
		return nil
	}
	line, err := platform.BatchLine(append([]string{cmd.Path}, cmd.Args[1:]...)...)
	if err != nil {
		return err
	}
	system, err := windows.GetSystemDirectory()
	cmd.Path = filepath.Join(system, "cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: line}
	return err
}

// IsRunning reports whether there is a process with this id, of any user.
func IsRunning(pid int) bool {
	handle, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return errors.Is(err, windows.ERROR_ACCESS_DENIED)
	}
	defer func() { _ = windows.CloseHandle(handle) }() // it was only looked at
	state, _ := windows.WaitForSingleObject(handle, 0)
	return state != windows.WAIT_OBJECT_0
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
