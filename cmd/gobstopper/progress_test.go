package main

import (
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/progress"
)

func TestProgressShowsTheCountOfTheOutermostWork(t *testing.T) {
	want := func(line string) {
		t.Helper()
		if got := progressLine("Archiving", progress.Current(), 1500*time.Millisecond); got != line {
			t.Errorf("got %q, want %q", got, line)
		}
	}
	sessions := progress.Begin(1200, "session")
	sessions.Add(3)
	inner := progress.Begin(5_000_000, progress.Bytes)
	inner.End()
	want("Archiving… 3 of 1,200 sessions, 1.5 s")
	sessions.End()
	want("Archiving… 1.5 s")
	size := progress.Begin(5_000_000, progress.Bytes)
	defer size.End()
	size.Add(2_000_000)
	want("Archiving… 2.0 MB of 5.0 MB, 1.5 s")
}

func TestASizeMayHaveAUnit(t *testing.T) {
	for text, want := range map[string]sizeFlag{"4096": 4096, "30k": 30_000, "30 kB": 30_000, "2MiB": 2 << 20, "-1": -1} {
		var got sizeFlag
		if err := got.Set(text); err != nil || got != want {
			t.Errorf("%q gives %d and %v", text, got, err)
		}
	}
	if new(sizeFlag).Set("much") == nil {
		t.Error("a word was taken for a size")
	}
}
