package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/platform"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// oneSession is the Args of a command that takes a SESSION.
func oneSession(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return usagef(`%s takes one SESSION: a path, an id, a prefix of an id, or "latest"`, cmd.Name())
	}
	return nil
}

// resolve finds the session that a command line names.
func (a *app) resolve(name string) (session.Entry, error) {
	dir, err := os.Getwd()
	if err != nil {
		return session.Entry{}, err
	}
	entry, err := a.homes.Resolve(name, dir)
	switch {
	case !errors.Is(err, session.ErrNotFound):
		return entry, err
	case name == "latest":
		return entry, fmt.Errorf("%w; `gobstopper list --all` shows those of other directories", err)
	}
	return entry, fmt.Errorf("%w; `gobstopper list --all` shows the sessions", err)
}

// open finds and reads the session that a command line names.
func (a *app) open(cmd *cobra.Command, name string, options transcript.Options) (*session.Session, error) {
	entry, err := a.resolve(name)
	if err != nil {
		return nil, err
	}
	tuneGC(entry.Size)
	defer showProgress(cmd, "Reading the session")()
	return a.homes.OpenTitled(entry, options)
}

// commandLine is argv as a line to paste, after a change to dir if that is not the current directory.
func commandLine(dir string, argv []string) string {
	if dir == "" || session.SameDir(dir, ".") {
		return termtext.Command(argv...)
	}
	return platform.Here.Then(termtext.Command("cd", dir), termtext.Command(argv...))
}
