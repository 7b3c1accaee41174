package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/progress"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

func (a *app) archiveAddCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add SESSION...",
		Short: "Keep a snapshot of sessions as they are now",
		Long: "Stores each session with its side files. A session that has only grown costs only what it grew by, and\n" +
			"--all does not read one that has not changed. The markers in a session's copies resolve once it is stored.",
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
		find := func() ([]session.Entry, error) { return a.resolveEach(names) }
		if *all {
			find = a.allSessions
		}
		entries, findErr := find()
		added, err := a.addSessions(cmd, entries, *all)
		if *asJSON {
			return errors.Join(findErr, err, printJSON(cmd, struct {
				Snapshots snapshotList `json:"snapshots"`
			}{added}))
		}
		if *all && len(entries) == 0 {
			notice(cmd, "No sessions were found.")
		}
		return errors.Join(findErr, err, added.print(cmd))
	}
	return cmd
}

// allSessions lists every session, oldest first, so that the newest becomes the last snapshot.
func (a *app) allSessions() ([]session.Entry, error) {
	entries, err := a.homes.Find()
	slices.Reverse(entries)
	return slices.DeleteFunc(entries, session.Entry.Empty), err
}

// resolveEach goes on past a name that stands for no session.
func (a *app) resolveEach(names []string) ([]session.Entry, error) {
	var entries []session.Entry
	var unknown []error
	for _, name := range names {
		entry, err := a.resolve(name)
		if err != nil {
			unknown = append(unknown, err)
			continue
		}
		entries = append(entries, entry)
	}
	return entries, errors.Join(unknown...)
}

// addSessions goes on past a session that can't be read.
func (a *app) addSessions(cmd *cobra.Command, entries []session.Entry, skipUnchanged bool) (snapshotList, error) {
	defer showProgress(cmd, "Archiving")()
	ctx := cmd.Context()
	adding := &adder{homes: a.homes.Remembering()}
	err := withArchive(ctx, openArchive, func(store *archive.Archive) error {
		adding.store = store
		return adding.addAll(ctx, entries, skipUnchanged)
	})
	var added []archive.Snapshot
	for _, snapshot := range adding.added {
		added = append(added, *snapshot)
	}
	return listSnapshots(added), errors.Join(append(adding.unread, err)...)
}

// adder archives one session after another.
type adder struct {
	homes session.Homes
	store *archive.Archive
	// added has the snapshot of each session so far, and unread the error of each that could not be read.
	added  []*archive.Snapshot
	unread []error
	// unchanged are the snapshots of the sessions that were just skipped. They are renewed together.
	unchanged []*archive.Snapshot
}

func (d *adder) addAll(ctx context.Context, entries []session.Entry, skipUnchanged bool) error {
	release, err := d.store.Hold(ctx)
	if err != nil {
		return err
	}
	defer release()
	var stamped map[transcript.Stamp]archive.Snapshot
	if skipUnchanged {
		if stamped, err = d.store.Stamped(ctx); err != nil {
			return err
		}
	}
	count := progress.Begin(len(entries), "session")
	defer count.End()
	for _, entry := range entries {
		count.Add(1)
		stamp := d.homes.Stamp(entry, time.Now())
		if snapshot, found := stamped[stamp]; found {
			d.unchanged = append(d.unchanged, &snapshot)
			continue
		}
		if err := d.renewUnchanged(ctx); err != nil {
			return err
		}
		if err := d.add(ctx, entry, stamp); err != nil {
			return err
		}
	}
	return d.renewUnchanged(ctx)
}

func (d *adder) renewUnchanged(ctx context.Context) error {
	if err := d.store.Renew(ctx, d.unchanged); err != nil {
		return err
	}
	d.added = append(d.added, d.unchanged...)
	d.unchanged = nil
	return nil
}

func (d *adder) add(ctx context.Context, entry session.Entry, stamp transcript.Stamp) error {
	tuneGC(entry.Size)
	// A copy may have elided results that the client has since compacted away or rewound.
	s, err := d.homes.OpenTitled(entry, transcript.Options{Past: true})
	if err != nil {
		d.unread = append(d.unread, err)
		return nil
	}
	defer s.Close()
	id, err := s.ArchiveStamped(ctx, d.store, stamp)
	if err != nil {
		return fmt.Errorf("%s: %w", s.Path, err)
	}
	snapshot, err := d.store.Snapshot(ctx, id)
	if err != nil {
		return err
	}
	d.added = append(d.added, &snapshot)
	return nil
}
