package plan

import (
	"github.com/gobstopper/gobstopper/internal/limits"
)

const refusedAsTooLarge = "the provider refused the request for its size in bytes"

// shedBytes is auto's choice for a request with too many bytes. An image has few tokens for its bytes, so every stale one
// goes. Text follows, oldest first, until half of the history's bytes are gone. Lasting results go only if nothing else can.
func (t *timing) shedBytes() Choice {
	items := t.history.Items()
	var excess int64
	for i := range items {
		excess = limits.Add(excess, t.history.wireBytes(i)/2)
	}
	var images, texts []Pick
	stale := t.history.stale(t.policy.KeepRecent)
	available := autoCandidates(items, stale, t.count.Rate)
	if len(available) == 0 {
		available = lastingCandidates(items, stale, t.count.Rate)
	}
	for _, pick := range available {
		if items[pick.Item].ImageTokens > 0 {
			images = append(images, pick)
			excess -= items[pick.Item].Span.Len
		} else {
			texts = append(texts, pick)
		}
	}
	needed := enough(texts, excess, func(pick Pick) int64 { return items[pick.Item].Span.Len })
	picks := byPosition(images, texts[:needed])
	if len(picks) == 0 {
		return none(t.count.Tokens, NoAdvice, "no output is stale")
	}
	return Choice{Picks: picks, Tokens: t.count.Tokens, Reason: refusedAsTooLarge}
}

// wireBytes is about how many bytes an item has in the request as it is sent.
func (h *History) wireBytes(i int) int64 {
	item := &h.segment.Items[i]
	if item.ImageTokens > 0 {
		return item.Span.Len
	}
	return item.Sent
}
