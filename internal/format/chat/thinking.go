package chat

import (
	"slices"

	"github.com/gobstopper/gobstopper/internal/format/wire"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// thinkingMembers are the members of a message in which gateways carry its thinking, since the API itself has none.
// A message may have several. Those that hold a signature come last.
var thinkingMembers = []string{"reasoning", "reasoning_text", "reasoning_content", "reasoning_opaque", "thinking_blocks", "reasoning_details"}

// thought is all of one message's thinking, as one item. Its span is that of the member which tells it apart best.
type thought struct {
	transcript.Item
	rank int
}

func (t *thought) found() bool { return t.Kind == transcript.Thinking }

// member reads the value at the cursor if key is one of the members that hold thinking.
func (t *thought) member(key []byte, c *jsonspan.Cursor) {
	rank := slices.Index(thinkingMembers, string(key))
	if rank < 0 {
		return
	}
	value := c.Value()
	if slices.Contains([]string{"null", `""`, "[]"}, string(value.Raw)) {
		return
	}
	if string(key) == "reasoning_content" { // the others repeat it, or are not text
		t.Bytes = value.TextLen()
	}
	if rank >= t.rank {
		t.Kind = transcript.Thinking
		t.Span = value.Span()
		t.rank = rank
	}
}

// Signature implements [transcript.SignedThinking]. Each gateway has its own place for one, so it is all of the member.
func (Format) Signature(member []byte) []byte { return member }

// encoder also takes thinking out of the request's messages.
type encoder struct {
	wire.Encoder
	messages []transcript.Span
}

// Encode implements [transcript.Encoder]. A message that has nothing but its thinking goes whole.
func (e encoder) Encode(change transcript.Change) ([]transcript.Patch, error) {
	patches, err := e.Encoder.Encode(change)
	if err != nil || len(change.Withhold) == 0 {
		return patches, err
	}
	items := e.Index.Items
	emptied := make([]bool, len(e.messages))
	m := 0
	for _, i := range change.Withhold {
		for e.messages[m].End() < items[i].Span.End() {
			m++
		}
		emptied[m] = i+1 == len(items) || items[i+1].Message != items[i].Message
		if emptied[m] {
			continue
		}
		raw, err := e.Doc.Bytes(e.messages[m])
		if err != nil {
			return nil, err
		}
		message := jsonspan.Value{Off: e.messages[m].Off, Raw: raw}
		patches = append(patches, message.Without(thinkingMembers...)...)
	}
	return append(patches, jsonspan.Remove(e.messages, func(m int) bool { return emptied[m] })...), nil
}
