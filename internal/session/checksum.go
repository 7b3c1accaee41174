package session

import (
	"errors"
	"io"
	"os"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// checksummedFile is another program's file. It sums the bytes as they are first read, front to back,
// so that a file that is rewritten between two reads is noticed.
type checksummedFile struct {
	file *os.File
	size int64

	mu    sync.Mutex
	first sweep
	// last is what has been read again from the start, if nothing else has been read since.
	last sweep
}

// sweep is the sum of the start of a file.
type sweep struct {
	length int64
	sum    xxh3.Hasher
}

func (s *sweep) Write(data []byte) (int, error) {
	s.add(data)
	return len(data), nil
}

func (s *sweep) add(data []byte) {
	_, _ = s.sum.Write(data) // it never fails
	s.length += int64(len(data))
}

func (w *checksummedFile) doc() transcript.Doc { return transcript.Doc{ReaderAt: w, Size: w.size} }

// lastReading is doc for the reader that comes last. If that reads each byte once and in order, unchanged has no need to.
func (w *checksummedFile) lastReading() transcript.Doc {
	return transcript.Doc{ReaderAt: lastReader{w}, Size: w.size}
}

type lastReader struct{ *checksummedFile }

func (r lastReader) ReadAt(p []byte, off int64) (int, error) { return r.read(p, off, true) }

func (w *checksummedFile) ReadAt(p []byte, off int64) (int, error) { return w.read(p, off, false) }

func (w *checksummedFile) read(p []byte, off int64, isLast bool) (int, error) {
	n, err := w.file.ReadAt(p, off)
	end := off + int64(n)
	if errors.Is(err, io.EOF) && end < w.size {
		return n, transcript.ErrChanged
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if off <= w.first.length && w.first.length < end {
		w.first.add(p[w.first.length-off : n])
	}
	if isLast && off == w.last.length {
		w.last.add(p[:n])
	} else if w.last.length > 0 {
		w.last = sweep{}
	}
	return n, err
}

// unchanged fails if what was summed reads differently after all else that has been read.
func (w *checksummedFile) unchanged() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	again := w.last
	w.last = sweep{}
	if again.length != w.first.length {
		again = sweep{}
		if _, err := io.CopyBuffer(&again, io.NewSectionReader(w.file, 0, w.first.length), make([]byte, 256<<10)); err != nil {
			return err
		}
	}
	if again.length != w.first.length || again.sum.Sum64() != w.first.sum.Sum64() {
		return transcript.ErrChanged
	}
	return nil
}
