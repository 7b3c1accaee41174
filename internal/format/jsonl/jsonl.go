// Package jsonl reads session files that hold one JSON object a line.
//
// Such a file may have been saved by an editor, or may still be being written. So the
// [Scanner] accepts a byte order mark, CRLF and blank lines, and turns a line that is not
// JSON, or a last line that is incomplete, into a warning and not an error.
package jsonl

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// BOM is the byte order mark that some editors put at the start of a file.
const BOM = "\ufeff"

// Scanner steps through the lines that are not blank.
type Scanner struct {
	// Number is the current line's number, from 1.
	Number int
	// Next is the offset of the line after the current one.
	Next int64
	// HasBOM is set once a byte order mark has been passed.
	HasBOM bool

	lines  *bufio.Scanner
	cursor jsonspan.Cursor
	text   []byte
	// ended is set if the current line has a line feed.
	ended bool
	err   error
}

// NewScanner returns a scanner at the start of doc.
func NewScanner(doc transcript.Doc) *Scanner {
	s := &Scanner{lines: bufio.NewScanner(doc.Reader()), ended: true}
	s.lines.Buffer(make([]byte, min(doc.Size+1, 128<<10)), limits.MaxLineBytes+len("\r\n")+1)
	s.lines.Split(splitAfterNewline)
	return s
}

// splitAfterNewline is [bufio.ScanLines] with the line ends kept, so that offsets can be counted.
func splitAfterNewline(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if i := bytes.IndexByte(data, '\n'); i >= 0 {
		return i + 1, data[:i+1], nil
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

// Scan moves to the next line and returns a cursor at its start, or nil at the end.
// What the cursor gives is valid until the next call.
func (s *Scanner) Scan() *jsonspan.Cursor {
	for s.lines.Scan() {
		line := s.lines.Bytes()
		off := s.Next
		s.Number++
		s.Next = off + int64(len(line))
		s.ended = line[len(line)-1] == '\n'
		if s.Number == 1 && bytes.HasPrefix(line, []byte(BOM)) {
			line = line[len(BOM):]
			off = int64(len(BOM))
			s.HasBOM = true
		}
		s.text = bytes.TrimRight(line, "\r\n")
		if !limits.LineFits(int64(len(s.text))) {
			s.err = tooLong(s.Number)
			return nil
		}
		if len(bytes.TrimSpace(s.text)) > 0 {
			s.cursor.Reset(s.text, off)
			return &s.cursor
		}
	}
	s.err = s.lines.Err()
	if errors.Is(s.err, bufio.ErrTooLong) {
		s.err = tooLong(s.Number + 1)
	}
	return nil
}

func tooLong(line int) error {
	return fmt.Errorf("line %d is longer than %d MiB, which is the limit", line, limits.MaxLineBytes>>20)
}

// Contains reports whether the current line, as it is written, has this text.
func (s *Scanner) Contains(text string) bool { return bytes.Contains(s.text, []byte(text)) }

// Err is what stopped the scan, if it was not the end of the document.
func (s *Scanner) Err() error { return s.err }

// Whole reports whether the line, now read through its cursor, was one JSON object. If not, it adds a warning.
func (s *Scanner) Whole(findings *transcript.Findings) bool {
	err := s.cursor.Finish()
	switch {
	case err == nil && bytes.TrimSpace(s.text)[0] == '{':
		return true
	case errors.Is(err, jsonspan.ErrTooDeep):
		findings.Add(transcript.Warning, "too-deep", s.Number, fmt.Sprintf("nested more than %d levels deep; passed through unread", limits.MaxDepth))
	case !s.ended:
		findings.Add(transcript.Warning, "torn-line", s.Number, "the last line is incomplete; passed through unread")
	default:
		findings.Add(transcript.Warning, "not-json", s.Number, "not a JSON object; passed through unread")
	}
	return false
}

// Unknown adds the warning for a record of a type that the format does not know.
func (s *Scanner) Unknown(findings *transcript.Findings, recordType []byte) {
	findings.Add(transcript.Warning, "unknown-record", s.Number, fmt.Sprintf("a record of the unknown type %.40q; passed through", recordType))
}

// End returns the place where records can be added, once the scan is over.
func (s *Scanner) End() End { return End{offset: s.Next, open: !s.ended} }

// End is the end of a file of lines.
type End struct {
	offset int64
	// open is set if the last line has no line feed.
	open bool
}

// Append returns the patch that adds the records as lines of their own.
func (e End) Append(records ...any) (transcript.Patch, error) {
	var lines bytes.Buffer
	if e.open && len(records) > 0 {
		lines.WriteByte('\n')
	}
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, record := range records {
		if err := encoder.Encode(record); err != nil {
			return transcript.Patch{}, err
		}
	}
	return transcript.Patch{Span: transcript.Span{Off: e.offset}, Data: lines.Bytes()}, nil
}

// TimeLayout is how Claude Code and Codex write a record's time, which is always in UTC.
const TimeLayout = "2006-01-02T15:04:05.000Z"

// Recognises reports whether one of the first lines is well formed and passes the test, which reads it.
func Recognises(doc transcript.Doc, test func(*jsonspan.Cursor) bool) (bool, error) {
	const tries = 50
	s := NewScanner(doc)
	for range tries {
		c := s.Scan()
		if c == nil {
			break
		}
		passed := test(c)
		if passed && c.Finish() == nil {
			return true, nil
		}
	}
	return false, s.Err()
}

// Set returns the set of the words in a list.
func Set(words string) map[string]bool {
	set := map[string]bool{}
	for _, word := range strings.Fields(words) {
		set[word] = true
	}
	return set
}
