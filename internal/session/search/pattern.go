package search

import (
	"bytes"
	"errors"
	"iter"
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/session/page"
)

// Pattern is what to look for in decoded text.
type Pattern struct {
	// index gives the start and the end of the first match, or nil.
	index     page.Matcher
	prefilter prefilter
}

// Compile makes a pattern of literal text, or of a regular expression in RE2 syntax, in which ^ and $ match at each line.
func Compile(text string, regex, ignoreCase bool) (*Pattern, error) {
	if text == "" {
		return nil, errors.New("there is nothing to search for")
	}
	expression := regexp.QuoteMeta(text)
	flags := "(?m)"
	if regex {
		expression = text
	}
	if ignoreCase {
		flags = "(?mi)"
	}
	if _, err := syntax.Parse(expression, syntax.Perl); err != nil {
		return nil, err // in the words of the expression as it was given
	}
	tree, err := syntax.Parse(flags+expression, syntax.Perl)
	if err != nil {
		return nil, err
	}
	p := &Pattern{prefilter: newPrefilter(required(tree))}
	if regex || ignoreCase {
		compiled, err := regexp.Compile(flags + expression)
		if err != nil {
			return nil, err
		}
		p.index = compiled.FindIndex
		return p, nil
	}
	literal := []byte(text)
	p.index = func(in []byte) []int {
		if i := bytes.Index(in, literal); i >= 0 {
			return []int{i, i + len(literal)}
		}
		return nil
	}
	return p, nil
}

// Grep returns what picks the lines that hold the pattern.
func (p *Pattern) Grep(context page.Context) *page.Grep {
	return &page.Grep{Match: p.index, Context: context}
}

// outsideMarkers is index, less the matches in a marker. A marker quotes its output, which is found where it is stored.
func (p *Pattern) outsideMarkers(text []byte) []int {
	for from := 0; ; {
		at := p.index(text[from:])
		if at == nil {
			return nil
		}
		lineStart := from + bytes.LastIndexByte(text[from:from+at[0]], '\n') + 1
		if !marker.Starts(text[lineStart:]) {
			return []int{from + at[0], from + at[1]}
		}
		from = lineStart + len(firstLine(text[lineStart:]))
	}
}

// nesting is how many layers of JSON inside a JSON string are decoded. Codex writes a call's arguments so.
const nesting = 2

// inOutput is inText for what may be a tool's output. One that a client wrapped in JSON is read as its text first.
func (p *Pattern) inOutput(output []byte, depth int) *found {
	text, wrapped := content.Readable(output)
	f := p.inText(text, depth)
	if f != nil || !wrapped {
		return f
	}
	f = p.inText(output, depth)
	if f != nil {
		f.nested = true // it is in no line of the text
	}
	return f
}

// inText looks in decoded text and then, if that is itself JSON, in its strings.
func (p *Pattern) inText(text []byte, depth int) *found {
	if at := p.outsideMarkers(text); at != nil {
		return &found{text: text, start: at[0], end: at[1]}
	}
	if depth > 0 && len(text) > 0 && (text[0] == '{' || text[0] == '[') && bytes.IndexByte(text, '\\') >= 0 {
		return p.inStrings(text, depth-1)
	}
	return nil
}

// inStrings looks in each string value of some JSON.
func (p *Pattern) inStrings(json []byte, depth int) *found {
	for key, value := range stringValues(json) {
		if opaque(key, value) || !p.prefilter.passes(value) {
			continue
		}
		if f := p.inOutput(jsonspan.Value{Raw: value}.Text(), depth); f != nil {
			f.nested = true
			return f
		}
	}
	return nil
}

// inRecord looks in the strings of a line, or in the line itself if it is not JSON at all.
func (p *Pattern) inRecord(line []byte) *found {
	if start := bytes.TrimLeft(line, "\ufeff \t"); len(start) > 0 && !strings.ContainsRune(`{["`, rune(start[0])) {
		if f := p.inText(line, 0); f != nil {
			return f
		}
	}
	return p.inStrings(line, nesting)
}

// inLine reports whether a line may hold a match: in a string, or where two text parts of one output meet.
func (p *Pattern) inLine(line []byte) bool {
	if p.inRecord(line) != nil {
		return true
	}
	var joined []byte
	parts := 0
	for key, value := range stringValues(line) {
		if string(key) == `"text"` {
			joined = jsonspan.Value{Raw: value}.AppendText(joined)
			parts++
		}
	}
	return parts > 1 && p.inOutput(joined, 0) != nil
}

// opaque reports whether a value is an image, a signature or a ciphertext, in which a short word is found by chance.
func opaque(key, value []byte) bool {
	switch string(key) {
	case `"data"`, `"base64"`, `"image_url"`, `"signature"`, `"encrypted_content"`:
		return len(value) > 200 && bytes.IndexByte(value, ' ') < 0
	}
	return false
}

// stringValues yields the strings of a line of JSON that are not keys, each with the key before it, both as written.
// It only looks for quotes, so it also reads a torn line and one line of an indented document.
func stringValues(line []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		var key []byte
		for open := bytes.IndexByte(line, '"'); open >= 0; open = bytes.IndexByte(line, '"') {
			var value []byte
			value, line = cutString(line[open:])
			if rest := bytes.TrimLeft(line, " \t"); len(rest) > 0 && rest[0] == ':' {
				key = value
			} else if !yield(key, value) {
				return
			}
		}
	}
}

// cutString splits off the string that data starts with, and closes it if it is torn.
func cutString(data []byte) (value, rest []byte) {
	for end := 1; ; end++ {
		next := bytes.IndexByte(data[end:], '"')
		if next < 0 {
			return append(bytes.Clone(bytes.TrimRight(data, "\r\n")), '"'), nil
		}
		end += next
		if backslashes := end - len(bytes.TrimRight(data[:end], `\`)); backslashes%2 == 0 {
			return data[:end+1], data[end+1:]
		}
	}
}
