package live

import (
	"context"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// DryRun works out the edits of a history's requests as [Conversation.Edit] does, and writes no body.
// Its editor must have a [MemoryStore].
type DryRun struct {
	conversation *Conversation
	history      *history
	// change is what the history's edits so far do to the size of its prompt.
	change SizeChange
}

// Estimate is what a request would have been sent as.
type Estimate struct {
	// Markers are those of its new cut, by ascending position. Cause and Reason say why there is one.
	Markers []transcript.Replacement
	Cause   plan.Cause
	Reason  string
	// Advice says what would give a cut, where Reason says why there is none.
	Advice plan.Advice
	// Before and After are what the request's edits do to its size, without the new cut and with it.
	Before, After SizeChange
	Receipt       Receipt

	rate plan.Rate
}

// SizeChange is the tokens that markers and withheld thinking take out of a prompt, and those that restored stubs put into it.
type SizeChange struct{ Removed, Added int64 }

// Apply returns the size of a prompt that has this many tokens without the edits.
func (c SizeChange) Apply(tokens int64) int64 {
	return limits.Sub(limits.Add(tokens, c.Added), c.Removed)
}

// with counts more edits of a history in, at the rate at which its text is taken to cost tokens.
func (c SizeChange) with(items []transcript.Item, rate plan.Rate, markers, restored []transcript.Replacement) SizeChange {
	for _, r := range markers {
		c.Removed = limits.Add(c.Removed, rate.Saving(&items[r.Item], int64(len(r.Text))))
	}
	for _, r := range restored {
		c.Added = limits.Add(c.Added, limits.Sub(rate.Text(int64(len(r.Text))), rate.Item(&items[r.Item])))
	}
	return c
}

// DryRun starts before the first item of t's live history. Close it.
func (c *Conversation) DryRun(t *engine.Transcript, policy plan.Policy) (*DryRun, error) {
	h, err := c.newHistory(t, policy)
	if err != nil {
		return nil, err
	}
	return &DryRun{conversation: c, history: h}, nil
}

// Close gives up the dry run's room.
func (d *DryRun) Close() { d.history.release() }

// Next edits the request that holds the history's first items, which make this many messages. Each request must hold
// all of the one before, and costs only what it adds. Give the receipt to [Conversation.Record].
func (d *DryRun) Next(ctx context.Context, items, messages int, request Request) (Estimate, error) {
	c, h := d.conversation, d.history
	known := h.edits
	h.extend(items)
	e := requestEdit{
		Request: request, conversation: c, history: h, state: c.current(ctx),
		mayStore: true, mayCut: c.editor.mayCut(h.policy, request),
	}
	if err := e.prepare(ctx, ctx, messages); err != nil {
		return Estimate{}, err
	}
	estimate := Estimate{
		Markers: e.cut.Elided(), Cause: e.decision.Cause, Reason: e.choice.Reason, Advice: e.choice.Advice,
		Receipt: e.receipt, rate: e.decision.Count.Rate,
	}
	estimate.Before = d.change.with(h.items, estimate.rate, h.edits.Earlier[len(known.Earlier):], h.edits.Restored[len(known.Restored):])
	estimate.After = estimate.Before.with(h.items, estimate.rate, estimate.Markers, nil)
	d.change = estimate.After
	thinkingBefore, thinkingAfter := e.receipt.planner.Withheld()
	estimate.Before.Removed = limits.Add(estimate.Before.Removed, thinkingBefore)
	estimate.After.Removed = limits.Add(estimate.After.Removed, thinkingAfter)

	originals, err := e.cut.Originals()
	if err != nil {
		return Estimate{}, err
	}
	return estimate, e.store(ctx, originals)
}
