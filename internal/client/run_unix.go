//go:build unix

package client

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// job is this process and the client. They share a process group, so that the client keeps the terminal, and the
// signals of the terminal and of the shell reach both. But a shell watches only this process. So it never stops on
// a signal of its own: it stops when the client has stopped, and once it is continued it sees that the client is too.
type job struct {
	client *os.Process
	// whileIdle is [Options.WhileIdle].
	whileIdle func(work func())
	// changed gets SIGCHLD, continued SIGCONT, asked SIGTSTP, and others the signals that are only passed on.
	changed, continued, asked, others chan os.Signal
	// clientStopped is what the client last reported. wasContinued is set if this process was continued after that.
	clientStopped, wasContinued bool
}

// supervise starts the client and waits for it.
func supervise(start func() (*os.Process, error), whileIdle func(work func())) (int, error) {
	j := job{
		whileIdle: whileIdle,
		changed:   make(chan os.Signal, 1),
		continued: make(chan os.Signal, 1),
		asked:     make(chan os.Signal, 1),
		others:    make(chan os.Signal, 8),
	}
	for _, channel := range []chan os.Signal{j.changed, j.continued, j.asked, j.others} {
		defer signal.Stop(channel)
	}
	signal.Notify(j.changed, unix.SIGCHLD)
	signal.Notify(j.continued, unix.SIGCONT)
	notifyUnlessIgnored(j.asked, unix.SIGTSTP)
	notifyUnlessIgnored(j.others, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGHUP, unix.SIGUSR1, unix.SIGUSR2)
	client, err := start()
	if err != nil {
		return 0, err
	}
	j.client = client
	// The whole group gets these when the client uses the terminal from the background. Had they been ignored
	// before its start, the client would ignore them too.
	signal.Ignore(unix.SIGTTIN, unix.SIGTTOU)
	return j.wait()
}

// notifyUnlessIgnored leaves an ignored signal alone, so that under nohup the client ignores it too.
func notifyUnlessIgnored(channel chan<- os.Signal, signals ...os.Signal) {
	for _, s := range signals {
		if !signal.Ignored(s) {
			signal.Notify(channel, s)
		}
	}
}

// wait acts on the client's latest report, and when there is none waits for a signal. It never keeps a report
// across a wait, since that of a stop is worthless once the client has been continued.
func (j *job) wait() (int, error) {
	for {
		var status syscall.WaitStatus
		reported, err := syscall.Wait4(j.client.Pid, &status, unix.WUNTRACED|unix.WCONTINUED|unix.WNOHANG, nil)
		switch {
		case err != nil:
			return 0, err
		case reported == 0:
			j.passOnContinue()
			j.awaitSignal()
			continue
		case status.Exited():
			return status.ExitStatus(), nil
		case status.Signaled() && status.Signal() != unix.SIGCONT: // FreeBSD reports a continue so
			return 128 + int(status.Signal()), nil
		}
		cause := stopSignal(status)
		j.clientStopped = cause != 0
		j.wasContinued = false
		if j.clientStopped {
			if err := j.followStop(cause); err != nil {
				return 0, err
			}
		}
	}
}

// stopSignal is the signal that stopped a process, or 0 if the report is that it was continued.
// On macOS, the methods of WaitStatus take a stop by SIGSTOP for a continue, and a continue for a stop.
func stopSignal(status syscall.WaitStatus) syscall.Signal {
	const stopped = 0x7f
	cause := syscall.Signal(status >> 8 & 0xff)
	if status&0xff != stopped || cause == unix.SIGCONT {
		return 0
	}
	return cause
}

func (j *job) awaitSignal() {
	select {
	case s := <-j.others:
		j.forward(s)
	case s := <-j.asked:
		j.forward(s)
	case <-j.continued:
		j.wasContinued = true
	case <-j.changed:
	}
}

// passOnContinue continues the client if only this process was continued. A client that has reported anything
// since got the group's SIGCONT, and a second one could undo its next stop.
func (j *job) passOnContinue() {
	if j.wasContinued && j.clientStopped {
		j.forward(unix.SIGCONT)
	}
	j.wasContinued = false
}

// forward passes a signal on, unless it is of a key that the terminal has sent to the client as well.
func (j *job) forward(s os.Signal) {
	hasKey := s == unix.SIGINT || s == unix.SIGQUIT || s == unix.SIGTSTP
	if hasKey && terminalPlace() == foreground {
		return
	}
	_ = j.client.Signal(s) // it may have just ended
}

// followStop answers a stop of the client, which this signal caused.
func (j *job) followStop(cause syscall.Signal) error {
	place := terminalPlace()
	wantedTerminal := cause == unix.SIGTTIN || cause == unix.SIGTTOU
	switch {
	case place == noTerminal, os.Getpid() == 1:
		// No shell is waiting to take a terminal back, and a container's first process can't stop itself.
		return nil
	case wantedTerminal && place == foreground:
		// `fg` came after the client's stop and before ours. The shell took the job for running, and sent no SIGCONT.
		return unix.Kill(0, unix.SIGCONT)
	}
	var err error
	j.whileIdle(func() { err = j.suspend() })
	if err != nil {
		return err
	}
	select {
	case <-j.asked: // it is the one that stopped the client, and would stop it again
	default:
	}
	j.wasContinued = true
	return nil
}

// suspend stops this process, and returns once it has been continued. It is the only place where this process stops.
func (j *job) suspend() error {
	select {
	case <-j.continued: // the job has been continued already
		return nil
	default:
	}
	if err := unix.Kill(os.Getpid(), unix.SIGSTOP); err != nil {
		return err
	}
	// This thread may run on for a moment before the process stops, so it waits. SIGCONT alone won't do for that:
	// the kernel discards it if SIGTTOU follows at once, as it does when the client wants the terminal after `bg`.
	const longestMoment = 250 * time.Millisecond
	select {
	case <-j.continued:
	case <-time.After(longestMoment):
	}
	return nil
}

// place is where this process group stands with its terminal.
type place int

const (
	noTerminal place = iota
	background
	foreground
)

func terminalPlace() place {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return noTerminal
	}
	defer func() { _ = terminal.Close() }()
	owner, ownerErr := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	own, ownErr := unix.Getpgid(0)
	switch {
	case errors.Join(ownerErr, ownErr) != nil:
		return noTerminal
	case owner == own:
		return foreground
	}
	return background
}
