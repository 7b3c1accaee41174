package live

import (
	"bytes"
	"math/bits"
	"slices"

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
// history that stays the same one: its instructions and reminders, cache marks, thinking, and the order of results that
// came together. Results count only until the next answer, and only by their ids once the client has cleared them. A call
// with a random id names everything before it, so the hash starts afresh there, and a history keeps its positions when the
// client summarises its start.

// step is an item that moves a history to a new position.
type step struct {
	position transcript.Position
	// end is how many items the history has at that position.
	end int
	// cleared is set if the client has cleared one of the results that the position stands for.
	cleared bool
}

// path is the positions that a history has been through.
type path struct {
	steps []step
	// byStem gives the place among the steps of each position's stem.
	byStem map[transcript.Position]int
	// request is the position after the last item that the model did not write.
	request transcript.Position

	// said is the hash of the prompts and the answers.
	said    xxh3.Uint128
	newest  newestResults
	scratch []byte
}

// newestResults are those since the last answer, as the sums of the hashes of their ids and of their gists.
type newestResults struct {
	ids     uint64
	gists   uint32
	cleared bool
}

// reset empties the path, and keeps its room.
func (p *path) reset() {
	clear(p.byStem)
	*p = path{steps: p.steps[:0], byStem: p.byStem, scratch: p.scratch[:0]}
}

// endAt is how many items the history had at a position, or 0 if it has not been there.
func (p *path) endAt(position transcript.Position) int {
	n, found := p.byStem[position.Stem()]
	if !found || p.steps[n].position != position && !p.steps[n].cleared {
		return 0
	}
	return p.steps[n].end
}

// goesOnFrom reports whether the history has reached a position, or passed it.
func (p *path) goesOnFrom(position transcript.Position) bool { return p.endAt(position) > 0 }

// unanswered returns the history's positions since its last answer.
func (h *history) unanswered() (positions []transcript.Position) {
	answered := afterLastAnswer(h.items)
	for _, s := range slices.Backward(h.path.steps) {
		if s.end <= answered {
			break
		}
		positions = append(positions, s.position)
	}
	return positions
}

// walk adds the history's items, from a position on, to its path.
func (h *history) walk(from int) {
	for i := from; i < len(h.items); i++ {
		item := h.items[i]
		if item.Kind == transcript.Thinking {
			continue
		}
		raw := h.raw(i)
		if item.Kind == transcript.Context && wording.GoesOnAfterReminder(content.Head(raw), raw.Raw) {
			item.Kind = transcript.Prompt
		}
		if item.Kind != transcript.Context {
			h.path.add(i, &item, raw.Raw)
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
		p.newest.ids += xxh3.Hash(name[:opening])
		p.newest.gists += uint32(xxh3.Hash(name))
		p.newest.cleared = p.newest.cleared || wording.IsCleared(name[opening:])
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
		p.newest = newestResults{}
	}
	stem := transcript.Position(xxh3.Uint128{Hi: p.said.Hi + p.newest.ids, Lo: p.said.Lo}.Bytes()).Stem()
	position := stem.WithResults(p.newest.gists)
	p.byStem[stem] = len(p.steps)
	p.steps = append(p.steps, step{position: position, end: i + 1, cleared: p.newest.cleared})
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
			gist = append(gist, wording.WithoutReminders(text)...)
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
