package archive

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// batchBytes is how many compressed bytes one transaction of a snapshot writes, which bounds how long others wait.
const batchBytes = 4 << 20

// writer splits documents into chunks and compresses those that the archive lacks.
type writer struct {
	archive *Archive
	// held is set if the caller holds the archive. Only then may the writer rely on chunks that
	// are already stored, or store any ahead of the transaction that refers to them.
	held bool

	mu      sync.Mutex
	pending []storedChunk
	size    int
}

// add splits a document into chunks, and queues or stores them. As far as it starts like earlier, an older
// state of the same file, it is split at the same places, so that only what was appended is new.
func (w *writer) add(ctx context.Context, doc transcript.Doc, earlier chunkList) (chunkList, error) {
	group, ctx := errgroup.WithContext(ctx)
	compress := compressorFor(doc.Size)
	read := make(chan loadedChunk)
	for range min(workers, runtime.GOMAXPROCS(0), 1+int(doc.Size/minChunk)) {
		group.Go(func() error {
			for c := range read {
				if err := w.store(ctx, c.chunk, c.buffer[:c.size], compress); err != nil {
					return err
				}
				buffers.Put(c.buffer)
			}
			return nil
		})
	}
	list, err := split(ctx, doc, earlier, read)
	close(read)
	return list, cmp.Or(group.Wait(), err)
}

func (w *writer) store(ctx context.Context, c chunk, data []byte, compress compressor) error {
	if w.held {
		if stored, err := w.archive.hasIntact(ctx, c, data); stored || err != nil {
			return err
		}
	}
	p := storedChunk{c.hash, compress.pack(data)}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pending = append(w.pending, p)
	w.size += len(p.data)
	if !w.held || w.size < batchBytes {
		return nil
	}
	return w.archive.write(ctx, w.flush)
}

func (w *writer) flush(tx *sql.Tx) error {
	pending := w.pending
	w.pending = nil
	w.size = 0
	return insertChunks(tx, pending)
}

// hasIntact reports whether a chunk is stored and undamaged. A damaged one counts as missing, so that the writer replaces it.
func (a *Archive) hasIntact(ctx context.Context, c chunk, data []byte) (bool, error) {
	buf := buffers.Get().(*buffer)
	defer buffers.Put(buf)
	stored, err := a.unpack(ctx, c, buf)
	if errors.Is(err, ErrDamaged) {
		return false, nil
	}
	return bytes.Equal(stored, data), err
}
