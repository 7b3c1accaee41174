// Package archived tells what only the archive knows about a saved session: which of its results a proxy has cut, and
// which session it is a copy of. A session's figures depend on that, but no command should fail or wait for it.
// So a lookup gives up soon on a locked archive, and has a warning instead of an error.
package archived

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/live"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// patience is how long one reading waits for another program's lock.
const patience = 500 * time.Millisecond

// Opener opens the archive for reading.
type Opener func(context.Context) (*archive.Archive, error)

// Lookup answers for any number of sessions. It is safe for concurrent use.
type Lookup struct {
	// store is nil if there is no archive.
	store    *archive.Archive
	overview *archive.Overview

	mu sync.Mutex
	// err is the first failure, after which the archive is left alone.
	err error
}

// Open starts a lookup. With a nil opener it is one in an empty archive. Close it.
func Open(ctx context.Context, open Opener) *Lookup {
	l := &Lookup{overview: new(archive.Overview)}
	if open == nil {
		return l
	}
	store, err := open(briefly(ctx))
	if err != nil {
		if !errors.Is(err, archive.ErrNoArchive) {
			l.err = err
		}
		return l
	}
	l.store = store
	overview, err := store.Overview(briefly(ctx))
	if err != nil {
		l.err = err
		return l
	}
	l.overview = overview
	return l
}

func briefly(ctx context.Context) context.Context {
	return archive.WaitUntil(ctx, time.Now().Add(patience))
}

// Close releases the archive.
func (l *Lookup) Close() {
	if l.store != nil {
		_ = l.store.Close() // it was only read
	}
}

// Describe fills in a session's Live and Copied.
func (l *Lookup) Describe(ctx context.Context, s *session.Session) {
	if !s.Meta.Subagent || s.LastRewritten() >= 0 { // a subagent of Claude Code has its parent's id
		s.Copied = l.Copied(s.Meta.ID)
	}
	if l.failure() != nil {
		s.Live.Unknown = true
		return
	}
	used := l.overview.UsedCuts[s.Meta.ID]
	if l.overview.Cuts == 0 || len(used) == 0 && !s.ShowsLiveCuts() {
		return
	}
	err := s.FindLiveCuts(func(history *engine.Transcript) ([]transcript.LiveCut, error) {
		return live.SavedCuts(briefly(ctx), l.store, history, used)
	})
	if err != nil {
		s.Live.Unknown = true
		l.fail(err)
	}
}

// Copied says whether the session with this id is a copy.
func (l *Lookup) Copied(id string) session.Copied {
	source, isCopy := l.overview.Sources[id]
	return session.Copied{IsCopy: isCopy, Source: source}
}

// Version changes whenever the cuts of the session with this id may have. It is "" if the archive can't be read.
func (l *Lookup) Version(id string) string {
	if l.failure() != nil {
		return ""
	}
	return fmt.Sprint(len(l.overview.UsedCuts[id]), l.overview.RemovedCuts, l.overview.Cuts > 0)
}

// Warnings has one line if the archive could not be read, and otherwise none.
func (l *Lookup) Warnings() []string {
	if err := l.failure(); err != nil {
		return []string{"warning: a proxy's cuts could not be looked up, so a live size goes by the last recorded usage: " + err.Error()}
	}
	return nil
}

func (l *Lookup) fail(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err == nil {
		l.err = err
	}
}

func (l *Lookup) failure() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.err
}

// Describe is [Lookup.Describe] for one session. It returns the warnings.
func Describe(ctx context.Context, open Opener, s *session.Session) []string {
	lookup := Open(ctx, open)
	defer lookup.Close()
	lookup.Describe(ctx, s)
	return lookup.Warnings()
}
