package archive

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// inOrder fails a test if a read does not start where the last one ended.
type inOrder struct {
	*bytes.Reader
	t    *testing.T
	next int64
}

func (r *inOrder) ReadAt(p []byte, off int64) (int, error) {
	if off != r.next {
		r.t.Errorf("a read at %d, not %d", off, r.next)
	}
	r.next = off + int64(len(p))
	return r.Reader.ReadAt(p, off)
}

func TestReadingInPiecesFindsTheBoundariesOfReadingAtOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, longestLine := range []int{100, 10_000, 2 * maxChunk} {
		var data []byte
		for len(data) < 8*maxChunk {
			data = append(data, bytes.Repeat([]byte{byte('a' + random.IntN(26))}, random.IntN(longestLine))...)
			data = append(data, '\n')
		}
		var want chunkList
		for rest := data; len(rest) > 0; {
			size := boundary(rest[:min(len(rest), maxChunk)], 0)
			want = append(want, chunk{chunkHash(rest[:size]), size})
			rest = rest[size:]
		}
		departing := append(slices.Clone(want[:2]), chunk{size: maxChunk})
		for _, earlier := range []chunkList{nil, departing} {
			doc := transcript.Doc{ReaderAt: &inOrder{Reader: bytes.NewReader(data), t: t}, Size: int64(len(data))}
			got, err := split(t.Context(), doc, earlier, make(chan loadedChunk, len(data)/minChunk+1))
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("lines of up to %d bytes give %v, not %v: %v", longestLine, got, want, err)
			}
		}
	}
}
