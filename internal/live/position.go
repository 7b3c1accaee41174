package live

import (
	"bytes"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/gobstopper/gobstopper/internal/client/wording"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// A cut belongs to the histories that go on from the request at which it was made. No client says which those are, so
// each request is named by its position: a hash of the conversation up to its end. A history goes on from a request if
// it has that position somewhere along its way.
//
// Positions are stored, so how they are worked out must never change. They leave out what a client may change in a
// history that stays the same one: its instructions and reminders, cache marks, thinking, the order of results that came
// together, and the old results that it clears. A call with a random id names everything before it, so the hash starts
// afresh there, and a history keeps its positions when the client summarises its start.

// step is an item that moves a history to a new position.
type step struct {
	position transcript.Position
	// end is how many items the history has at that position, and results how many of them are results.
	end, results int
}

// path is the positions that a history has been through.
type path struct {
	steps []step
	// ends gives the end of the step that has each position.
	ends map[transcript.Position]int
	// request is the position after the last item that the model did not write.
	request transcript.Position

	// said is the hash of the prompts and the answers, and received the sum of those of the results since the last answer.
	said, received xxh3.Uint128
	results        int
	scratch        []byte
}

// reset empties the path, and keeps its room.
func (p *path) reset() {
	clear(p.ends)
	*p = path{steps: p.steps[:0], ends: p.ends, scratch: p.scratch[:0]}
}

// goesOnFrom reports whether the history has reached a position, or passed it.
func (p *path) goesOnFrom(position transcript.Position) bool {
	_, found := p.ends[position]
	return found
}

// walk adds the history's items, from a position on, to its path.
func (h *history) walk(from int) {
	for i := from; i < len(h.items); i++ {
		item := &h.items[i]
		if item.Kind != transcript.Context && item.Kind != transcript.Thinking {
			h.path.add(i, item, h.raw(i).Raw)
		}
	}
}

// add takes in the item at position i, whose JSON value is raw.
func (p *path) add(i int, item *transcript.Item, raw []byte) {
	name := p.scratch[:0]
	name = append(name, byte(item.Kind))
	name = append(name, item.ID...)
	name = append(name, 0)
	opening := len(name)
	name = appendGist(name, item, raw)
	p.scratch = name
	switch {
	case item.Kind == transcript.Result:
		hash := xxh3.Hash128(name)
		p.received.Hi += hash.Hi
		p.received.Lo += hash.Lo
		p.results++
	case item.Kind == transcript.Call && item.Occurrence <= 1 && isRandom(item.ID):
		p.said = xxh3.Hash128(name[:opening])
	case item.Kind != transcript.Call && len(name) == opening && item.ImageTokens == 0:
		return // a client may add or drop an empty message
	default:
		said := p.said.Bytes()
		p.scratch = append(p.scratch, said[:]...)
		p.said = xxh3.Hash128(p.scratch)
	}
	if item.Kind.Answer() {
		p.received = xxh3.Uint128{}
	}
	position := transcript.Position(xxh3.Uint128{Hi: p.said.Hi + p.received.Hi, Lo: p.said.Lo + p.received.Lo}.Bytes())
	p.steps = append(p.steps, step{position: position, end: i + 1, results: p.results})
	p.ends[position] = i + 1
	if !item.Kind.Answer() {
		p.request = position
	}
}

// gistBytes is how much of an answer, a call's input or a result goes into a position.
const gistBytes = 128

// appendGist appends what tells an item from one that a sibling history has in its place.
func appendGist(gist []byte, item *transcript.Item, raw []byte) []byte {
	switch item.Kind {
	case transcript.Prompt: // the prompts of subagents may differ only at their ends
		for text := range content.Texts(raw) {
			gist = append(gist, bytes.TrimSpace(wording.BeforeReminder(text))...)
		}
		return gist
	case transcript.Call:
		gist = append(gist, item.Tool...)
		return append(gist, raw[:min(len(raw), gistBytes)]...)
	default:
		text := wording.BeforeReminder(content.Opening(raw))
		return append(gist, bytes.TrimSpace(text[:min(len(text), gistBytes)])...)
	}
}

// isRandom reports whether a call id has a long and varied word in it. Some servers just count their calls,
// so that unrelated sessions have the same ids, and may well read the same file under one of them.
func isRandom(id string) bool {
	const longWord, fewestKinds = 16, 7
	var length int
	var kinds uint64
	for _, r := range id {
		if r == '_' || r == '.' || r == ':' {
			length = 0
			kinds = 0
			continue
		}
		length++
		kinds |= 1 << (r % 64)
		if length >= longWord && bits.OnesCount64(kinds) >= fewestKinds {
			return true
		}
	}
	return false
}
