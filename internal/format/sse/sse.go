// Package sse reads a stream of server-sent events, which is how model APIs give an answer while it is being made.
//
// A proxy must pass such a stream on unchanged and without delay, even if it is damaged or is no stream of events at
// all. So the reader gives the exact bytes of each piece beside its meaning, and never waits for more than it must.
package sse

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// ErrTooLong reports an event past the reader's limit.
var ErrTooLong = errors.New("an event is too long to be read")

// Piece is a part of a stream: an event up to the end of its data line, or a line that stands alone, such as a comment.
// Model APIs give an event's data on one line, so the blank line after it is not waited for.
type Piece struct {
	// Raw is the piece as it came.
	Raw []byte
	// Data is nil if the piece has no data line.
	Data []byte
}

// Reader reads pieces.
type Reader struct {
	*bufio.Reader
	limit int
	raw   []byte
}

// NewReader returns a reader of pieces of up to about limit bytes. Its Read gives what comes after the last piece.
func NewReader(r io.Reader, limit int) *Reader {
	return &Reader{Reader: bufio.NewReader(r), limit: limit}
}

// Next returns the next piece, which is valid until the next call. With an error, the piece holds what was read before it.
func (r *Reader) Next() (Piece, error) {
	r.raw = r.raw[:0]
	for {
		line, err := r.readLine()
		piece := Piece{Raw: r.raw}
		if data, found := bytes.CutPrefix(line, []byte("data:")); found {
			piece.Data = bytes.TrimSpace(data)
		}
		if err != nil || !leadsToData(line) {
			return piece, err
		}
	}
}

// leadsToData reports whether a line is one that an event may have before its data.
func leadsToData(line []byte) bool {
	return bytes.HasPrefix(line, []byte("event:")) || bytes.HasPrefix(line, []byte("id:"))
}

// readLine adds a line to the piece, and returns it.
func (r *Reader) readLine() ([]byte, error) {
	start := len(r.raw)
	for len(r.raw) < r.limit {
		part, err := r.ReadSlice('\n')
		r.raw = append(r.raw, part...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return r.raw[start:], err
		}
	}
	return nil, ErrTooLong
}

// AtEvent reports whether the next byte can start a line of an event stream. It waits for that byte.
func (r *Reader) AtEvent() (bool, error) {
	first, err := r.Peek(1)
	return bytes.ContainsAny(first, "deir:\r\n"), err // data, event, id, retry, a comment or a blank line
}
