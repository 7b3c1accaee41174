// Package replay answers "what would the proxy have saved on this session?" without running the session again.
//
// A saved session holds every request that its client made, each as a start of the history. Replay gives them in turn
// to the proxy's own editor, which keeps its cuts in memory and builds no request bodies. Replay itself only stands in
// for the provider, by working out the usage that each edited request would have had. The agent is taken to act as it
// was recorded, whatever is cut, except that it fetches again what it needs for an edit.
package replay

import (
	"context"
	"time"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/plan/prices"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Recording is a session as a series of requests.
type Recording struct {
	// Notices say where the recorded usage could not be used.
	Notices []string
	// Unpriced has the models whose price is not known, with the settings that it lacks.
	Unpriced map[string][]string

	segments []*segment
}

// Outcome is a recording under one policy. Its figures are estimates.
type Outcome struct {
	Requests []Request
	Cuts     []Cut
	Totals
	// NoCut says why there is no cut. It is zero if there is one.
	NoCut NoCut

	placed []placed
}

// Request is one call to the model.
type Request struct {
	// At is when its answer began. It is zero if the session does not say.
	At time.Time
	// Recorded is the size of the prompt with no cuts, and Sent its size under the policy, in tokens.
	Recorded, Sent int64
	// Cached is the part of Sent that would have been read from the cache.
	Cached int64
	// Compacted is set on the first request after one of the client's own compactions.
	Compacted bool

	// cost is that of its input in plain input tokens, and dollars that of all of it.
	cost    int64
	dollars Dollars
}

// Cut is a cut that the proxy would have made.
type Cut struct {
	// Request is the position in Outcome.Requests of the request that it was made on, and At is that request's.
	Request int       `json:"request"`
	At      time.Time `json:"at,omitzero"`
	Calls   []string  `json:"calls"`
	// MarkerBytes is the total size of what replaced the outputs.
	MarkerBytes int64      `json:"marker_bytes"`
	Before      int64      `json:"tokens_before"`
	After       int64      `json:"tokens_after"`
	Cause       plan.Cause `json:"cause"`
	Reason      string     `json:"reason"`
}

// placed is a cut in its history.
type placed struct {
	segment *segment
	// first is the position in Outcome.Requests of the segment's first request.
	first int
	// items is how many of the segment's items the request held.
	items   int
	markers []transcript.Replacement
}

// Totals sum up the requests of one session or of several.
type Totals struct {
	Tokens int64 `json:"tokens_sent"`
	Peak   int64 `json:"peak_tokens"`
	// Cost is in plain input tokens: a token counts less if it was read from the cache and more if it was written to it.
	Cost int64 `json:"input_cost"`
}

// Add joins other's requests to these.
func (t *Totals) Add(other Totals) {
	t.Tokens = limits.Add(t.Tokens, other.Tokens)
	t.Peak = max(t.Peak, other.Peak)
	t.Cost = limits.Add(t.Cost, other.Cost)
}

// New finds the requests of a session, which should have been loaded with [transcript.Options.Past].
func New(t *engine.Transcript, table prices.Table) *Recording {
	r := &Recording{Unpriced: map[string][]string{}}
	reported := reportsUsage(t.Index)
	models := modelPrices{table, prices.SessionUse(t.Format, t.Index)}
	for _, history := range histories(t.Index) {
		r.add(t, history, models, reported)
	}
	return r
}

// Run replays the recording under a policy. A policy that is not enabled gives the session as it was.
func (r *Recording) Run(ctx context.Context, policy plan.Policy) (*Outcome, error) {
	replayer := newReplayer(policy)
	for _, s := range r.segments {
		if err := replayer.replaySegment(ctx, s); err != nil {
			return nil, err
		}
	}
	if len(replayer.outcome.Cuts) > 0 {
		replayer.outcome.NoCut = NoCut{}
	}
	return replayer.outcome, nil
}
