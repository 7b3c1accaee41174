package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

func (a *app) archiveAddCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add SESSION...",
		Short: "Keep a snapshot of sessions as they are now",
		Long:  "Stores each session with its side files. A session that has only grown costs only what it grew by.",
		Example: "gobstopper archive add latest\ngobstopper archive add --all\n\n" +
			"# As a PreCompact hook, before the client summarizes a session\ngobstopper archive add --hook",
	}
	asJSON := addJSONFlag(cmd)
	all := cmd.Flags().Bool("all", false, "add every session of every client")
	hook := cmd.Flags().Bool("hook", false, "add the session that a client's hook names on standard input; always exits with 0")
	// Wrong usage exits with 2, which from a hook would stop the client's compaction.
	misused := func(cmd *cobra.Command, err error) error {
		if !slices.Contains(os.Args, "--hook") {
			return usageError{err}
		}
		notice(cmd, notArchived, err)
		return nil
	}
	cmd.SetFlagErrorFunc(misused)
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		switch {
		case (len(names) > 0) == (*all || *hook), *hook && (*all || *asJSON):
			return misused(cmd, errors.New("add takes either SESSION..., --all, or --hook alone"))
		case *hook:
			a.addFromHook(cmd)
			return nil
		}
		var findErr error
		if *all {
			names, findErr = a.allSessions()
		}
		added, err := a.addSessions(cmd, names)
		if *asJSON {
			return errors.Join(findErr, err, printJSON(cmd, struct {
				Snapshots snapshotList `json:"snapshots"`
			}{added}))
		}
		if len(names) == 0 {
			notice(cmd, "No sessions were found.")
		}
		return errors.Join(findErr, err, added.print(cmd))
	}
	return cmd
}

// allSessions names every session, oldest first, so that the newest becomes the last snapshot.
func (a *app) allSessions() (names []string, err error) {
	entries, err := a.homes.Find()
	for _, entry := range slices.Backward(entries) {
		if !entry.Empty() {
			names = append(names, entry.Path)
		}
	}
	return names, err
}

// addSessions goes on past a session that can't be read.
func (a *app) addSessions(cmd *cobra.Command, names []string) (snapshotList, error) {
	var added []archive.Snapshot
	var unread []error
	defer progress(cmd, "Archiving "+termtext.Plural(len(names), "session"))()
	err := withArchive(openArchive, func(store *archive.Archive) error {
		for _, name := range names {
			s, err := a.open(cmd, name, transcript.Options{})
			if err != nil {
				unread = append(unread, err)
				continue
			}
			id, err := s.Archive(cmd.Context(), store)
			if s.Close(); err != nil {
				return fmt.Errorf("%s: %w", s.Path, err)
			}
			snapshot, err := store.Snapshot(cmd.Context(), id)
			if err != nil {
				return err
			}
			added = append(added, snapshot)
		}
		return nil
	})
	return listSnapshots(added), errors.Join(append(unread, err)...)
}

const notArchived = "gobstopper: the session was not archived: %v"

// hookPatience is the longest that a client waits for the hook. What was stored by then is not stored again next time.
const hookPatience = 8 * time.Second

// addFromHook only ever reports on standard error: a client acts on a hook's output, and on an exit status of 2.
func (a *app) addFromHook(cmd *cobra.Command) {
	ctx, cancel := context.WithTimeoutCause(cmd.Context(), hookPatience, fmt.Errorf("gave up after %v", hookPatience))
	defer cancel()
	done := make(chan error, 1)
	go func() {
		name, err := session.NamedByHook(cmd.InOrStdin())
		if err == nil {
			_, err = a.addSessions(cmd, []string{name})
		}
		done <- err
	}()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		notice(cmd, notArchived, err)
	}
}
