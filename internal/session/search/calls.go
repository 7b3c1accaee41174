package search

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/gobstopper/gobstopper/internal/admit/callinput"
	"github.com/gobstopper/gobstopper/internal/client/wording"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// A hit names the command or the file behind it, which is in its call.

// toolCall is what a hit takes from its call.
type toolCall struct {
	id, tool, subject string
	at                int64
	readsArchive      bool
}

// document is a session's bytes with its items, or with some of them, sorted by offset.
type document struct {
	transcript.Doc
	items []transcript.Item
}

// position is where an item is among the items.
func (d document) position(of transcript.Item) int {
	at, _ := slices.BinarySearchFunc(d.items, of.Span.Off, func(item transcript.Item, off int64) int { return cmp.Compare(item.Span.Off, off) })
	return at
}

// start reads the first lines of a result, as they are written. That is where a client puts its own notes.
func (d document) start(result transcript.Item) []byte {
	const reach = 1 << 10
	start, _ := d.Bytes(transcript.Span{Off: result.Span.Off, Len: min(result.Span.Len, reach)}) // damage is reported where it hides a match
	return start
}

// callOf finds the call of a result, with its input. A call is its own.
func (d document) callOf(of transcript.Item) (call transcript.Item, input []byte, found bool) {
	isItsCall := func(item transcript.Item) bool {
		return item.Kind == transcript.Call && item.ID == of.ID && item.Occurrence == of.Occurrence
	}
	read := func(call transcript.Item) (transcript.Item, []byte, bool) {
		input, err := d.Bytes(call.Span)
		return call, input, err == nil
	}
	if of.Kind == transcript.Call {
		return read(of)
	}
	at := d.position(of)
	for _, item := range slices.Backward(d.items[:at]) {
		if isItsCall(item) {
			return read(item)
		}
	}
	if i := slices.IndexFunc(d.items[at:], isItsCall); i >= 0 { // ATIF may give a step's results first
		return read(d.items[at+i])
	}
	return transcript.Item{}, nil, false
}

// describe tells about a call, or the call of a result. It is zero if that is not among the items.
func (d document) describe(item transcript.Item) toolCall {
	call, input, found := d.callOf(item)
	if !found {
		return toolCall{}
	}
	subject := cmp.Or(d.polledCommand(call, input), callinput.Describe(call.Tool, input).Subject)
	return toolCall{
		id: call.ID, tool: call.Tool, at: call.At,
		subject: shorten([]byte(subject)), readsArchive: callinput.OnlyReadsArchive(call.Tool, input),
	}
}

// polledProcess gives the running process of Codex's from which a call asks for more output, if it does.
func polledProcess(call transcript.Item, input []byte) (number string, polls bool) {
	if call.Tool != "write_stdin" && !bytes.Contains(input, []byte("tools.write_stdin")) {
		return "", false
	}
	return wording.ProcessNumber(input)
}

// polledCommand is the command that started the process that a call polls, or "".
func (d document) polledCommand(call transcript.Item, input []byte) string {
	const reach = 400 // items
	process, polls := polledProcess(call, input)
	if !polls {
		return ""
	}
	at := d.position(call)
	for _, item := range slices.Backward(d.items[max(at-reach, 0):at]) {
		if item.Kind != transcript.Result {
			continue
		}
		if running, _ := wording.ProcessNumber(d.start(item)); running != process {
			continue
		}
		earlier, earlierInput, found := d.callOf(item)
		if _, alsoPolls := polledProcess(earlier, earlierInput); found && !alsoPolls {
			return callinput.Describe(earlier.Tool, earlierInput).Subject
		}
	}
	return ""
}
