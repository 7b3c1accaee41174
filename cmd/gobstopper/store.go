package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/live"
)

// openArchive opens the archive for writing, and creates it if need be.
func openArchive(ctx context.Context) (*archive.Archive, error) {
	dir, err := archive.DefaultDir()
	if err != nil {
		return nil, err
	}
	return archive.OpenContext(ctx, dir)
}

// readArchive opens the archive for reading, which works where it can't be written.
func readArchive(ctx context.Context) (*archive.Archive, error) {
	dir, err := archive.DefaultDir()
	if err != nil {
		return nil, err
	}
	return archive.OpenReadOnlyContext(ctx, dir)
}

// readArchiveForTool is readArchive for an agent's tool call, which nobody can interrupt and so must give up by itself.
func readArchiveForTool(ctx context.Context) func() (*archive.Archive, error) {
	const patience = 30 * time.Second
	return func() (*archive.Archive, error) {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		return readArchive(ctx)
	}
}

// announceWaits makes the command say so, once, if it has to wait for the archive.
func announceWaits(cmd *cobra.Command) {
	var once sync.Once
	announce := func(awaited string) {
		if isTerminal(cmd.ErrOrStderr()) {
			fmt.Fprint(cmd.ErrOrStderr(), "\r\x1b[K") // clears the line of progress
		}
		notice(cmd, "Waiting for %s. Ctrl-C gives up.", awaited)
	}
	cmd.SetContext(archive.WithWaitNotice(cmd.Context(), func(awaited string) {
		once.Do(func() { announce(awaited) })
	}))
}

// withArchive runs a command's work on the archive that open gives.
func withArchive(ctx context.Context, open func(context.Context) (*archive.Archive, error), work func(*archive.Archive) error) error {
	store, err := open(ctx)
	if err != nil {
		return err
	}
	return errors.Join(work(store), store.Close())
}

// changeArchive opens the archive for writing, if there is one.
func changeArchive(ctx context.Context) (*archive.Archive, error) {
	if err := withArchive(ctx, readArchive, func(*archive.Archive) error { return nil }); err != nil {
		return nil, err
	}
	return openArchive(ctx)
}

// briefly is the context for work that can be done without the archive, and so waits only a little for a lock on it.
func briefly(ctx context.Context) context.Context {
	return archive.WaitUntil(ctx, time.Now().Add(2*time.Second))
}

// storedSummaries joins the conversations in the archive, if there is one, to those of a running proxy.
// With an error it still lists what it could read.
func storedSummaries(ctx context.Context, running []live.Summary) ([]live.Summary, error) {
	all := append([]live.Summary{}, running...)
	err := withArchive(ctx, readArchive, func(store *archive.Archive) (err error) {
		all, err = live.StoredSummaries(ctx, store, running)
		return err
	})
	if errors.Is(err, archive.ErrNoArchive) {
		return all, nil
	}
	return all, err
}
