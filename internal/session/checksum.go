package session

import (
	"errors"
	"hash/crc32"
	"io"
	"os"
	"sync"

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
	sum    uint32
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func (s *sweep) add(data []byte) {
	s.sum = crc32.Update(s.sum, castagnoli, data)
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
	} else {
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
		sum := crc32.New(castagnoli)
		n, err := io.CopyBuffer(sum, io.NewSectionReader(w.file, 0, w.first.length), make([]byte, 256<<10))
		if err != nil {
			return err
		}
		again = sweep{length: n, sum: sum.Sum32()}
	}
	if again != w.first {
		return transcript.ErrChanged
	}
	return nil
}
