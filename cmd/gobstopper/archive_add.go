package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/archive"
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
	offerHomeFlags(cmd, a.allHomes()...)
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		named := len(names) > 0
		if *hook && !named && !*all && !*asJSON {
			return a.addFromHook(cmd)
		}
		if *hook || named == *all {
			return usagef("add takes either SESSION..., --all, or --hook alone")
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
	err := withArchive(cmd.Context(), openArchive, func(store *archive.Archive) error {
		for _, name := range names {
			s, err := a.open(cmd, name, transcript.Options{})
			if err != nil {
				unread = append(unread, err)
				continue
			}
			id, err := s.Archive(cmd.Context(), store)
			s.Close()
			if err != nil {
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
