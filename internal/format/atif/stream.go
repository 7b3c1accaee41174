package atif

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/gobstopper/gobstopper/internal/format/jsonl"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

var errTooLong = fmt.Errorf("a step is longer than %d MiB, which is the limit", limits.MaxLineBytes>>20)

// stream walks the outer levels of a document that may not fit in memory, and holds only the value
// that was last asked for. After an error every read gives nothing and every loop ends.
type stream struct {
	doc     transcript.Doc
	decoder *jsontext.Decoder
	source  *bufio.Reader
	// base is where the JSON starts, and taken how much of it the decoder was given.
	base, taken int64
	err         error
}

func newStream(doc transcript.Doc) *stream {
	s := &stream{doc: doc, source: bufio.NewReaderSize(doc.Reader(), int(min(doc.Size, 32<<10)))}
	if head, _ := s.source.Peek(len(jsonl.BOM)); string(head) == jsonl.BOM {
		skipped, _ := s.source.Discard(len(head))
		s.base = int64(skipped)
	}
	s.decoder = jsontext.NewDecoder(s, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return s
}

// Read feeds the decoder, which asks only when the value that it holds is unfinished.
func (s *stream) Read(p []byte) (int, error) {
	held := s.taken - s.decoder.InputOffset()
	if !limits.LineFits(held) {
		return 0, errTooLong
	}
	n, err := s.source.Read(p[:min(int64(len(p)), limits.MaxLineBytes+1-held)])
	s.taken += int64(n)
	return n, err
}

// offset is the end of what was last read.
func (s *stream) offset() int64 { return s.base + s.decoder.InputOffset() }

// value reads the next value whole. It is valid until the next read.
func (s *stream) value() jsonspan.Value {
	if s.err != nil {
		return jsonspan.Value{}
	}
	var raw []byte
	raw, s.err = s.decoder.ReadValue()
	if !limits.LineFits(int64(len(raw))) {
		s.err = errTooLong
	}
	if s.err != nil {
		return jsonspan.Value{}
	}
	return jsonspan.Value{Off: s.offset() - int64(len(raw)), Raw: raw}
}

// peek returns the kind of the next token, or 0 after an error.
func (s *stream) peek() jsontext.Kind {
	if s.err != nil {
		return 0
	}
	return s.decoder.PeekKind()
}

// skipToken moves past the token that peek saw.
func (s *stream) skipToken() { _, s.err = s.decoder.ReadToken() }

// members reads an object and yields each key with the stream at its value. A value that
// the loop does not read is skipped without being held.
func (s *stream) members() iter.Seq[string] {
	return func(yield func(string) bool) {
		if s.peek() != '{' {
			return
		}
		s.skipToken()
		for s.err == nil {
			if s.peek() == '}' {
				s.skipToken()
				return
			}
			key := s.value().String()
			before := s.offset()
			if s.err != nil || !yield(key) {
				return
			}
			if s.err == nil && s.offset() == before {
				s.err = s.decoder.SkipValue()
			}
		}
	}
}

// finish says why the document was not exactly one well-formed object, once that has been read.
func (s *stream) finish() error {
	end := s.offset()
	if s.err == nil && end == s.base {
		return fmt.Errorf("%w: a trajectory is one JSON object", transcript.ErrForeign)
	}
	if s.err == nil {
		_, s.err = s.decoder.ReadToken()
		if errors.Is(s.err, io.EOF) {
			return nil
		}
		if s.err == nil || errors.As(s.err, new(*jsontext.SyntacticError)) {
			return fmt.Errorf("more text follows the trajectory, which ends at byte %d", end)
		}
	}
	var syntax *jsontext.SyntacticError
	switch {
	case errors.Is(s.err, errTooLong):
		return errTooLong
	case errors.Is(s.err, io.ErrUnexpectedEOF):
		return errors.New("the trajectory is cut short: the file ends before its JSON does. If it is still being written, try again; otherwise export it again")
	case !errors.As(s.err, &syntax):
		return s.err
	case strings.Contains(syntax.Err.Error(), "max depth"):
		return fmt.Errorf("the trajectory is nested more than %d levels deep, which is the limit", limits.MaxDepth)
	}
	at := s.base + syntax.ByteOffset
	return fmt.Errorf("the trajectory is not valid JSON at byte %d, in line %d", at, lineOf(s.doc, at))
}

// lineOf is the number of the line that holds this offset.
func lineOf(doc transcript.Doc, offset int64) int {
	line := 1
	before := io.NewSectionReader(doc, 0, offset)
	block := make([]byte, 64<<10)
	for {
		n, err := before.Read(block)
		line += bytes.Count(block[:n], []byte("\n"))
		if err != nil {
			return line
		}
	}
}
