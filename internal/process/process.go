// Package process starts programs that outlive their starter, and waits for programs that it did not start.
package process

import (
	"os/exec"
)

// StartDetached starts a command in a session of its own, where no terminal's signals reach it. Nobody need wait for it.
func StartDetached(cmd *exec.Cmd) error {
	cmd.SysProcAttr = detached()
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _, _ = cmd.Process.Wait() }() // a starter that lives on must not keep a zombie
	return nil
}
