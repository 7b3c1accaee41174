package main

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestASmallHeapGrowsToTheFloorAndALargeOneByItsSession(t *testing.T) {
	for _, c := range []struct {
		sessionMiB int64
		liveMiB    uint64
		want       int
	}{
		{1, 0, 700}, {1000, 4, 700}, {100, 8, 300}, {100, 20, 60},
		{64, 20, 100}, {64, 50, 100}, {65, 50, 30},
	} {
		if got := heapGrowth(c.sessionMiB<<20, c.liveMiB<<20); got != c.want {
			t.Errorf("%d MiB live in a session of %d MiB may grow by %d%%, want %d%%", c.liveMiB, c.sessionMiB, got, c.want)
		}
	}
}

func TestTheGCPercentFollowsTheLiveHeapAndTheLatestSession(t *testing.T) {
	settles := func(want uint64) {
		t.Helper()
		percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		for range 1000 {
			runtime.GC()
			time.Sleep(10 * time.Millisecond)
			metrics.Read(percent)
			if percent[0].Value.Uint64() == want {
				return
			}
		}
		t.Fatalf("the heap may grow by %d%%, want %d%%", percent[0].Value.Uint64(), want)
	}
	tuneGC(1 << 30)
	index := make([]byte, heapFloor)
	settles(30)
	tuneGC(0)
	settles(100)
	runtime.KeepAlive(index)
}
