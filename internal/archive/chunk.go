package archive

import (
	"bytes"
	"context"
	"database/sql"
	"hash/crc32"
	"sync"

	"github.com/zeebo/blake3"
)

// A chunk is between these sizes, except that a file's last chunk may be shorter.
const (
	minChunk = 256 << 10
	maxChunk = 1 << 20
)

// workers bounds the chunks that are compressed at once, and with that the memory of a write.
const workers = 4

// chunk identifies a run of a file's bytes.
type chunk struct {
	hash Hash
	size int
}

// chunkHash reads every stored byte, so it is BLAKE3: SHA-256 is ten times slower on a processor with no instructions for it.
func chunkHash(data []byte) Hash { return blake3.Sum256(data) }

// storedChunk is a chunk as it is stored: compressed.
type storedChunk struct {
	hash Hash
	data []byte
}

var (
	castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })
	buffers    = sync.Pool{New: func() any { return new(buffer) }}
)

// buffer holds any chunk, compressed or not, with the slack that lets a decoder use its fastest loop.
type buffer [maxChunk + 256]byte

// boundary says how much of data, the next bytes of a file, makes a chunk, or gives all of it if more may be needed.
// It picks the end of a line by that line's content, so files that differ near their start soon share chunks again.
// An earlier call has found no boundary in the first seen bytes.
func boundary(data []byte, seen int) int {
	if len(data) <= minChunk {
		return len(data)
	}
	start := bytes.LastIndexByte(data[:max(minChunk, seen-1)], '\n') + 1
	for line := range bytes.Lines(data[start:]) {
		end := start + len(line)
		if end == maxChunk && start > minChunk {
			return start
		}
		if int(crc32.Checksum(line, castagnoli())%minChunk) < len(line) {
			return end
		}
		start = end
	}
	return len(data)
}

// insertChunks also replaces a stored chunk, which a writer offers again only if it found it damaged.
func insertChunks(tx *sql.Tx, chunks []storedChunk) error {
	for _, c := range chunks {
		if _, err := tx.Exec(`INSERT OR REPLACE INTO chunks (hash, data) VALUES (?, ?)`, c.hash[:], c.data); err != nil {
			return err
		}
	}
	return nil
}

// unpack reads a chunk into a buffer. It is checked against its checksum but not against its hash.
func (a *Archive) unpack(ctx context.Context, c chunk, into *buffer) ([]byte, error) {
	stored, err := collect(ctx, a, scanOne[[]byte], `SELECT data FROM chunks WHERE hash = ?`, c.hash[:])
	if err != nil {
		return nil, err
	}
	if len(stored) == 0 {
		return nil, damaged("chunk %s is missing", c.hash)
	}
	data, ok := decompress(stored[0], into)
	if !ok || len(data) != c.size {
		return nil, damaged("chunk %s does not decompress", c.hash)
	}
	return data, nil
}

// readChunk is unpack with the hash checked too.
func (a *Archive) readChunk(ctx context.Context, c chunk, into *buffer) ([]byte, error) {
	data, err := a.unpack(ctx, c, into)
	if err == nil && chunkHash(data) != c.hash {
		return nil, damaged("chunk %s does not match its hash", c.hash)
	}
	return data, err
}
