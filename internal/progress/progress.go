// Package progress lets long work, in any layer, say how far it has come, for a command that shows that on a terminal.
// A process has one count at a time. Work that is part of counted work is not counted apart.
package progress

import (
	"io"
	"sync/atomic"
)

// Bytes is the unit of a count that is a size.
const Bytes = "byte"

// Count is how much of some work is done. Its methods may be called from any goroutine.
type Count struct {
	// Unit is a noun in the singular.
	Unit  string
	Total int64
	done  atomic.Int64
}

var current atomic.Pointer[Count]

// Begin starts a count, which the caller must end.
func Begin[N int | int64](total N, unit string) *Count {
	c := &Count{Unit: unit, Total: int64(total)}
	current.CompareAndSwap(nil, c)
	return c
}

// Add counts more as done.
func (c *Count) Add(n int64) { c.done.Add(n) }

// Done is how much is done so far.
func (c *Count) Done() int64 { return min(c.done.Load(), c.Total) }

// End ends the count.
func (c *Count) End() { current.CompareAndSwap(c, nil) }

// Current returns the count of the work that is going on, or nil.
func Current() *Count { return current.Load() }

// Counting returns a reader that adds to the count whatever is read through it.
func (c *Count) Counting(r io.ReaderAt) io.ReaderAt { return countingReader{r, c} }

type countingReader struct {
	io.ReaderAt
	count *Count
}

func (r countingReader) ReadAt(p []byte, off int64) (int, error) {
	n, err := r.ReaderAt.ReadAt(p, off)
	r.count.Add(int64(n))
	return n, err
}
