package transcript

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"testing"
)

type countedReads struct {
	io.ReaderAt
	reads int
}

func (c *countedReads) ReadAt(p []byte, off int64) (int, error) {
	c.reads++
	return c.ReaderAt.ReadAt(p, off)
}

func TestSpansInAnyOrderGiveTheirOwnBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	data := make([]byte, 3*longestRead)
	for i := range data {
		data[i] = byte(random.Uint32())
	}
	var reader SpanReader
	for _, doc := range []Doc{FromBytes(data), {bytes.NewReader(data), int64(len(data))}} {
		for range 200 {
			spans := make([]Span, random.IntN(30))
			for n := range spans {
				length := random.Int64N(1 << random.IntN(19))
				spans[n] = Span{random.Int64N(doc.Size - length), length}
			}
			visited := 0
			err := reader.Each(doc, spans, func(n int, raw []byte) {
				if n != visited || !bytes.Equal(raw, data[spans[n].Off:spans[n].End()]) {
					t.Fatalf("visit %d of %v has other bytes", visited, spans)
				}
				visited++
			})
			if err != nil || visited != len(spans) {
				t.Fatalf("%d of %d spans: %v", visited, len(spans), err)
			}
		}
	}
}

func TestOnlyNeighboursAreReadAtOnce(t *testing.T) {
	source := &countedReads{ReaderAt: bytes.NewReader(make([]byte, 10*longestGap))}
	doc := Doc{source, 20 * longestGap}
	var reader SpanReader
	err := reader.Each(doc, []Span{{100, 10}, {0, 10}, {300, 10}, {5 * longestGap, 10}}, func(int, []byte) {})
	if err != nil || source.reads != 2 {
		t.Errorf("%d reads, not 2: %v", source.reads, err)
	}
	if err := reader.Each(doc, []Span{{15 * longestGap, 10}}, func(int, []byte) {}); !errors.Is(err, ErrChanged) {
		t.Errorf("a span that is gone gives %v", err)
	}
}
