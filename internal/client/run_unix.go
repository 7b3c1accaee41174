//go:build unix

package client

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

// supervise starts the client and waits for it. The two share a process group, so that the client keeps the terminal.
func supervise(start func() (*os.Process, error)) (int, error) {
	signals := make(chan os.Signal, 8)
	for _, s := range []os.Signal{unix.SIGINT, unix.SIGQUIT, unix.SIGTSTP, unix.SIGTERM, unix.SIGHUP, unix.SIGUSR1, unix.SIGUSR2} {
		if !signal.Ignored(s) { // under nohup, the client is to ignore it too
			signal.Notify(signals, s)
		}
	}
	defer close(signals)
	defer signal.Stop(signals)
	client, err := start()
	if err != nil {
		return 0, err
	}
	go func() {
		for s := range signals {
			hasKey := s == unix.SIGINT || s == unix.SIGQUIT || s == unix.SIGTSTP
			if !hasKey || !inForeground() {
				_ = client.Signal(s) // it may have just ended
			}
		}
	}()
	return wait(client)
}

func wait(client *os.Process) (int, error) {
	for {
		var status syscall.WaitStatus
		_, err := syscall.Wait4(client.Pid, &status, syscall.WUNTRACED, nil)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return 0, err
		case status.Exited():
			return status.ExitStatus(), nil
		case status.Signaled():
			return 128 + int(status.Signal()), nil
		case inForeground():
			// The client has suspended itself, and the shell takes the terminal back only when this process stops.
			if err := unix.Kill(os.Getpid(), unix.SIGSTOP); err != nil {
				return 0, err
			}
		}
	}
}

// inForeground reports whether this process group has the terminal, whose keys then signal the client by themselves.
func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer func() { _ = terminal.Close() }()
	foreground, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0)
	return err == nil && foreground == own
}
