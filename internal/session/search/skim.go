package search

import (
	"bytes"
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// skimmed is what one piece of a target holds.
type skimmed struct {
	target *target
	piece  archive.Piece
	// done is closed once the fields below are set.
	done chan struct{}
	err  error
	// lines may hold a match. The first and the last may be only parts of lines.
	lines []transcript.Span
	// firstEnd and lastEnd are the offsets just past the piece's first and last line feed. Both are zero if it has none.
	firstEnd, lastEnd int64
}

// skimAll yields each target's pieces, from its last to its first. Every core decompresses and sieves a little ahead of the caller.
func skimAll(ctx context.Context, store *archive.Archive, targets []*target, pattern *Pattern) func(func(*skimmed) bool) {
	return func(yield func(*skimmed) bool) {
		var running sync.WaitGroup
		defer running.Wait()
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		workers := runtime.GOMAXPROCS(0)
		ordered, work := make(chan *skimmed, 4*workers), make(chan *skimmed, 4*workers)
		running.Go(func() {
			defer close(ordered)
			defer close(work)
			for s := range allPieces(ctx, store, targets) {
				select {
				case ordered <- s:
					work <- s
				case <-ctx.Done():
					return
				}
			}
		})
		for range workers {
			running.Go(func() {
				for s := range work {
					if s.err == nil {
						s.err = store.Skim(ctx, s.piece, func(data []byte) { s.read(data, pattern) })
					}
					close(s.done)
				}
			})
		}
		for s := range ordered {
			if <-s.done; !yield(s) {
				return
			}
		}
	}
}

// allPieces leaves out a file that is the start of one that came before, as a session's earlier states are.
func allPieces(ctx context.Context, store *archive.Archive, targets []*target) func(func(*skimmed) bool) {
	type step struct {
		after int
		hash  archive.Hash
	}
	return func(yield func(*skimmed) bool) {
		paths := map[step]int{}
		for _, t := range targets {
			pieces, err := store.Pieces(ctx, t.file.Hash)
			if err != nil && !yield(&skimmed{target: t, done: make(chan struct{}), err: err}) {
				return
			}
			known, at := len(paths), 0
			for _, piece := range pieces {
				next := step{at, piece.Hash}
				if at = paths[next]; at == 0 {
					at = len(paths) + 1
					paths[next] = at
				}
			}
			for _, piece := range slices.Backward(pieces) {
				if len(paths) > known && !t.enough.Load() && !yield(&skimmed{target: t, piece: piece, done: make(chan struct{})}) {
					return
				}
			}
		}
	}
}

func (s *skimmed) read(data []byte, pattern *Pattern) {
	off := s.piece.Span.Off
	if first := bytes.IndexByte(data, '\n'); first >= 0 {
		s.firstEnd, s.lastEnd = off+int64(first)+1, off+int64(bytes.LastIndexByte(data, '\n'))+1
	}
	for _, start := range pattern.sieve.lines(data) {
		if line := firstLine(data[start:]); s.target.plain || pattern.inLine(line) {
			s.lines = append(s.lines, transcript.Span{Off: off + int64(start), Len: int64(len(line))})
		}
	}
}

// stitcher turns a file's pieces, last first, into the whole lines that may hold a match, last first.
type stitcher struct {
	// end is the end of the line whose start has not been seen yet.
	end int64
	// judged is that line as the piece with its end saw it, and passed is what the piece made of it.
	judged transcript.Span
	passed bool
}

func (st *stitcher) lines(s *skimmed) (lines []transcript.Span) {
	// A line that crosses pieces was never seen whole, so it always passes.
	startsAt := func(off int64) {
		if line := (transcript.Span{Off: off, Len: st.end - off}); line.Len > 0 && (line != st.judged || st.passed) {
			lines = append(lines, line)
		}
	}
	if s.lastEnd > 0 {
		startsAt(s.lastEnd)
		for _, line := range slices.Backward(s.lines) {
			if line.Off >= s.firstEnd && line.End() <= s.lastEnd {
				lines = append(lines, line)
			}
		}
		st.end, st.judged = s.firstEnd, transcript.Span{Off: s.piece.Span.Off, Len: s.firstEnd - s.piece.Span.Off}
		st.passed = len(s.lines) > 0 && s.lines[0] == st.judged
	}
	if s.piece.Span.Off == 0 {
		startsAt(0)
	}
	return lines
}
