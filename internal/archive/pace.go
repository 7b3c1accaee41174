package archive

import (
	"sync"
	"time"
)

// shortestRest is longer than the time between two tries of a process that waits for the database.
const shortestRest = 25 * time.Millisecond

// pacer keeps a run of writes from shutting others out. SQLite has no queue: a process that waits
// gets in only if it tries while the lock is free. So a writer owes a quarter of the time for which
// it held the lock as rest, and pauses when the gaps between its writes have not paid for that.
type pacer struct {
	mu sync.Mutex
	// owed is the rest that was due at the end of the last write.
	owed    time.Duration
	lastEnd time.Time
}

// rest is how long to pause before a write that would begin now.
func (p *pacer) rest(now time.Time) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.owed < shortestRest {
		return 0
	}
	return p.owedAt(now)
}

// wrote notes that the lock was held from began to ended.
func (p *pacer) wrote(began, ended time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.owed = min(p.owedAt(began)+ended.Sub(began)/4, 2*shortestRest)
	p.lastEnd = ended
}

func (p *pacer) owedAt(now time.Time) time.Duration {
	idle := max(now.Sub(p.lastEnd), 0)
	return max(p.owed-idle, 0)
}
