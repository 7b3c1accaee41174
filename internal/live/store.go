package live

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Store keeps cuts and the state of conversations. Its methods are those of [archive.Archive].
type Store interface {
	AddCut(ctx context.Context, cut archive.Cut, doc transcript.Doc, originals []transcript.Original) (archive.Cut, error)
	CutsAfter(ctx context.Context, id int64) ([]archive.Cut, error)
	OutputByHash(ctx context.Context, hash [32]byte) (archive.Output, error)
	State(ctx context.Context, c archive.Conversation) ([]byte, error)
	ChangeState(ctx context.Context, c archive.Conversation, at time.Time, change func(stored []byte) ([]byte, error), cuts ...int64) error
}

// Timeouts say how long a request waits for the store. Zero is no limit.
type Timeouts struct {
	// FirstRead is for the first reading of the cuts, and Read for every other.
	FirstRead, Read, Write time.Duration
}

// ArchiveTimeouts suit an archive, which another program may have locked.
// Going on without any of the cuts is worse than waiting, so the first reading gets longer.
var ArchiveTimeouts = Timeouts{FirstRead: 30 * time.Second, Read: 3 * time.Second, Write: 10 * time.Second}

var (
	errNoArchive = errors.New("the archive could not be opened")
	errBusy      = errors.New("the archive is locked or very slow")
)

// timedStore is the store as a request may use it: it can be missing, and it never holds a request up for long.
type timedStore struct {
	store    Store
	timeouts Timeouts
	// lateReads and lateWrites count the calls that were given up on and are still running.
	lateReads, lateWrites atomic.Int32
}

// within makes a call, and gives up on it after the timeout. While such a call is still running, others fail at once.
// A client's hanging up does not end a call: what is being stored is then there for its next try.
func within[T any](s *timedStore, timeout time.Duration, late *atomic.Int32, call func(context.Context, Store) (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	var zero T
	switch {
	case s.store == nil:
		return zero, errNoArchive
	case timeout == 0:
		return callSafely(s.store, call)
	case late.Load() > 0:
		return zero, errBusy
	}
	done := make(chan result, 1)
	go func() {
		value, err := callSafely(s.store, call)
		done <- result{value, err}
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-time.After(timeout):
		late.Add(1)
		go func() {
			<-done
			late.Add(-1)
		}()
		return zero, errBusy
	}
}

// callSafely turns a panic in the store into an error. On a goroutine of its own, it would end the proxy.
func callSafely[T any](store Store, call func(context.Context, Store) (T, error)) (_ T, err error) {
	defer CatchFault(&err)
	return call(context.Background(), store)
}

func read[T any](s *timedStore, call func(context.Context, Store) (T, error)) (T, error) {
	return within(s, s.timeouts.Read, &s.lateReads, call)
}

func write[T any](s *timedStore, call func(context.Context, Store) (T, error)) (T, error) {
	return within(s, s.timeouts.Write, &s.lateWrites, call)
}
