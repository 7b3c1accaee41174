package archive

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"io"
	"slices"
	"sync"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// File names stored bytes: a state of a session, a side file, or the outputs of a cut.
type File struct {
	// Hash is the hash of the file's list of chunks.
	Hash Hash  `json:"hash"`
	Size int64 `json:"size"`
}

// chunkList is a file's chunks, in order.
type chunkList []chunk

const chunkEntrySize = sha256.Size + 4

func (l chunkList) encode() []byte {
	data := make([]byte, 0, len(l)*chunkEntrySize)
	for _, c := range l {
		data = append(data, c.hash[:]...)
		data = binary.BigEndian.AppendUint32(data, uint32(c.size))
	}
	return data
}

func decodeChunks(data []byte) chunkList {
	var l chunkList
	for ; len(data) >= chunkEntrySize; data = data[chunkEntrySize:] {
		l = append(l, chunk{Hash(data), int(binary.BigEndian.Uint32(data[sha256.Size:]))})
	}
	return l
}

func (l chunkList) file() File {
	f := File{Hash: sha256.Sum256(l.encode())}
	for _, c := range l {
		f.Size += int64(c.size)
	}
	return f
}

func (l chunkList) startsWith(start chunkList) bool {
	return len(start) <= len(l) && slices.Equal(l[:len(start)], start)
}

// insertFile returns the row of the file that has these chunks.
func insertFile(tx *sql.Tx, l chunkList) (id int64, err error) {
	hash := l.file().Hash
	err = tx.QueryRow(`INSERT INTO files (hash, chunks) VALUES (?, ?)
		ON CONFLICT (hash) DO UPDATE SET chunks = excluded.chunks RETURNING id`, hash[:], l.encode()).Scan(&id)
	return id, err
}

func (a *Archive) chunksOf(ctx context.Context, file Hash) (chunkList, error) {
	rows, err := collect(ctx, a, scanOne[[]byte], `SELECT chunks FROM files WHERE hash = ?`, file[:])
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 || sha256.Sum256(rows[0]) != file {
		return nil, damaged("the list of chunks of file %s is missing or does not match its hash", file)
	}
	return decodeChunks(rows[0]), nil
}

// FileChunk is one chunk of a stored file, with its place in that file. Files that share bytes share chunks.
type FileChunk struct {
	Hash Hash
	Span transcript.Span
}

// Chunks lists the chunks of a file, in order.
func (a *Archive) Chunks(ctx context.Context, file Hash) ([]FileChunk, error) {
	chunks, err := a.chunksOf(ctx, file)
	placed := make([]FileChunk, len(chunks))
	var off int64
	for i, c := range chunks {
		placed[i] = FileChunk{c.hash, transcript.Span{Off: off, Len: int64(c.size)}}
		off += int64(c.size)
	}
	return placed, err
}

// ScanChunk calls scan with a chunk's bytes, which are valid until it returns. They are checked only by a checksum,
// which is enough to choose what to read: whatever is shown or written must come from [Archive.Read].
func (a *Archive) ScanChunk(ctx context.Context, c FileChunk, scan func(data []byte)) error {
	buf := buffers.Get().(*buffer)
	defer buffers.Put(buf)
	data, err := a.unpack(ctx, chunk{c.Hash, int(c.Span.Len)}, buf)
	if err == nil {
		scan(data)
	}
	return err
}

// Read opens a stored file. Each read checks the chunks that it touches, and fails once ctx is done.
func (a *Archive) Read(ctx context.Context, file Hash) (transcript.Doc, error) {
	chunks, err := a.chunksOf(ctx, file)
	if err != nil {
		return transcript.Doc{}, err
	}
	load := func(c chunk, into *buffer) ([]byte, error) { return a.readChunk(ctx, c, into) }
	r := &fileReader{load: load, chunks: chunks}
	var size int64
	for _, c := range chunks {
		size += int64(c.size)
		r.ends = append(r.ends, size)
	}
	return transcript.Doc{ReaderAt: r, Size: size}, nil
}

// fileReader keeps the last chunk that it read.
type fileReader struct {
	load   func(chunk, *buffer) ([]byte, error)
	chunks chunkList
	// ends holds the offset in the file at which each chunk ends.
	ends []int64

	mu     sync.Mutex
	buffer *buffer
	// data is the chunk at position at, decompressed into buffer.
	at   int
	data []byte
}

func (r *fileReader) ReadAt(p []byte, off int64) (done int, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.buffer == nil {
		r.buffer = new(buffer)
	}
	for done < len(p) {
		i := limits.Find(r.ends, off)
		if i == len(r.chunks) {
			return done, io.EOF
		}
		if r.data == nil || r.at != i {
			r.at = i
			if r.data, err = r.load(r.chunks[i], r.buffer); err != nil {
				return done, err
			}
		}
		n := copy(p[done:], r.data[len(r.data)-int(r.ends[i]-off):])
		done += n
		off += int64(n)
	}
	return done, nil
}
