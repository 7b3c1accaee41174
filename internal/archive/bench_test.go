package archive

import (
	"fmt"
	"testing"
	"time"
)

func BenchmarkKeep(b *testing.B) {
	s := newSample("large", 100<<20)
	b.SetBytes(int64(len(s.data)))
	b.ReportAllocs()
	for b.Loop() {
		sure(openAt(b, b.TempDir()).Keep(b.Context(), s.snapshot()))
	}
}

// BenchmarkGrowth reports what a session that grew by 1% adds, as a share of what it took at first.
func BenchmarkGrowth(b *testing.B) {
	a, s := openAt(b, b.TempDir()), newSample("grows", 100<<20)
	keep := func() int64 {
		sure(a.Keep(b.Context(), s.added()))
		return sizeOf(a)
	}
	first, last := keep(), int64(0)
	for b.Loop() {
		s.grow(1 << 20)
		last = keep()
	}
	b.ReportMetric(100*float64(last-first)/float64(first)/float64(b.N), "%stored")
}

// BenchmarkShow opens the archive and reads one output, as the command does, in archives of three sizes.
func BenchmarkShow(b *testing.B) {
	a, s := openAt(b, b.TempDir()), newSample("wanted", 10<<20)
	sure(a.Keep(b.Context(), s.snapshot()))
	sessions := 1
	for _, size := range []int{1, 10, 100} {
		for ; sessions < size; sessions++ {
			sure(a.Keep(b.Context(), newSample(fmt.Sprint(sessions), 10<<20).snapshot()))
		}
		b.Run(fmt.Sprintf("%dMB", 10*size), func(b *testing.B) {
			for b.Loop() {
				reader := sure(OpenReadOnly(a.dir))
				sure(reader.OutputByHash(b.Context(), s.originals[len(s.originals)/2].Hash))
				noError(b, reader.Close())
			}
		})
	}
}

// BenchmarkUpkeep reports the longest that a proxy's write takes while another user of the archive does its upkeep.
// The archive has 5 GB of sessions and a million outputs. Run it with -benchtime 1x.
func BenchmarkUpkeep(b *testing.B) {
	const sessions, sessionSize = 50, 100 << 20
	a := openAt(b, b.TempDir())
	ctx := b.Context()
	proxy := openAt(b, a.dir)
	beside := func(name string, upkeep func()) {
		b.Run(name, func(b *testing.B) {
			done := make(chan struct{})
			go func() {
				defer close(done)
				upkeep()
			}()
			var longest time.Duration
			for {
				select {
				case <-done:
					b.ReportMetric(float64(longest.Milliseconds()), "longest-ms")
					return
				case <-time.After(20 * time.Millisecond):
				}
				began := time.Now()
				noError(b, proxy.ChangeState(ctx, Conversation{Session: "live"}, began, to(began.String())))
				longest = max(longest, time.Since(began))
			}
		})
	}
	beside("add", func() {
		for n := range sessions {
			sure(a.Keep(ctx, newSample(fmt.Sprint(n), sessionSize).snapshot()))
		}
		b.Logf("the database has %d MB", sizeOf(a)/1e6)
	})
	beside("check", func() { sure(a.Check(ctx)) })
	beside("forget", func() { sure(a.Forget(ctx, Session{ID: "0"})) })
	beside("prune", func() { sure(a.Prune(ctx, everythingOld("live"))) })
}
