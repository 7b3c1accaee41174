package archive

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/gobstopper/gobstopper/internal/protocol"
	sqlite3 "modernc.org/sqlite/lib"
)

// SQLite waits for a lock only briefly. Longer waits are made here, where a context can end them.
const (
	// busyTimeout is SQLite's own wait, in which a writer keeps new readers out so that the present ones can finish.
	busyTimeout = "_pragma=busy_timeout(50)"
	// retryPause is the mean time between two attempts.
	retryPause = 10 * time.Millisecond
	// noticeAfter is how long a call waits before it says so.
	noticeAfter = time.Second
	// openTimeout is how long the functions that take no context wait.
	openTimeout = 30 * time.Second
)

type waitNoticeKey struct{}

// WithWaitNotice returns a context under which a call that has waited a second for a lock calls notify, once,
// with what it waits for.
func WithWaitNotice(ctx context.Context, notify func(awaited string)) context.Context {
	return context.WithValue(ctx, waitNoticeKey{}, notify)
}

type waitUntilKey struct{}

// WaitUntil returns a context under which a call fails with [ErrBusy] if a lock still refuses it at this time.
// Unlike a deadline, it lets work go on that is merely long.
func WaitUntil(ctx context.Context, t time.Time) context.Context {
	return context.WithValue(ctx, waitUntilKey{}, t)
}

// lockedError is a refusal for a lock other than the database's. It says who is waited for.
type lockedError string

func (e lockedError) Error() string { return string(e) }

// awaited says who is waited for if err is a refusal for a lock, and is otherwise "".
func (a *Archive) awaited(err error) string {
	if locked, ok := errors.AsType[lockedError](err); ok {
		return string(locked)
	}
	if isBusy(err) {
		return "another process that has locked " + a.Path()
	}
	return ""
}

func isBusy(err error) bool { return sqliteCode(err)&0xff == sqlite3.SQLITE_BUSY }

// retry runs attempt until no lock refuses it, or ctx is done. An attempt is short, and is never interrupted.
func (a *Archive) retry(ctx context.Context, attempt func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	notify, _ := ctx.Value(waitNoticeKey{}).(func(string))
	began := time.Now()
	for {
		err := withoutStopping(attempt)
		awaited := a.awaited(err)
		if awaited == "" {
			return err
		}
		if until, limited := ctx.Value(waitUntilKey{}).(time.Time); limited && time.Now().After(until) {
			return fmt.Errorf("%w: gave up waiting for %s", ErrBusy, awaited)
		}
		if notify != nil && time.Since(began) >= noticeAfter {
			notify(awaited)
			notify = nil
		}
		protocol.Step(protocol.Waiting)
		err = sleep(ctx, retryPause/2+rand.N(retryPause))
		if errors.Is(err, context.DeadlineExceeded) {
			return fmt.Errorf("%w: gave up waiting for %s: %w", ErrBusy, awaited, err)
		}
		if err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}

// attempts is held for reading by each attempt of this process.
var attempts sync.RWMutex

func withoutStopping(attempt func() error) error {
	attempts.RLock()
	defer attempts.RUnlock()
	return attempt()
}

// WhileIdle runs work once this process has no transaction open in any archive, and lets none begin until work returns.
// A process that stops itself in work leaves no database locked.
func WhileIdle(work func()) {
	attempts.Lock()
	defer attempts.Unlock()
	work()
}
