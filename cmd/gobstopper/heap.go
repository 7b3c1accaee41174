package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
)

const (
	// heapFloor is the size up to which the heap grows without a collection.
	heapFloor = 32 << 20
	// runtimeFloor is the runtime's own, which it scales by the percentage of growth.
	runtimeFloor = 4 << 20
)

var (
	sessionSize atomic.Int64
	tuning      sync.Once
)

// tuneGC sets how often the garbage collector runs, to suit a session of this size.
func tuneGC(size int64) {
	sessionSize.Store(size)
	tuning.Do(setGCPercent)
}

// setGCPercent sets the growth that starts a collection, now, and again after each collection.
func setGCPercent() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(heapGrowth(sessionSize.Load(), live[0].Value.Uint64()))
	runtime.AddCleanup(new(*byte), func(struct{}) { setGCPercent() }, struct{}{})
}

// heapGrowth is by how many percent the heap may outgrow what is live. A large file's index is worth more
// collections than the default, which lets the heap double, but not while the heap is too small to matter.
func heapGrowth(size int64, live uint64) int {
	least := 100
	if size > 64<<20 {
		least = 30
	}
	return max(least, int(100*heapFloor/max(live, runtimeFloor))-100)
}
