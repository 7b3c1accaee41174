package plan

import (
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// A provider sends thinking back as a summary and a signature, and counts it at its full length. So its size can't be told
// from its bytes, only from usage: it is the part of an answer's output tokens that the answer's text does not explain.

// thinking is the tokens of thinking in a run of items that starts with an answer of this many output tokens.
func (z size) thinking(output int64, rate Rate) int64 {
	if z.Thoughts <= 0 {
		return 0
	}
	return limits.Sub(output, rate.Text(max(z.Said, 0)))
}

// carriedThinking is the tokens of thinking in the prompt of a segment's last request. It is never more than the
// prompt's text leaves unexplained, since some models drop the thinking of earlier turns.
func carriedThinking(s *transcript.Segment, rate Rate) (carried int64) {
	var text int64
	for n := 1; n < len(s.Requests); n++ {
		from := s.Requests[n-1].Items
		added := s.Items[from:max(s.Requests[n].Items, from)]
		text = limits.Add(text, rate.Items(added))
		unexplained := limits.Sub(s.Requests[n].Input, limits.Add(s.Requests[0].Input, text))
		carried = min(limits.Add(carried, sizeOf(added).thinking(s.Requests[n-1].Output, rate)), unexplained)
	}
	return carried
}

// thinkingCount is the thinking in a live history, in tokens.
type thinkingCount struct {
	// Sent is that of the items from position From on. Withheld is what cuts have taken out of the prompt before them.
	Sent     int64 `json:"sent,omitzero"`
	From     int   `json:"from,omitzero"`
	Withheld int64 `json:"withheld,omitzero"`
}

// withholdFrom takes out the thinking of the items from a position on, and returns its tokens. Each block counts the same.
func (c *thinkingCount) withholdFrom(first int, items []transcript.Item) int64 {
	from := min(c.From, len(items))
	blocks := sizeOf(items[from:]).Thoughts
	tokens := c.Sent * sizeOf(items[max(first, from):]).Thoughts / max(blocks, 1)
	*c = thinkingCount{From: len(items), Withheld: limits.Add(c.Withheld, tokens)}
	return tokens
}

// Withheld is the tokens of thinking that cuts keep out of the request: before its own cut, and after it.
func (r Receipt) Withheld() (before, after int64) {
	return r.before.Thinking.Withheld, r.after.Thinking.Withheld
}
