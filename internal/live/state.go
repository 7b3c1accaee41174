package live

import (
	"encoding/json"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Counts add up a conversation's requests. Tokens are as the provider reported them.
type Counts struct {
	// Requests counts the answered turns, and SideRequests those that the client made for itself, such as for a compaction.
	Requests     int `json:"requests"`
	SideRequests int `json:"side_requests"`
	// Unreported counts the turns whose answer gave no usage.
	Unreported int `json:"unreported_requests"`
	Cuts       int `json:"cuts"`
	Elided     int `json:"elided"`
	// SummariesReplaced counts those of the cuts that the client took in the place of a summary.
	SummariesReplaced int `json:"summaries_replaced"`
	// TakenBack counts the times that the provider refused new edits, which were then undone.
	TakenBack int `json:"taken_back"`
	// InputTokens counts the turns' whole prompts, and CachedTokens the part that was read from the cache.
	InputTokens  int64 `json:"input_tokens"`
	CachedTokens int64 `json:"cached_tokens"`
	OutputTokens int64 `json:"output_tokens"`
	// ShadowCuts and ShadowTokens are the cuts that shadow mode would have made, and the input tokens that they would have saved.
	ShadowCuts   int   `json:"shadow_cuts"`
	ShadowTokens int64 `json:"shadow_saved_tokens"`
}

func (c *Counts) add(more Counts) {
	c.Requests += more.Requests
	c.SideRequests += more.SideRequests
	c.Unreported += more.Unreported
	c.Cuts += more.Cuts
	c.Elided += more.Elided
	c.SummariesReplaced += more.SummariesReplaced
	c.TakenBack += more.TakenBack
	c.InputTokens = limits.Add(c.InputTokens, more.InputTokens)
	c.CachedTokens = limits.Add(c.CachedTokens, more.CachedTokens)
	c.OutputTokens = limits.Add(c.OutputTokens, more.OutputTokens)
	c.ShadowCuts += more.ShadowCuts
	c.ShadowTokens = limits.Add(c.ShadowTokens, more.ShadowTokens)
}

// LastCut describes a conversation's newest cut.
type LastCut struct {
	At      time.Time `json:"at"`
	Results int       `json:"results"`
	Reason  string    `json:"reason"`
	// ReplacedSummary is set if the client took the cut in the place of a summary.
	ReplacedSummary bool `json:"replaced_summary,omitzero"`
}

// state is what the store keeps of a conversation, as JSON. It holds no content.
type state struct {
	Counts
	// Updated tells which of two proxies has seen the conversation last.
	Updated time.Time `json:"updated"`
	Model   string    `json:"model,omitzero"`
	// Context is the size of the last prompt that was reported.
	Context int64 `json:"context_tokens,omitzero"`
	// CachedUntil is when that prompt is due to leave the provider's cache.
	CachedUntil time.Time   `json:"cached_until,omitzero"`
	LastCut     *LastCut    `json:"last_cut,omitzero"`
	Planner     plan.State  `json:"planner,omitzero"`
	Last        fingerprint `json:"last_request,omitzero"`
	Refusal     refusal     `json:"refusal,omitzero"`
	// Unanswered names the conversation's newest cuts with which no request has been answered.
	Unanswered []archive.Hash `json:"unanswered_cuts,omitempty"`
	// Cleared is set if the last request had a cache edit.
	Cleared bool `json:"cleared,omitzero"`
}

// refusal is what the provider said to a request, too late for another try. The next request of that history answers it.
type refusal struct {
	Position transcript.Position  `json:"position"`
	Rejected transcript.Rejection `json:"rejected"`
}

// touch notes a change at this time. Updated only ever moves on, even when the clock is set back, or the state that is
// stored would count as the newer.
func (s *state) touch(at time.Time) {
	at = at.Round(0)
	if !at.After(s.Updated) {
		at = s.Updated.Add(time.Nanosecond)
	}
	s.Updated = at
}

// catchUp takes the counts of a stored state, and the rest of it too if that is newer. It ignores one that can't be read.
func (s *state) catchUp(data []byte) {
	if len(data) == 0 {
		return
	}
	var stored state
	if json.Unmarshal(data, &stored) != nil {
		return
	}
	s.Counts = stored.Counts
	if stored.Updated.After(s.Updated) {
		*s = stored
	}
}
