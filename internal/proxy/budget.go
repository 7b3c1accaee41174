package proxy

import (
	"context"
	"runtime/debug"

	"golang.org/x/sync/semaphore"
)

// A request is edited whole, in memory. So each takes its size out of a budget first, and waits its turn if that is used up.
// One that is larger than the budget takes all of it, and so has it to itself.

const (
	// budgetBytes is the size of each of a proxy's budgets.
	budgetBytes = 48 << 20
	// largestUsual is the most that a request of the usual kind has: a window of a million tokens, full of text.
	largestUsual = 4 << 20
)

// budgets are taken from in this order, so that no two requests wait for each other.
type budgets struct {
	// usual and large are for bodies as they came, until the answer begins. A usual one never waits for a large one's answer.
	usual, large budget
	// decoded is for bodies without their content encoding, while they are edited.
	decoded budget
}

func newBudgets() budgets {
	return budgets{usual: newBudget(), large: newBudget(), decoded: newBudget()}
}

type budget struct{ room *semaphore.Weighted }

func newBudget() budget { return budget{semaphore.NewWeighted(budgetBytes)} }

// share is what one request holds of a budget. The zero value holds nothing.
type share struct {
	budget
	size int64
}

// take waits for a share, unless the client hangs up first.
func (b budget) take(ctx context.Context, size int64) (*share, error) {
	size = min(size, budgetBytes)
	if err := b.room.Acquire(ctx, size); err != nil {
		return nil, err
	}
	return &share{budget: b, size: size}, nil
}

// shrink gives back what is not needed of a share.
func (s *share) shrink(size int64) {
	if size < s.size {
		s.room.Release(s.size - size)
		s.size = size
	}
}

// giveBack may be called more than once. The memory of a large body is freed first, or the next would come on top of it.
func (s *share) giveBack() {
	if s.size <= budgetBytes/4 {
		s.shrink(0)
		return
	}
	last := *s
	s.size = 0
	go func() {
		debug.FreeOSMemory()
		last.shrink(0)
	}()
}
