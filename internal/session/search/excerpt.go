package search

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gobstopper/gobstopper/internal/session/page"
)

// found is a match in a text.
type found struct {
	text       []byte
	start, end int
	// nested is set if the text is a string inside what was searched, so that show does not know its lines.
	nested bool
}

// excerptRange is where the match is, with some of its line around it.
func (f *found) excerptRange() (start, end int) {
	const around, longest = 80, 400
	start, end = max(f.start-around, 0), min(f.end+around, f.start+longest, len(f.text))
	start += bytes.LastIndexByte(f.text[start:f.start], '\n') + 1
	if f.end > f.start && f.end <= end && f.text[f.end-1] == '\n' { // the match ends with its line
		end = f.end - 1
	} else if i := bytes.IndexAny(f.text[min(f.end, end):end], "\r\n"); i >= 0 {
		end = f.end + i
	}
	for start < f.start && !utf8.RuneStart(f.text[start]) {
		start++
	}
	for end > f.start && end < len(f.text) && !utf8.RuneStart(f.text[end]) {
		end--
	}
	return start, end
}

// quote fills in a hit's excerpt, the lines around it, and their numbers in what show --lines prints.
func (f *found) quote(h *hit, context page.Context) {
	start, end := f.excerptRange()
	h.Excerpt = strings.ToValidUTF8(string(f.text[start:end]), "\uFFFD")
	before := f.text[:bytes.LastIndexByte(f.text[:start], '\n')+1]
	for rest := before; len(rest) > 0 && len(h.Before) < context.Before; {
		lineStart := bytes.LastIndexByte(rest[:len(rest)-1], '\n') + 1
		h.Before = append(h.Before, shorten(rest[lineStart:]))
		rest = rest[:lineStart]
	}
	slices.Reverse(h.Before)
	_, after, _ := bytes.Cut(f.text[end:], []byte("\n"))
	for line := range bytes.Lines(after) {
		if len(h.After) == context.After {
			break
		}
		h.After = append(h.After, shorten(line))
	}
	if f.nested {
		return
	}
	h.Line = 1 + bytes.Count(before, []byte("\n"))
	lastLine := h.Line + bytes.Count(f.text[start:max(f.end-1, start)], []byte("\n"))
	lastQuoted := h.Line + strings.Count(h.Excerpt, "\n") + len(h.After)
	h.lines = page.Lines{First: h.Line - len(h.Before), Last: max(lastLine, lastQuoted)}
}

// shorten gives a text without its last line end, or only its start if it is long.
func shorten(text []byte) string {
	const longest = 240
	start := page.Request{MaxBytes: longest}.Of(bytes.TrimRight(text, "\r\n"))
	short := strings.ToValidUTF8(string(start.Text), "\uFFFD")
	if start.Next > 0 {
		return short + "…"
	}
	return short
}
