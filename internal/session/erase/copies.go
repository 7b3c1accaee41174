package erase

import (
	"slices"

	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/format/jsonl"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Clients repeat an output in records that they do not send: for the screen, as a command's progress, or in a log. The
// repeat may lack line numbers or a header, or be only a part. So it is known by its member's name and by its lines.

// textMembers are the members in which such a repeat may stand.
var textMembers = []string{
	"stdout", "stderr", "aggregated_output", "formatted_output", "output", "fullOutput",
	"content", "text", "result", "snippet", "originalFile", "originalFileContents",
}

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
		w.outputs = append(w.outputs, content.LinesOf(output.Text))
	}
	runs := p.runsOf(w.results)
	lines := jsonl.NewScanner(p.doc)
	for c := lines.Scan(); c != nil; c = lines.Scan() {
		start := c.Pos()
		w.hasResult = slices.ContainsFunc(w.results, func(r transcript.Patch) bool { return start <= r.Span.Off && r.Span.Off < lines.Next })
		next, _ := p.itemAt(start)
		hasItem := next < len(p.items) && p.items[next].Span.Off < lines.Next
		w.whileRunning = !hasItem && slices.ContainsFunc(runs, func(run transcript.Span) bool { return run.Off < start && start < run.End() })
		w.walk(c, "")
	}
	return lines.Err()
}

// runsOf returns, for each patched result, the span from its call to itself.
func (p *part) runsOf(results []transcript.Patch) (runs []transcript.Span) {
	for _, r := range results {
		at, _ := p.itemAt(r.Span.Off)
		for _, item := range slices.Backward(p.items[:at]) {
			if item.Kind == transcript.Call && item.ID == p.items[at].ID {
				runs = append(runs, transcript.Span{Off: item.Span.Off, Len: r.Span.Off - item.Span.Off})
				break
			}
		}
	}
	return runs
}

// copyWalker goes through a file's records.
type copyWalker struct {
	*part
	outputs []content.Lines
	// results are the patches of the results, and hasResult is set in a record that has one.
	results   []transcript.Patch
	hasResult bool
	// whileRunning is set in a record without an item, between the call of such a result and that result.
	whileRunning bool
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
	case next == '"' && slices.Contains(textMembers, key):
		if value := c.Value(); w.isCopy(value.Text()) {
			w.overwrite(value.Span())
		}
	}
}

// isCopy reports whether a text holds half of an output, and more than it could by chance. While the output's command was
// running, it is enough that nearly all of the text is from it.
func (w *copyWalker) isCopy(text []byte) bool {
	const byChance = 64
	lines := content.LinesOf(text)
	return slices.ContainsFunc(w.outputs, func(output content.Lines) bool {
		shared := lines.SharedWith(output)
		isPart := shared > 0 && 5*shared >= 4*lines.Size
		return isPart && (w.whileRunning || shared == output.Size) || shared > byChance && 2*shared >= output.Size
	})
}
