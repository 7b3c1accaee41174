package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/process"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/session/erase"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// The sessions of a client that is on are archived by a process that is started as each session begins and ends. It takes
// every session that has changed since the last time, so one that ended in a crash is taken with the next.

const archiveChangedName = "archive-changed"

// archiverPatience is how long it waits for a lock. What it then gives up on is left to the next.
const archiverPatience = 10 * time.Second

// archiveSoon starts that process, and does not wait for it. It first waits a little for the process with the id after to end, unless that is 0.
func (a *app) archiveSoon(clientName string, after int) {
	args := slices.Concat([]string{archiveChangedName, clientName, "--after=" + strconv.Itoa(after)}, a.homeArguments())
	_ = process.StartDetached(exec.Command(os.Args[0], args...)) // the next one takes what this one misses
}

func (a *app) archiveChangedCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: archiveChangedName + " CLIENT", Short: "Archive the sessions of a client that is on which have changed", Hidden: true,
		Args: cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs), ValidArgs: archivedClients,
	}
	after := cmd.Flags().Int("after", 0, "first wait a little for the process with this id to end")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *after > 0 { // a session's file may lag behind its end, and a client may go on with another
			ctx, cancel := context.WithTimeout(cmd.Context(), time.Second)
			defer cancel()
			process.AwaitExit(ctx, *after)
		}
		err := a.archiveChanged(cmd.Context(), args[0])
		if err != nil {
			logToRunLog(cmd, "Not all sessions of %s were archived: %v", args[0], err)
		}
		return err
	}
	return cmd
}

// archivedClients are those of [client.Names] whose sessions can be read.
var archivedClients = []string{"claude", "codex"}

// archivesUnasked reports whether a client is on, and the settings let its sessions be archived.
func (a *app) archivesUnasked(name string) (bool, error) {
	installed, err := a.setupOf(name).Installed()
	if err != nil || installed == nil {
		return false, err
	}
	layers, err := config.Sources{}.Load()
	if err != nil {
		return false, err
	}
	settings, err := layers.For(name)
	return settings.ArchiveSessions, err
}

func (a *app) archiveChanged(ctx context.Context, name string) error {
	wanted, err := a.archivesUnasked(name)
	if err != nil {
		return err
	}
	mark, err := a.archiveMark(name)
	if err != nil {
		return err
	}
	if !wanted {
		return mark.clear()
	}
	unlock, err := mark.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	now := time.Now()
	since := mark.time(now)
	entries, findErr := a.homes.FindOf(name)
	entries = slices.DeleteFunc(entries, func(e session.Entry) bool { return e.Empty() || e.Modified.Before(since) })
	unread, err := a.archiveUnasked(ctx, entries)
	if err != nil {
		return err
	}
	return errors.Join(findErr, unread, mark.set(now))
}

// archiveUnasked goes on past a session that can't be read, and gives those errors apart from the archive's.
func (a *app) archiveUnasked(ctx context.Context, entries []session.Entry) (unread, err error) {
	if len(entries) == 0 {
		return nil, nil
	}
	homes := a.homes.Remembering()
	patient := func() context.Context { return archive.WaitUntil(ctx, time.Now().Add(archiverPatience)) }
	err = withArchive(patient(), openArchive, func(store *archive.Archive) error {
		for _, entry := range slices.Backward(entries) {
			tuneGC(entry.Size)
			s, err := homes.OpenTitled(entry, transcript.Options{})
			if err != nil {
				unread = errors.Join(unread, err)
				continue
			}
			err = erase.ArchiveUnasked(patient(), store, s)
			s.Close()
			if err != nil {
				return fmt.Errorf("%s: %w", entry.Path, err)
			}
		}
		return nil
	})
	return unread, err
}
