package erase

import (
	"bytes"
	"slices"

	"github.com/gobstopper/gobstopper/internal/client/wording"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/format/jsonl"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Clients repeat an output in records that they do not send: for the screen, as a command's progress, or in a log. The
// repeat may lack line numbers or a header, or be only a part. So it is known by its member's name and by its lines.

var (
	// outputMembers hold nothing but what a command printed. textMembers may hold any text.
	outputMembers = []string{"stdout", "stderr", "aggregated_output", "formatted_output", "output", "fullOutput"}
	textMembers   = []string{"content", "text", "result", "snippet", "originalFile", "originalFileContents"}
)

// displayMember is Claude Code's own rendering of the result in the same record, which may have any shape.
const displayMember = "toolUseResult"

// blankCopies takes out of a file the repeats of these outputs. It leaves the conversation's items alone.
func (p *part) blankCopies(outputs []content.Output) error {
	if p.isPlain() {
		p.isDropped = p.isDropped || slices.ContainsFunc(outputs, p.isNamedBy)
	}
	if len(outputs) == 0 || !p.isIndexed {
		return nil
	}
	w := copyWalker{part: p, results: slices.Clone(p.patches)}
	for _, output := range outputs {
		w.outputs = append(w.outputs, linesOf(content.ReadRun(wording.WithoutReminders(output.Text)).Text))
	}
	lines := jsonl.NewScanner(p.doc)
	for c := lines.Scan(); c != nil; c = lines.Scan() {
		start := c.Pos()
		w.hasResult = slices.ContainsFunc(w.results, func(r transcript.Patch) bool { return start <= r.Span.Off && r.Span.Off < lines.Next })
		w.walk(c, "")
	}
	return lines.Err()
}

// copyWalker goes through a file's records.
type copyWalker struct {
	*part
	outputs []lineSet
	// results are the patches of the results, and hasResult is set in a record that has one.
	results   []transcript.Patch
	hasResult bool
}

// walk reads the value at the cursor, which is the member key of its object.
func (w *copyWalker) walk(c *jsonspan.Cursor, key string) {
	if _, inItem := w.itemAt(c.Pos()); inItem {
		return
	}
	switch next := c.Peek(); {
	case key == displayMember && w.hasResult:
		w.overwrite(c.Value().Span())
	case next == '{':
		for member := range c.Members() {
			w.walk(c, string(member))
		}
	case next == '[':
		for range c.Elements() {
			w.walk(c, key)
		}
	case next == '"' && (slices.Contains(outputMembers, key) || slices.Contains(textMembers, key)):
		if value := c.Value(); w.isCopy(key, value.Text()) {
			w.overwrite(value.Span())
		}
	}
}

// isCopy reports whether nearly all of a text is from an output, or it holds half of one. A short text may be so by chance.
func (w *copyWalker) isCopy(key string, text []byte) bool {
	const short = 32
	lines := linesOf(content.ReadRun(text).Text)
	return slices.ContainsFunc(w.outputs, func(output lineSet) bool {
		shared := lines.sharedWith(output)
		isTelling := shared >= min(short, output.size) || slices.Contains(outputMembers, key)
		return shared > 0 && isTelling && (5*shared >= 4*lines.size || 2*shared >= output.size)
	})
}

// lineSet is the different lines of a text, without numbers or the space around them, and their size in all.
type lineSet struct {
	lines map[string]bool
	size  int
}

func linesOf(text []byte) lineSet {
	set := lineSet{lines: map[string]bool{}}
	for line := range bytes.Lines(text) {
		if bare := string(wording.WithoutLineNumber(line)); !set.lines[bare] {
			set.lines[bare] = true
			set.size += len(bare)
		}
	}
	return set
}

func (s lineSet) sharedWith(other lineSet) (size int) {
	for line := range s.lines {
		if other.lines[line] {
			size += len(line)
		}
	}
	return size
}
