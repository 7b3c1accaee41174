package claude

import "github.com/gobstopper/gobstopper/internal/transcript"

// node is a record that has a place in the tree.
type node struct {
	uuid, parent symbol
	// answer is nil unless the model wrote the record.
	answer *answer
	packed []packedItem
	at     int64
	line   uint32
	// usage is one more than the position of the record's usage among its answer's, or 0.
	usage int32

	sidechain, progress, stripsThinking, summary bool
	// orphan is set once a history finds a result in it that has no call.
	orphan bool
	// superseded is set if a later record has the same uuid; the client keeps that one.
	superseded bool
}

// answer is what the records with one message id share.
type answer struct {
	// usages holds the usage of each record that reported any.
	usages []usage
	// records are the positions of its nodes that can be part of the conversation, and last is the last of them on the current path.
	records []int32
	last    int32
	model   symbol
}

// usualRecords is how many records most answers have at most.
const usualRecords = 2

func (f *file) addNode(r *record, line int) {
	n := &f.nodeSlab.take(1)[0]
	*n = node{
		parent:         f.uuids.intern(r.parent.Text()),
		uuid:           f.uuids.intern(r.uuid.Text()),
		line:           uint32(line),
		at:             r.timestamp.Time(),
		sidechain:      r.sidechain,
		progress:       r.kind.Is("progress"),
		stripsThinking: r.stripsThinking,
		summary:        r.summary,
	}
	text := transcript.Context
	switch string(r.kind.Text()) {
	case "assistant":
		text = transcript.Text
		n.answer = f.answerOf(r)
		if r.usage.input > 0 {
			n.usage = int32(len(n.answer.usages))
		}
	case "user":
		if !r.meta {
			text = transcript.Prompt
		}
	case "attachment":
	case "system":
		if r.subtype.Is("compact_boundary") {
			f.compactions[len(f.nodes)] = r.boundary(f.uuids)
			f.pinned = 0
			f.uncompacted = 0
			f.window.noteCompaction(r.compaction)
		}
		if r.subtype.Is("away_summary") {
			f.recaps = append(f.recaps, n.at)
		}
		fallthrough
	default:
		r.items = r.items[:0]
	}
	if !r.apiError {
		n.packed = f.packItems(r, text)
		f.uncompacted += len(n.packed)
	}
	f.pinnedExactly = f.pinnedExactly && r.sidechain
	f.meta.Saw(n.at)
	f.nodes = append(f.nodes, n)
	f.uuidSpans = append(f.uuidSpans, packSpan(r.uuid.Span()))
}

// answerOf returns the answer that an assistant's record is part of, with the record's usage added.
func (f *file) answerOf(r *record) *answer {
	id := f.answerIDs.intern(r.messageID.Text())
	if int(id) == len(f.answers) {
		f.answers = append(f.answers, nil)
	}
	if id == 0 || f.answers[id] == nil {
		f.answers[id] = &f.answerSlab.take(1)[0]
	}
	a := f.answers[id]
	if r.usage.input > 0 {
		update(&f.meta.Model, r.model)
		a.model = f.labels.add(f.meta.Model)
		if a.usages == nil {
			a.usages = f.usageSlab.take(usualRecords)[:0]
		}
		a.usages = append(a.usages, r.usage)
		f.window.notePrompt(r.usage.input)
	}
	return a
}
