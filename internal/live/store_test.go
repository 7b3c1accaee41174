package live

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestALockedArchiveHoldsUpOneRequestOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, unlocked := &timedStore{store: new(MemoryStore), timeouts: ArchiveTimeouts}, make(chan struct{})
		call := func(context.Context, Store) (bool, error) { <-unlocked; return true, nil }
		for _, waits := range []time.Duration{ArchiveTimeouts.Write, 0} {
			start := time.Now() // the test's own clock
			_, err := write(s, call)
			equal(t, "it is given up on", errors.Is(err, errBusy), true)
			equal(t, "the wait", time.Since(start), waits)
		}
		close(unlocked)
		synctest.Wait()
		equal(t, "a write once it is free", sure(write(s, call)), true)
	})
}
