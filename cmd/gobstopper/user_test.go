package main

import (
	"os"
	"os/exec"
	"testing"
)

// user runs gobstopper in a scratch home, with an environment built from nothing.
type user struct {
	t    *testing.T
	home string
}

func newUser(t *testing.T) user { return user{t: t, home: t.TempDir()} }

func (u user) check(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}

func (u user) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.t.Context(), "gobstopper", args...)
	cmd.Dir = u.home
	cmd.Env = []string{"HOME=" + u.home, "USERPROFILE=" + u.home, "GOCOVERDIR=" + os.Getenv("GOCOVERDIR")}
	return cmd
}

// output runs a command that must succeed.
func (u user) output(args ...string) string {
	u.t.Helper()
	text, err := u.command(args...).Output()
	if err != nil {
		u.t.Fatalf("gobstopper %q: %v", args, err)
	}
	return string(text)
}
