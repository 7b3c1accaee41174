package outline

import (
	"bytes"

	"github.com/gobstopper/gobstopper/internal/engine/secret"
	"github.com/gobstopper/gobstopper/internal/marker"
)

// line is an outline that is being written.
type line struct {
	text []byte
	size int
	// quotes is set once it has a quotation.
	quotes bool
}

func (l *line) joint() string {
	if len(l.text) == 0 {
		return marker.OutlineStart
	}
	return separator
}

// room is the most bytes that the next part may have.
func (l *line) room() int { return l.size - len(l.text) - len(l.joint()) }

// add appends a part, which starts with a space, if it fits.
func (l *line) add(part string) {
	if part != "" && len(part) <= l.room() {
		l.text = append(l.text, l.joint()+part...)
	}
}

// addQuote also masks the secrets that the line holds without anything to tell them by.
func (l *line) addQuote(q quotation, secrets [][]byte) {
	const shortestSecret = 6
	label := " " + q.label + " "
	room := min(l.room()-len(label), q.longest)
	q.line = q.line[:min(len(q.line), longestLine)]
	if len(q.line) == 0 || room < min(shortestQuote, len(q.line)+len(`""`+ellipsis)) {
		return
	}
	for _, value := range secrets {
		if len(value) >= shortestSecret && bytes.Contains(q.line, value) {
			q.line = bytes.ReplaceAll(q.line, value, []byte(secret.Mask))
		}
	}
	l.add(label + quote(q.line, q.keyword, room))
	l.quotes = true
}
