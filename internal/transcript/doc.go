// Package transcript lets the rest of the program work on a coding agent's conversation without knowing which client
// saved it or which API it is sent to, and without holding its text in memory.
//
// A [Doc] is the unchanged bytes of a session file or a request. A [Format] reads it into an [Index] of items: prompts,
// answers, tool calls and their results, each with its size and its place in those bytes. An edit becomes patches that
// replace such places, so whatever was not understood is copied as it is.
package transcript

import (
	"errors"
	"fmt"
	"io"

	"github.com/gobstopper/gobstopper/internal/limits"
)

// ErrChanged reports a document that no longer holds the bytes that were indexed.
var ErrChanged = errors.New("the file was shortened or rewritten while it was read; try again")

// Span is a run of bytes in a document.
type Span struct{ Off, Len int64 }

// End is the offset just past the span.
func (s Span) End() int64 { return s.Off + s.Len }

// Doc is a document: bytes that can be read again at any offset, with a length that is fixed at open.
type Doc struct {
	io.ReaderAt
	Size int64
}

// memory is a document whose spans can be handed out without a copy.
type memory []byte

func (m memory) ReadAt(p []byte, off int64) (int, error) {
	n := copy(p, m[min(off, int64(len(m))):])
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// FromBytes returns the document that holds data, which must not change afterwards.
func FromBytes(data []byte) Doc { return Doc{memory(data), int64(len(data))} }

// Whole is the span of the entire document.
func (d Doc) Whole() Span { return Span{0, d.Size} }

// Reader reads the document from its start.
func (d Doc) Reader() *io.SectionReader { return io.NewSectionReader(d, 0, d.Size) }

// Slice returns a span of the document as a document.
func (d Doc) Slice(s Span) Doc { return Doc{io.NewSectionReader(d, s.Off, s.Len), s.Len} }

// Bytes returns the bytes of a span. The caller must not change them.
func (d Doc) Bytes(s Span) ([]byte, error) {
	if !limits.SpanFits(0, s.Off, s.Len, d.Size) {
		return nil, fmt.Errorf("%d bytes at offset %d lie outside a document of %d bytes", s.Len, s.Off, d.Size)
	}
	if m, ok := d.ReaderAt.(memory); ok {
		return m[s.Off:s.End():s.End()], nil
	}
	data := make([]byte, s.Len)
	return data, d.Fill(data, s.Off)
}

// Fill reads exactly len(p) bytes at off.
func (d Doc) Fill(p []byte, off int64) error {
	n, err := d.ReadAt(p, off)
	switch {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF):
		return ErrChanged
	}
	return err
}

// Patched returns the document with patches, which are in order, in the place of their spans.
func (d Doc) Patched(patches []Patch) Doc {
	var parts []Doc
	var from int64
	for _, p := range patches {
		parts = append(parts, d.Slice(Span{from, p.Span.Off - from}), FromBytes(p.Data))
		from = p.Span.End()
	}
	return Join(append(parts, d.Slice(Span{from, d.Size - from}))...)
}

// Join returns the documents one after another as one document.
func Join(parts ...Doc) Doc {
	var j joined
	var size int64
	for _, part := range parts {
		size += part.Size
		j.parts = append(j.parts, part)
		j.ends = append(j.ends, size)
	}
	return Doc{j, size}
}

type joined struct {
	parts []Doc
	ends  []int64
}

func (j joined) ReadAt(p []byte, off int64) (int, error) {
	done := 0
	for done < len(p) {
		i := limits.Find(j.ends, off)
		if i == len(j.parts) {
			return done, io.EOF
		}
		left := j.ends[i] - off
		n := int(min(left, int64(len(p)-done)))
		if err := j.parts[i].Fill(p[done:done+n], j.parts[i].Size-left); err != nil {
			return done, err
		}
		done += n
		off += int64(n)
	}
	return done, nil
}
