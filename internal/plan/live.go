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
	// LongCache is set if the request asks for the longer-lived cache.
	LongCache bool
	// BindsThinking is set if a cut costs the model the thinking that follows it.
	BindsThinking bool
	// Rejected is what the provider has just said to this request. A refusal for its size forces a cut.
	Rejected transcript.Rejection
}

// Evidence is what the planner can't see in sizes and positions.
type Evidence struct {
	// Refetches are those among the items from [State.Unseen] on.
	Refetches []Refetch
	Fetches   Fetches
	// Parent, unless nil, is the state of the conversation in which the earlier cuts of a history that is new here were made.
	Parent *State
	// Content may be nil, which leaves the order to age and counts every outline at its allowance.
	Content Content
}

// Cause is why a live cut was made, as one word.
type Cause string

// The causes of a live cut. The first two save money, and size forces the rest.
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

	receipt       Receipt
	bindsThinking bool
}

// Live decides whether to cut a request now. h is the request as already cut; Live marks in it the
// results that the loop guard keeps. The state is only read.
func Live(h *History, p Policy, state *State, request RequestInfo, evidence Evidence) Decision {
	request.Now = request.Now.Round(0) // the monotonic clock stands still while a laptop sleeps, and a cache's life does not
	before, own := state.thread(h)
	if before.At.IsZero() {
		before.Rates = state.rates(request.Model)
		before.Head = h.opening.tokens(medianRate(before.Rates))
	}
	t := before
	t.Position = h.Place.Position
	t.First = h.name
	t.LongCache = request.LongCache
	t.At = request.Now
	t.Renewed = time.Time{}
	if isAhead(t.LastCut, t.At) {
		t.LastCut = time.Time{}
	}
	t.Model = request.Model
	t.Items = len(h.Items())
	t.Size = h.whole
	t.Markers = h.markers
	t.Guard = t.Guard.With(evidence.Refetches)
	h.guard(t.Guard)
	if !before.At.IsZero() && t.Markers > before.Markers { // a cut whose request failed, or another proxy's
		t.Rent = 0
		t.LastCut = request.Now
	}
	d := Decision{Count: before.count(t.Size), bindsThinking: request.BindsThinking}
	if !own { // not knowing a history is no sign that its cache is cold: only what follows its last answer is sure to be new
		d.Count.Unreported = h.unanswered.tokens(d.Count.Rate)
	}
	if own && request.BindsThinking { // such a model is sent all of its thinking, and usage has yet to count the newest
		newest := t.Size.minus(before.Size).thinking(before.Output, d.Count.Rate)
		t.Thinking.Sent = limits.Add(t.Thinking.Sent, newest)
		d.Count.Tokens = limits.Add(d.Count.Tokens, newest)
		d.Count.Unreported = limits.Add(d.Count.Unreported, newest)
	}
	t.Tokens = d.Count.Tokens
	switch {
	case !p.Enabled:
		d.Choice = disabled(t.Tokens)
	case p.Strategy == Elide:
		d.Choice, d.Cause = liveRule(h, p, request)
	default:
		auto := timing{
			history: h, policy: p, request: request, count: d.Count, content: evidence.Content, now: &t,
			lastUsed: state.lastUsed(h, &before, request.Now), wasLong: before.LongCache, modelChanged: own && before.Model != request.Model,
		}
		if isAhead(before.lastUsed(), request.Now) {
			auto.lastUsed = time.Time{}
		}
		d.Choice, d.Cause = auto.decide()
	}
	if len(d.Picks) == 0 {
		d.Cause = ""
	}
	d.receipt = Receipt{
		before: before, after: t, own: own, answered: h.whole.minus(h.opening), opening: h.opening.Other,
		unanswered: h.unanswered, prompted: h.prompted, cut: h.cut, fetches: evidence.Fetches, pricing: request.Pricing,
		relative: before.Uncut,
	}
	if before.At.IsZero() && evidence.Parent != nil {
		relative, _ := evidence.Parent.thread(h)
		d.receipt.relative = relative.Uncut
	}
	return d
}

// liveRule is the elide strategy. A prompt that the provider refused counts as past the trigger.
func liveRule(h *History, p Policy, request RequestInfo) (Choice, Cause) {
	if !request.Rejected.OfSize() {
		return rule(h.Items(), h.stale(p.KeepRecent), h.estimate, p).because("the estimate, %s tokens, is past the trigger of %s", roughly(h.estimate), roughly(p.Trigger)), PastTrigger
	}
	p.Trigger = 0
	p.MinSavings = 0
	p.Floor = min(p.Floor, h.estimate/2)
	return rule(h.Items(), h.stale(p.KeepRecent), h.estimate, p).because(refusedAsTooLong), TooLong
}

// Receipt describes the request as it is sent. items are the request's own, and made holds the markers
// that were added to it, by position: those of the picks, or fewer, or none. A cut of which little was
// made is not proposed again at once, unless the window forces it.
func (d *Decision) Receipt(items []transcript.Item, made []transcript.Replacement) Receipt {
	r := d.receipt
	t := &r.after
	for _, m := range made {
		item, length := &items[m.Item], int64(len(m.Text))
		saved := size{Results: item.Sent - length, Images: item.ImageTokens}
		t.Size = t.Size.minus(saved)
		r.answered = r.answered.minus(saved)
		r.cut = r.cut.plus(saved)
		r.made = r.made.plus(saved)
		t.Tokens = limits.Sub(t.Tokens, d.Count.Rate.Saving(item, length))
		t.Markers++
	}
	if len(made) > 0 && d.bindsThinking {
		t.Tokens = limits.Sub(t.Tokens, t.Thinking.withholdFrom(made[0].Item, items))
	}
	if len(d.Picks) > 0 {
		t.Rent = 0
		t.LastCut = t.At
		t.Declined = len(made) < len(d.Picks) && !large(d.Count.Tokens-t.Tokens, d.Count.Tokens)
	}
	return r
}
