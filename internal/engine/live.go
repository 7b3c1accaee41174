package engine

import (
	"sync"

	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Live is one request's circumstances.
type Live struct {
	Policy plan.Policy
	plan.RequestInfo
	// Earlier and Restored are the replacements that the request gets in any case, as in [Request].
	Earlier, Restored []transcript.Replacement
}

// Step decides whether a request, as the client sent it, gets a new cut. It does not change
// the state. The proxy goes on like this:
//
//	live := Live{Policy: policy, RequestInfo: plan.RequestInfo{Now: now, Model: model, Pricing: table.For(model)}, Earlier: earlier}
//	decision, err := t.Step(&state, live)
//	decision.Choice, notices, err = t.Review(ctx, judge, decision.Choice, policy)
//	cut, err := t.Admit(Request{Edits: t.Edits(decision.Choice, policy), Policy: policy, Earlier: earlier})
//	receipt := decision.Receipt(t.Items, cut.Elided()) // nil for the markers if no cut was made after all
//	// Store the cut with decision.Reason, and send the request. Once the provider has accepted it:
//	state.Record(receipt, plan.Usage{Input: input, Cached: cached, LongCache: hour})
//
// Record every accepted request, with or without a cut, and with or without usage. If the provider says
// that the prompt is too long, step again with TooLong set and with any cut just made among Earlier.
// [plan.State.Caution] is the loop guard's line for a status report.
func (t *Transcript) Step(state *plan.State, live Live) (plan.Decision, error) {
	history := histories.Get().(*plan.History)
	defer histories.Put(history)
	c, err := t.follow(live.Policy, history)
	if err != nil {
		return plan.Decision{}, err
	}
	history.Grow(t.Items, t.Messages)
	c.replace(live.Earlier)
	c.restore(live.Restored)
	return c.decide(state, live.RequestInfo)
}

// histories holds room for a copy of a history's items, which every step needs and none keeps.
var histories = sync.Pool{New: func() any { return new(plan.History) }}

// Edits is a choice as a plan for the gate. It is empty if the choice is.
func (t *Transcript) Edits(choice plan.Choice, policy plan.Policy) []transcript.Edit {
	if len(choice.Picks) == 0 {
		return nil
	}
	op := transcript.OpElide
	if policy.Strategy == plan.Server {
		op = transcript.OpCacheEdit
	}
	return []transcript.Edit{{Op: op, Calls: choice.Calls(t.Items)}}
}

// Over is the same document with another of its histories, or the start of one, as the live history.
func (t *Transcript) Over(history transcript.Segment) *Transcript {
	over := *t
	over.callKeys, over.bodyHashes = nil, nil
	over.Index = &transcript.Index{Segment: history, Meta: t.Meta}
	return &over
}
