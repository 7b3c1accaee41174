package client

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// Each test here runs in three processes. The first makes a session, in which the second plays the user's shell.
// The third is that shell's job, and supervises a stand-in client that runs the lines that it is sent.
const roleVariable = "GOBSTOPPER_TEST_ROLE"

// shell does what an interactive shell does for one job.
type shell struct {
	*testing.T
	job     int
	lines   io.Writer
	answers *bufio.Scanner
}

func asShell(t *testing.T, withTerminal bool, test func(shell)) {
	if os.Getenv(roleVariable) == "job" {
		client := Launch{program: "sh"}
		client.args = arguments{"-c", `while read -r line; do eval "$line"; echo $$; done`}
		client.options.WhileIdle = func(work func()) { work() }
		os.Exit(must(client.Run()))
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second) // it ends a test that hangs, and measures nothing
	defer cancel()
	next := exec.CommandContext(ctx, os.Args[0], "-test.run=^"+t.Name()+"$")
	switch os.Getenv(roleVariable) {
	case "":
		next.Env = []string{roleVariable + "=shell", "PATH=" + os.Getenv("PATH")}
		next.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: withTerminal}
		if withTerminal {
			next.Stdin = openTerminal(t)
		}
		if out, err := next.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	case "shell":
		next.Env = append(os.Environ(), roleVariable+"=job")
		next.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Foreground: withTerminal}
		s := shell{T: t, lines: must(next.StdinPipe()), answers: bufio.NewScanner(must(next.StdoutPipe()))}
		s.check(next.Start())
		s.job = next.Process.Pid
		defer func() { _ = unix.Kill(-s.job, unix.SIGKILL) }() // it is gone unless the test failed
		signal.Ignore(unix.SIGTTOU)
		s.send("true")
		s.awaitAnswer()
		test(s)
		s.send("exit 7")
		if status := s.awaitChange(); status.ExitStatus() != 7 {
			t.Errorf("the job's status is %#x, want an exit with 7", status)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// openTerminal returns the program's end of a new pseudo-terminal.
func openTerminal(t *testing.T) *os.File {
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { _ = master.Close() })
	if err := unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0); err != nil {
		t.Fatal(err)
	}
	number := must(unix.IoctlGetUint32(int(master.Fd()), unix.TIOCGPTN))
	terminal := must(os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0))
	t.Cleanup(func() { _ = terminal.Close() })
	return terminal
}

func (s shell) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s shell) send(line string) { must(fmt.Fprintln(s.lines, line)) }

// awaitAnswer waits until the client has run a line, and returns its process id.
func (s shell) awaitAnswer() string {
	s.Helper()
	if !s.answers.Scan() {
		s.Fatal("the client has ended")
	}
	return s.answers.Text()
}

func (s shell) awaitChange() (status syscall.WaitStatus) {
	must(syscall.Wait4(s.job, &status, syscall.WUNTRACED, nil))
	return status
}

// awaitStop waits for the job to stop, and takes the terminal back.
func (s shell) awaitStop() {
	s.Helper()
	if status := s.awaitChange(); !status.Stopped() {
		s.Fatalf("the job's status is %#x, want a stop", status)
	}
	s.check(unix.IoctlSetPointerInt(0, unix.TIOCSPGRP, os.Getpid()))
}

func (s shell) bg() { s.check(unix.Kill(-s.job, unix.SIGCONT)) }

func (s shell) fg() {
	s.check(unix.IoctlSetPointerInt(0, unix.TIOCSPGRP, s.job))
	s.bg()
}

// A terminal UI reads Ctrl-Z as a key, and stops its whole group. Once continued, it sets the terminal's modes again.
func TestSuspendThenBackgroundThenForeground(t *testing.T) {
	asShell(t, true, func(s shell) {
		for range 20 {
			s.send("kill -TSTP 0")
			s.awaitStop()
			s.bg()
			s.awaitAnswer()
			s.send("stty -echo </dev/tty")
			s.awaitStop()
			s.fg()
			s.awaitAnswer()
		}
	})
}

// A client that is quick to use the terminal after `bg` has SIGTTOU sent to the group, which discards a SIGCONT that is still pending.
func TestALostContinueLeavesNothingStopped(t *testing.T) {
	asShell(t, true, func(s shell) {
		s.check(unix.Setpriority(unix.PRIO_PGRP, s.job, 19)) // so that the job seldom runs between the two signals
		for range 5 {
			s.send("kill -STOP $$")
			s.awaitStop()
			s.check(unix.Kill(s.job, unix.SIGCONT))
			s.check(unix.Kill(s.job, unix.SIGTTOU))
			s.awaitAnswer()
		}
	})
}

func TestAClientThatStopsAloneInTheBackgroundIsFollowed(t *testing.T) {
	asShell(t, true, func(s shell) {
		s.check(unix.IoctlSetPointerInt(0, unix.TIOCSPGRP, os.Getpid()))
		s.send("kill -STOP $$")
		s.awaitStop()
		s.check(unix.Kill(s.job, unix.SIGCONT)) // not to the group
		s.awaitAnswer()
	})
}

func TestAClientThatStoppedForTheTerminalGoesOnOnceItHasIt(t *testing.T) {
	asShell(t, true, func(s shell) {
		s.send("kill -TTIN $$")
		s.awaitAnswer()
	})
}

func TestWithoutATerminalOnlyTheClientStops(t *testing.T) {
	asShell(t, false, func(s shell) {
		s.send("true")
		stat := "/proc/" + s.awaitAnswer() + "/stat"
		s.check(unix.Kill(s.job, unix.SIGTSTP))
		for !strings.Contains(string(must(os.ReadFile(stat))), ") T ") {
			time.Sleep(time.Millisecond)
		}
		s.check(unix.Kill(s.job, unix.SIGCONT))
	})
}
