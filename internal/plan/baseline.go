package plan

import "github.com/gobstopper/gobstopper/internal/transcript"

// A saving is the difference to requests that were never sent: those of the same work without cuts. They are not counted
// from bytes. Each is the real request plus what the history's cuts keep out of it, and that is measured at each cut, as
// the fall in the reported usage. So a history without cuts differs by exactly nothing.

// Fetches is what the agent fetched of cut outputs, in the items from [State.Unseen] on.
type Fetches struct {
	// Count leaves out those that were counted in the history that this one was forked from.
	Count int
	// Bytes and Images, in tokens, are what they add to the prompt.
	Bytes, Images int64
	// Only is set if the model's last answer did nothing but fetch, so that the request is one too many.
	Only bool
}

func (f Fetches) size() size { return size{Results: f.Bytes, Images: f.Images} }

// Outcome is how a request went.
type Outcome struct {
	transcript.Usage
	// Side is set for a request whose answer does not join the history.
	Side bool
	// LostThinking is set if thinking was left out that the request before had.
	LostThinking bool
}

// Miss is why a request did not find its history in the cache.
type Miss uint8

// The causes of a miss.
const (
	NoMiss Miss = iota
	MissedByCut
	MissedByExpiry
	MissedOtherwise
)

// Baseline is an estimate of a request as it would have been without cuts.
type Baseline struct {
	// Input counts the whole prompt, and Cached the part of it that would have been read from the cache.
	Input, Cached int64
	// Extra is set if the request would not have been made. FetchOutput is then the tokens of the answer that caused it.
	Extra       bool
	FetchOutput int64
	// Summary is the request with which the client would first have compacted its history. It is zero if there is none.
	Summary transcript.Usage
	// Fetches and Miss are of the real request.
	Fetches int
	Miss    Miss
}

// Baseline estimates what the request would have been without cuts. It reports false if the planner did not see the request.
func (r *Receipt) Baseline(outcome Outcome) (Baseline, bool) {
	if r.after.At.IsZero() {
		return Baseline{}, false
	}
	baseline, _ := r.compare(outcome)
	return baseline, true
}
