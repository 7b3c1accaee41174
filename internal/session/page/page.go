// Package page cuts a long text into parts, so that an agent that asks for an archived output
// is not sent more than it has room for. A [Request] picks lines, matches or bytes, and the [Page] that
// it gives says where the next one starts.
package page

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"unicode/utf8"

	"github.com/gobstopper/gobstopper/internal/content"
)

// Lines is a range of lines, counted from 1, with both ends included. An end that is zero is open.
type Lines struct{ First, Last int }

var linesSyntax = regexp.MustCompile(`^(?:([1-9]\d{0,8})?[:-])?([1-9]\d{0,8})?$`)

// ParseLines reads "FIRST:LAST", "FIRST:", ":LAST", or "N" for the first N lines. The empty string is every line.
func ParseLines(text string) (Lines, error) {
	if ends := linesSyntax.FindStringSubmatch(text); ends != nil {
		first, _ := strconv.Atoi(ends[1]) // an end that is left out gives zero
		last, _ := strconv.Atoi(ends[2])
		if first <= last || last == 0 {
			return Lines{first, last}, nil
		}
	}
	return Lines{}, fmt.Errorf("%q is not a range of lines; give FIRST:LAST, counted from 1, or N for the first N", text)
}

// String writes the range as ParseLines reads it.
func (l Lines) String() string {
	if l.Last == 0 {
		return fmt.Sprintf("%d:", max(l.First, 1))
	}
	return fmt.Sprintf("%d:%d", max(l.First, 1), l.Last)
}

// Request says which part is wanted. The zero Request is the whole text.
type Request struct {
	Lines Lines
	// Grep, unless it is nil, picks among those lines.
	Grep *Grep
	// Offset is a byte of the [Request.Source] before which nothing is wanted.
	Offset int
	// MaxBytes bounds the page, if it is not zero. A page ends between characters, and holds at least one.
	MaxBytes int
	// MaxLines bounds the count of the page's lines, if it is not zero.
	MaxLines int
}

// Page is part of a text.
type Page struct {
	Text []byte
	// Next is the Offset of the page that follows, or zero if the bounds left nothing out.
	Next int
	// Beyond is set if there is text, and none of it is in the part that was wanted.
	Beyond bool
}

// Source is the text of an output that the request is for. That is the output as it is, unless lines are wanted of one
// that a client wrapped in JSON: those are the lines of the text inside. With Grep, it is the numbered lines that were picked.
func (r Request) Source(output []byte) []byte {
	if r.Lines == (Lines{}) && r.Grep == nil {
		return output
	}
	text, _ := content.Readable(output)
	if r.Grep != nil {
		return r.Grep.listing(text, r.Lines)
	}
	return text
}

// Of returns the wanted part of a text that Source gave.
func (r Request) Of(text []byte) Page {
	lines := r.Lines
	if r.Grep != nil { // Source has left out the other lines
		lines = Lines{}
	}
	start := max(afterLines(text, lines.First-1), min(r.Offset, len(text)))
	end := len(text)
	if lines.Last > 0 {
		end = max(start, afterLines(text, lines.Last))
	}
	wanted := text[start:end]
	size := len(wanted)
	if r.MaxBytes > 0 {
		size = afterBytes(wanted, r.MaxBytes)
	}
	if r.MaxLines > 0 {
		size = afterLines(wanted[:size], r.MaxLines)
	}
	if size < len(wanted) {
		return Page{Text: wanted[:size], Next: start + size}
	}
	return Page{Text: wanted, Beyond: size == 0 && len(text) > 0}
}

// afterBytes is the offset just past the characters that fit in n bytes, or past the first if none does.
func afterBytes(text []byte, n int) int {
	if len(text) <= n {
		return len(text)
	}
	for back := 1; back < utf8.UTFMax && n > 0 && !utf8.RuneStart(text[n]); back++ {
		n--
	}
	if n == 0 {
		_, n = utf8.DecodeRune(text)
	}
	return n
}

// CountLines is the number of the text's last line.
func CountLines(text []byte) int {
	return 1 + bytes.Count(bytes.TrimSuffix(text, []byte("\n")), []byte("\n"))
}

// afterLines is the offset just past the first n lines.
func afterLines(text []byte, n int) (offset int) {
	for line := range bytes.Lines(text) {
		if n <= 0 {
			break
		}
		offset += len(line)
		n--
	}
	return offset
}
