package plan

import (
	"time"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// RequestInfo is what a live decision depends on besides the history, the policy and the state.
type RequestInfo struct {
	// Now is when the request is to be sent.
	Now time.Time
	// Model is the model's name, which is only compared: each model has a cache of its own.
	Model   string
	Pricing ModelPricing
	// TooLong is set when the provider has just refused this request for its size.
	TooLong bool
}

// Clues are what the planner can't see in sizes and positions.
type Clues struct {
	// Refetches are those among the items from [State.Unseen] on.
	Refetches []Refetch
	// Content may be nil, which leaves the order to age and counts every outline at its allowance.
	Content Content
}

// Cause is why a live cut was made, as one word.
type Cause string

// The causes of a live cut. The first two are thrift; size forces the rest.
const (
	CacheExpired Cause = "cache_expired"
	PaidOff      Cause = "paid_off"
	PastTrigger  Cause = "trigger"
	NearWindow   Cause = "window"
	TooLong      Cause = "too_long"
)

// Decision is the live planner's answer for one request.
type Decision struct {
	// Choice has no picks if no new cut is to be made. Its Reason is always set.
	Choice
	// Cause is set exactly when there are picks.
	Cause Cause
	// Count is the size of the request with its earlier cuts, from usage, whichever strategy chose.
	Count Count

	receipt Receipt
}

// Live decides whether to cut a request now. h is the request as already cut; Live marks in it the
// results that the loop guard keeps. The state is only read.
func Live(h *History, p Policy, state *State, m RequestInfo, clues Clues) Decision {
	before := state.thread(h.name)
	if before.At.IsZero() {
		before.Rates = state.rates(m.Model)
	}
	t := before
	t.At, t.Model, t.Items, t.Size, t.Markers = m.Now, m.Model, len(h.Items()), h.whole, h.markers
	t.Guard = t.Guard.With(clues.Refetches)
	h.guard(t.Guard, len(clues.Refetches) > 0)
	if !before.At.IsZero() && t.Markers > before.Markers { // a cut whose request failed, or another proxy's
		t.Rent, t.LastCut = 0, m.Now
	}
	d := Decision{Count: before.count(t.Size)}
	t.Tokens = d.Count.Tokens
	switch {
	case !p.Enabled:
		d.Choice = disabled(t.Tokens)
	case p.Strategy == Elide:
		d.Choice, d.Cause = liveRule(h, p, m)
	default:
		d.Choice, d.Cause = (&timing{h, p, m, d.Count, clues.Content, &before, &t}).decide()
	}
	if len(d.Picks) == 0 {
		d.Cause = ""
	}
	d.receipt = Receipt{before: before, after: t, answered: h.whole.minus(h.opening)}
	return d
}

// liveRule is the elide strategy. A prompt that the provider refused counts as past the trigger.
func liveRule(h *History, p Policy, m RequestInfo) (Choice, Cause) {
	if !m.TooLong {
		return rule(h.Items(), h.stale(p.KeepRecent), h.estimate, p).because("the estimate, %d tokens, is past the trigger of %d", h.estimate, p.Trigger), PastTrigger
	}
	p.Trigger, p.MinSavings, p.Floor = 0, 0, min(p.Floor, h.estimate/2)
	return rule(h.Items(), h.stale(p.KeepRecent), h.estimate, p).because(refusedAsTooLong), TooLong
}

// Receipt describes the request as it is sent. items are the request's own, and made holds the markers
// that were added to it: those of the picks, or fewer, or none. A cut of which little was carried
// out is not proposed again at once, unless the window forces it.
func (d *Decision) Receipt(items []transcript.Item, made []transcript.Replacement) Receipt {
	r := d.receipt
	t := &r.after
	for _, m := range made {
		item, length := &items[m.Item], int64(len(m.Text))
		saved := size{Results: item.Sent - length, Images: item.ImageTokens}
		t.Size, r.answered = t.Size.minus(saved), r.answered.minus(saved)
		t.Tokens = limits.Sub(t.Tokens, d.Count.Rate.Saving(item, length))
		t.Markers++
	}
	if len(d.Picks) > 0 {
		t.Rent, t.LastCut = 0, t.At
		t.Declined = len(made) < len(d.Picks) && !large(d.Count.Tokens-t.Tokens, d.Count.Tokens)
	}
	return r
}
