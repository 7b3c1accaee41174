package search

import (
	"bytes"
	"context"
	"iter"
	"runtime"
	"slices"
	"sync"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// scannedChunk is what the prefilter found in one chunk of a target.
type scannedChunk struct {
	target *target
	chunk  archive.FileChunk
	// done is closed once the fields below are set.
	done chan struct{}
	err  error
	// lines may hold a match. The first and the last may be only parts of lines.
	lines []transcript.Span
	// firstEnd and lastEnd are the offsets just past the chunk's first and last line feed. Both are zero if it has none.
	firstEnd, lastEnd int64
}

// scanChunks yields each target's chunks, from its last to its first. Every core decompresses and filters a little ahead of the caller.
func scanChunks(ctx context.Context, store *archive.Archive, targets []*target, pattern *Pattern) iter.Seq[*scannedChunk] {
	return func(yield func(*scannedChunk) bool) {
		var running sync.WaitGroup
		defer running.Wait()
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		workers := runtime.GOMAXPROCS(0)
		ordered := make(chan *scannedChunk, 4*workers)
		work := make(chan *scannedChunk, 4*workers)
		running.Go(func() {
			defer close(ordered)
			defer close(work)
			for s := range chunksToScan(ctx, store, targets) {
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
						s.err = store.ScanChunk(ctx, s.chunk, func(data []byte) { s.read(data, pattern) })
					}
					close(s.done)
				}
			})
		}
		for s := range ordered {
			<-s.done
			if !yield(s) {
				return
			}
		}
	}
}

// chunksToScan yields each target's chunks, last first, not yet scanned. It leaves out
// a file that is the start of one that came before, as a session's earlier states are.
func chunksToScan(ctx context.Context, store *archive.Archive, targets []*target) iter.Seq[*scannedChunk] {
	return func(yield func(*scannedChunk) bool) {
		whole, partial := prefixTree{}, prefixTree{}
		for _, t := range targets {
			chunks, err := store.Chunks(ctx, t.file.Hash)
			if err != nil && !yield(&scannedChunk{target: t, done: make(chan struct{}), err: err}) {
				return
			}
			seen := whole
			if t.only != nil { // a file of which only some outputs are searched can't stand for another
				seen = partial
			}
			isNew := seen.add(chunks)
			if !isNew {
				continue
			}
			for _, chunk := range slices.Backward(chunks) {
				if t.finished.Load() {
					break
				}
				if !yield(&scannedChunk{target: t, chunk: chunk, done: make(chan struct{})}) {
					return
				}
			}
		}
	}
}

// prefixTree holds lists of chunks. It gives the node that each edge leads to; the root is 0.
type prefixTree map[edge]int

type edge struct {
	from  int
	chunk archive.Hash
}

// add inserts a list, and reports whether it is more than the start of one that was there.
func (t prefixTree) add(chunks []archive.FileChunk) bool {
	before := len(t)
	node := 0
	for _, chunk := range chunks {
		next := edge{from: node, chunk: chunk.Hash}
		node = t[next]
		if node == 0 {
			node = len(t) + 1
			t[next] = node
		}
	}
	return len(t) > before
}

func (s *scannedChunk) read(data []byte, pattern *Pattern) {
	off := s.chunk.Span.Off
	if first := bytes.IndexByte(data, '\n'); first >= 0 {
		s.firstEnd = off + int64(first) + 1
		s.lastEnd = off + int64(bytes.LastIndexByte(data, '\n')) + 1
	}
	for _, start := range pattern.prefilter.lines(data) {
		if line := firstLine(data[start:]); s.target.plain || pattern.inLine(line) {
			s.lines = append(s.lines, transcript.Span{Off: off + int64(start), Len: int64(len(line))})
		}
	}
}

// lineJoiner turns a file's chunks, last first, into the whole lines that may hold a match, last first.
type lineJoiner struct {
	// end is the end of the line whose start has not been seen yet.
	end int64
	// scanned is as much of that line as lay in the chunk with its end, and passed is whether that part may hold a match.
	scanned transcript.Span
	passed  bool
}

func (j *lineJoiner) lines(s *scannedChunk) (lines []transcript.Span) {
	// A line that crosses chunks was never seen whole, so it always passes.
	startsAt := func(off int64) {
		if line := (transcript.Span{Off: off, Len: j.end - off}); line.Len > 0 && (line != j.scanned || j.passed) {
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
		j.end = s.firstEnd
		j.scanned = transcript.Span{Off: s.chunk.Span.Off, Len: s.firstEnd - s.chunk.Span.Off}
		j.passed = len(s.lines) > 0 && s.lines[0] == j.scanned
	}
	if s.chunk.Span.Off == 0 {
		startsAt(0)
	}
	return lines
}
