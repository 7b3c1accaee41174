package archive

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"testing"
	"time"
)

// lockDatabase begins a transaction as another process would.
func lockDatabase(t *testing.T, a *Archive, begin string) (release func()) {
	other := &lockFile{path: a.Path(), db: sure(connect(a.Path(), "mode=rw"))}
	t.Cleanup(func() { noError(t, other.db.Close()) })
	return sure(other.try(begin, "nobody"))
}

func errorOf[T any](_ T, err error) error { return err }

func TestEveryCallGivesWayToItsContext(t *testing.T) {
	t.Parallel()
	a, s := openAt(t, t.TempDir()), newSample("live", 100)
	calls := map[string]func(context.Context) error{
		"open":      func(ctx context.Context) error { return errorOf(OpenContext(ctx, a.dir)) },
		"read-only": func(ctx context.Context) error { return errorOf(OpenReadOnlyContext(ctx, a.dir)) },
		"usage":     func(ctx context.Context) error { return errorOf(a.Usage(ctx)) },
		"cuts":      func(ctx context.Context) error { return errorOf(a.CutsAfter(ctx, 0)) },
		"keep":      func(ctx context.Context) error { return errorOf(a.Keep(ctx, s.snapshot())) },
		"state":     func(ctx context.Context) error { return a.ChangeState(ctx, Conversation{}, time.Now(), to("")) },
		"prune":     func(ctx context.Context) error { return errorOf(a.Prune(ctx, nothingSurvives())) },
		"check":     func(ctx context.Context) error { return errorOf(a.Check(ctx)) },
	}
	release := lockDatabase(t, a, exclusiveLock)
	for name, call := range calls {
		if err := call(newLateContext(t)); !errors.Is(err, ErrBusy) || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s gives %v", name, err)
		}
	}
	release()
	noError(t, calls["keep"](t.Context()))
}

// lateContext is past its deadline from the moment at which a call first sleeps, however slow the machine is.
type lateContext struct {
	context.Context
	expire context.CancelFunc
}

func newLateContext(t *testing.T) lateContext {
	ctx, cancel := context.WithCancel(t.Context())
	return lateContext{ctx, cancel}
}

func (c lateContext) Done() <-chan struct{} {
	c.expire()
	return c.Context.Done()
}

func (c lateContext) Err() error {
	if c.Context.Err() != nil {
		return context.DeadlineExceeded
	}
	return nil
}

func TestAWriteWaitsForAReaderSaysSoAndRunsOnce(t *testing.T) {
	t.Parallel()
	a := openAt(t, t.TempDir())
	release := lockDatabase(t, a, sharedLock)
	var notices []string
	ctx := WithWaitNotice(t.Context(), func(awaited string) {
		notices = append(notices, awaited)
		release()
	})
	runs := 0
	noError(t, a.write(ctx, func(*sql.Tx) error {
		runs++
		return nil
	}))
	if runs != 1 || len(notices) != 1 || !strings.Contains(notices[0], a.Path()) {
		t.Errorf("the change ran %d times, after the notices %q", runs, notices)
	}
}

func TestWhileIdleWaitsForTheCommit(t *testing.T) {
	a := openAt(t, t.TempDir())
	begun, done := make(chan struct{}), make(chan error)
	go func() {
		done <- a.write(t.Context(), func(*sql.Tx) error {
			close(begun)
			time.Sleep(20 * time.Millisecond)
			return nil
		})
	}()
	<-begun
	WhileIdle(func() { lockDatabase(t, a, exclusiveLock)() })
	noError(t, <-done)
}

func TestOnlyWritesWithoutGapsAreMadeToRest(t *testing.T) {
	for gap, wantRest := range map[time.Duration]bool{0: true, 5 * time.Millisecond: false} {
		var p pacer
		var rested time.Duration
		now := time.Unix(0, 0)
		for range 100 {
			rest := p.rest(now)
			rested += rest
			began := now.Add(rest)
			ended := began.Add(10 * time.Millisecond)
			p.wrote(began, ended)
			now = ended.Add(gap)
		}
		if wantRest && rested < 200*time.Millisecond || !wantRest && rested > 0 {
			t.Errorf("a second of writes with gaps of %v rests for %v", gap, rested)
		}
	}
}
