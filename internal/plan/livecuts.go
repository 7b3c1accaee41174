package plan

import (
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// LiveSize is the size of a saved history's next prompt, given the cuts that a proxy has made in it.
type LiveSize struct {
	// WithCuts is its size through the proxy.
	WithCuts int64
	// InForce is set if the history's last request had the cuts. It is not once the session has gone on without the proxy.
	InForce bool
}

// ApplyLiveCuts sets what a proxy's cuts, given oldest first, kept out of each request of a history.
//
// Nothing records whether a request went through the proxy, but its usage shows it: the prompt shrinks by what the cuts
// take when they are applied, and grows by as much when the proxy is left.
func ApplyLiveCuts(s *transcript.Segment, cuts []transcript.LiveCut) LiveSize {
	rate := savedRate(s)
	var saved int64
	inForce := false
	// reach takes in the cuts that were made on the history's first items, and reports whether any is new.
	reach := func(items int) bool {
		waiting := len(cuts)
		for ; len(cuts) > 0 && cuts[0].Items <= items; cuts = cuts[1:] {
			for _, marker := range cuts[0].Markers {
				saved = limits.Add(saved, rate.Saving(&s.Items[marker.Item], int64(len(marker.Text))))
			}
		}
		return len(cuts) < waiting
	}
	for n := range s.Requests {
		request := &s.Requests[n]
		isCut := reach(request.Items)
		switch {
		case request.Rewritten:
			inForce = false
		case n == 0 || saved == 0:
			inForce = isCut
		default:
			inForce = hadCuts(s, n, saved, inForce || isCut)
		}
		request.Removed = 0
		if inForce {
			request.Removed = saved
		}
	}
	if reach(len(s.Items)) { // a request that has no answer, or whose answer gave no usage
		inForce = true
	}
	count := Measure(s)
	whole := count.Tokens
	if n := len(s.Requests); n > 0 && s.Requests[n-1].Removed > 0 {
		whole = limits.Add(AsLastSent(s, count), s.Requests[n-1].Removed)
	}
	return LiveSize{WithCuts: min(limits.Sub(whole, saved), count.Tokens), InForce: inForce}
}

// AsLastSent is the size of a history's next prompt if it gets the edits that its last request got, whatever those were.
func AsLastSent(s *transcript.Segment, count Count) int64 {
	if len(s.Requests) == 0 {
		return count.Tokens
	}
	return min(limits.Add(s.Requests[len(s.Requests)-1].Input, count.Unreported), count.Tokens)
}

// hadCuts reports whether the nth request had cuts that save so many tokens. What its new items cost is known only within
// a range, so it takes clear usage to show other than what is expected.
func hadCuts(s *transcript.Segment, n int, saved int64, expected bool) bool {
	before, after := s.Requests[n-1], s.Requests[n]
	added := sizeOf(s.Items[before.Items:max(after.Items, before.Items)])
	growth := added.tokens(lowestRate)
	if expected {
		growth = limits.Add(added.tokens(highestRate), before.Output)
	}
	uncut := limits.Add(limits.Add(before.Input, before.Removed), growth)
	return after.Input < uncut-saved/2
}
