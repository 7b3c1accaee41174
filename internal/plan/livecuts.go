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
// A request on which a cut was made had all cuts so far. Nothing records whether a later one went through the proxy too,
// but its usage shows it: the prompt grows by what the cuts took when the proxy is left, and shrinks when it is used again.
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
		case isCut:
			inForce = true
		case saved > 0 && inForce:
			inForce = unexplainedGrowth(s, n) < saved/2
		case saved > 0:
			inForce = unexplainedGrowth(s, n) < -saved/2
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

// unexplainedGrowth is by how many tokens the nth request is larger, or if negative smaller, than its new items can explain.
func unexplainedGrowth(s *transcript.Segment, n int) int64 {
	before, after := s.Requests[n-1], s.Requests[n]
	added := sizeOf(s.Items[before.Items:max(after.Items, before.Items)])
	growth := after.Input - before.Input
	most := limits.Add(added.tokens(highestRate), before.Output)
	least := added.tokens(lowestRate)
	return growth - min(max(growth, least), most)
}
