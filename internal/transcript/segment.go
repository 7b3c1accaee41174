package transcript

import (
	"time"

	"github.com/gobstopper/gobstopper/internal/limits"
)

// Request is one recorded call to the model, with the usage that the provider reported for it.
type Request struct {
	// Items is how many of the segment's items were sent; the answer starts there.
	Items int
	// At is when the first record of the answer was written, in Unix milliseconds.
	At int64
	// Input counts the whole prompt, Cached the part of it that was read from the cache.
	Input, Cached, Output int64
	// HourCache is set if the request wrote to the one-hour cache, or wrote nothing after one that did.
	HourCache bool
	Model     string
	// Rewritten is set if Input is no provider's count, but the size that a copy was given when its markers were written.
	Rewritten bool
	// ThinkingWithheld is set if the answer had thinking, which is no longer among the items.
	ThinkingWithheld bool
	// Removed is the tokens that a proxy's cuts kept out of the prompt, and so out of Input. No file says so:
	// it is 0 until the cuts have been looked up.
	Removed int64
}

// LiveCut is a cut that a proxy made in a history. The client knows nothing of it, so its file still holds the outputs.
type LiveCut struct {
	At time.Time
	// Items is how many of the history's items the request held on which the cut was made.
	Items   int
	Markers []Replacement
}

// Segment is a history as the client sends it, between two of the client's own compactions.
type Segment struct {
	// Items are in the order in which they are sent.
	Items []Item
	// Messages is how many messages the items make.
	Messages int
	// Requests are the calls that reported usage, oldest first.
	Requests []Request
	// Fixed is what [Segment.FixedPrompt] gave for the session's first history. It is set on a live history that has no request yet.
	Fixed int64
	// Detached is set if the history starts at a record whose parent is lost, and not at a compaction.
	// The client that was running then still sent the segment before it.
	Detached bool
}

// Unanswered returns the calls that have no result.
func (s *Segment) Unanswered() []Item {
	answered := make([]bool, len(s.Items))
	for i := range s.Items {
		if call := s.Items[i].Call; call >= 0 {
			answered[call] = true
		}
	}
	var calls []Item
	for i := range s.Items {
		if s.Items[i].Kind == Call && !answered[i] {
			calls = append(calls, s.Items[i])
		}
	}
	return calls
}

// Stale returns the positions of the results that are neither among the newest keepRecent
// nor in the last messages, oldest first.
func (s *Segment) Stale(keepRecent int) []int {
	var results []int
	for i := range s.Items {
		if s.Items[i].Kind == Result {
			results = append(results, i)
		}
	}
	return s.StaleAmong(results, keepRecent)
}

// StaleAmong is [Segment.Stale] for a caller that has the positions of all results. Its time does not grow with the history.
func (s *Segment) StaleAmong(results []int, keepRecent int) []int {
	results = results[:limits.Unprotected(len(results), max(keepRecent, limits.MinKeepRecent))]
	firstRecent := limits.Unprotected(s.Messages, limits.RecentMessages)
	for len(results) > 0 && s.Items[results[len(results)-1]].Message >= firstRecent {
		results = results[:len(results)-1]
	}
	return results
}

// FixedPrompt estimates the tokens that a request holds beside the conversation: the system prompt,
// the tools and the client's instructions. It is 0 if no request reported usage.
func (s *Segment) FixedPrompt() int64 {
	if len(s.Requests) == 0 {
		return 0
	}
	fixed := s.Requests[0].Input
	for _, item := range s.Items[:s.Requests[0].Items] {
		if item.Kind != Context && item.Kind != Thinking {
			fixed = limits.Sub(fixed, limits.Add(limits.Estimate(item.Sent), item.ImageTokens))
		}
	}
	return fixed
}

// CallInput reads from doc the input of a result's call. It gives nothing if the history lacks the call.
func (s *Segment) CallInput(doc Doc, result int) ([]byte, error) {
	span := s.CallSpan(result)
	if span.Len == 0 {
		return nil, nil
	}
	return doc.Bytes(span)
}

// CallSpan is where that input lies. It is empty if there is none.
func (s *Segment) CallSpan(result int) Span {
	call := s.Items[result].Call
	if call < 0 || call >= len(s.Items) {
		return Span{}
	}
	return s.Items[call].Span
}
