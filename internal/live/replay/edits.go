package replay

import (
	"bytes"
	"encoding/binary"
	"strings"

	"github.com/gobstopper/gobstopper/internal/admit/callinput"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// shortestLine is the bytes that a line of an edit needs in order to count. A shorter one turns up anywhere.
const shortestLine = 20

// edit is a call that changes text in a file, and so quotes that text.
type edit struct {
	// at is the call's position. lines are those that only tool results had shown until then.
	at    int
	lines []shownLine
}

// shownLine holds the positions of the results that show one line.
type shownLine []int

// findEdits reads the history's calls for edits, and then all of it once for the lines that they quote.
func (s *segment) findEdits() ([]edit, error) {
	items := s.whole.Items
	var edits []edit
	finder := lineFinder{byText: map[string]*quotedLine{}, byStart: map[uint64][]*quotedLine{}}
	quoted := map[int][]*quotedLine{}
	for i := range items {
		if items[i].Kind != transcript.Call {
			continue
		}
		input, err := s.whole.Doc.Bytes(items[i].Span)
		if err != nil {
			return nil, err
		}
		if lines, isEdit := callinput.OldText(input); isEdit {
			quoted[i] = finder.add(lines)
			edits = append(edits, edit{at: i})
		}
	}
	for i, next := 0, 0; next < len(edits) && len(finder.byText) > 0; i++ {
		if i == edits[next].at {
			for _, line := range quoted[i] {
				if !line.written && len(line.results) > 0 {
					edits[next].lines = append(edits[next].lines, line.results)
				}
			}
			next++
		}
		text, err := s.shownBy(i)
		if err != nil {
			return nil, err
		}
		finder.note(text, i, items[i].Kind == transcript.Result)
	}
	return edits, nil
}

// shownBy is the text that the agent can read in an item.
func (s *segment) shownBy(i int) ([]byte, error) {
	item := &s.whole.Items[i]
	if item.Kind == transcript.Thinking || item.Bytes == 0 {
		return nil, nil
	}
	raw, err := s.whole.Doc.Bytes(item.Span)
	if err != nil || item.Kind != transcript.Call {
		text, _ := content.Readable(content.Decode(raw).Text)
		return text, err
	}
	var text []byte
	for _, value := range callinput.Strings(raw) {
		text = append(append(text, value...), '\n')
	}
	return text, nil
}

// quotedLine is a line that some edit quotes, and where it has been seen so far.
type quotedLine struct {
	text    []byte
	results shownLine
	// written is set once it stands in something other than a result, which no cut takes.
	written bool
}

// lineFinder finds many lines in one pass over a text, by their first bytes.
type lineFinder struct {
	byText  map[string]*quotedLine
	byStart map[uint64][]*quotedLine
	// starts has a bit for each key of byStart, and is quicker to ask.
	starts [1 << 13]uint64
}

// startOf is a hash of the first shortestLine bytes of a text.
func startOf(text []byte) uint64 {
	const odd = 0x9e3779b97f4a7c15
	return (binary.LittleEndian.Uint64(text)*odd + binary.LittleEndian.Uint64(text[shortestLine-8:])) * odd
}

func (f *lineFinder) bitOf(start uint64) (word *uint64, bit uint64) {
	return &f.starts[start>>51], 1 << (start >> 45 & 63)
}

func (f *lineFinder) add(lines []string) (added []*quotedLine) {
	for _, text := range lines {
		text = strings.TrimSpace(text)
		if len(text) < shortestLine {
			continue
		}
		if f.byText[text] == nil {
			line := &quotedLine{text: []byte(text)}
			start := startOf(line.text)
			f.byText[text] = line
			f.byStart[start] = append(f.byStart[start], line)
			word, bit := f.bitOf(start)
			*word |= bit
		}
		added = append(added, f.byText[text])
	}
	return added
}

// note records the lines that the item at position i holds.
func (f *lineFinder) note(text []byte, i int, isResult bool) {
	for ; len(text) >= shortestLine; text = text[1:] {
		start := startOf(text)
		if word, bit := f.bitOf(start); *word&bit == 0 {
			continue
		}
		for _, line := range f.byStart[start] {
			isKnown := line.written || len(line.results) > 0 && line.results[len(line.results)-1] == i
			switch {
			case isKnown || !bytes.HasPrefix(text, line.text):
			case isResult:
				line.results = append(line.results, i)
			default:
				line.written = true
			}
		}
	}
}
