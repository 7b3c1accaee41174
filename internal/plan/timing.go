package plan

import (
	"fmt"
	"time"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

const refusedAsTooLong = "the provider refused the prompt as too long"

// timing is auto's decision for one live request. It updates now.
type timing struct {
	history *History
	policy  Policy
	request RequestInfo
	count   Count
	content Content
	now     *thread
	// lastUsed is when the history's cache was last used, or zero if that is not known.
	lastUsed time.Time
	// wasLong is set if that was the long cache.
	wasLong      bool
	modelChanged bool
}

func (t *timing) decide() (Choice, Cause) {
	if t.request.Rejected == transcript.TooLarge {
		return t.shedBytes(), TooLong
	}
	p := t.policy
	tooLong := t.request.Rejected == transcript.TooLong
	if tooLong || t.request.Pricing.Window > 0 && p.Floor >= t.request.Pricing.Near() { // such a floor leaves no room in the window
		p.Floor = min(p.Floor, t.count.Tokens/2)
	}
	if tooLong {
		p.MinSavings = 0
		p.Ceiling = t.ceiling(p, true)
		return t.choose(p).because(refusedAsTooLong), TooLong
	}
	p.Ceiling = t.ceiling(p, false)
	if t.urgent(p) {
		return t.choose(p).because("the context, %s tokens, is near the model's window of %s", roughly(t.count.Tokens), roughly(t.request.Pricing.Window)), NearWindow
	}
	p = t.policy
	p.KeepRecent = min(p.KeepRecent, limits.MaxItems) * t.now.Guard.widening()
	switch saves := t.leastSaving(p); {
	case saves == 0:
		return towardFloor(t.count.Tokens, nil, p), ""
	case saves < p.MinSavings:
		return tooLittle(t.count.Tokens, saves, p.MinSavings), ""
	default:
		verdict := t.timely(saves)
		if verdict.cause == "" {
			return Choice{Tokens: t.count.Tokens, Reason: verdict.reason, Advice: verdict.advice}, ""
		}
		return t.choose(p).because("%s", verdict.reason), verdict.cause
	}
}

// leastSaving is the least that a cut would save now. It comes from running totals, as most requests get no cut.
func (t *timing) leastSaving(p Policy) int64 {
	return min(t.history.saving(t.history.stale(p.KeepRecent), t.count.Rate), limits.Sub(t.count.Tokens, p.Floor))
}

func (t *timing) choose(p Policy) Choice {
	items := t.history.Items()
	stale := t.history.stale(p.KeepRecent)
	choice := towardFloor(t.count.Tokens, autoCandidates(items, stale, t.count.Rate), p)
	return refine(choice, items, stale, t.count.Rate, p, t.content)
}

// isNearWindow reports whether a prompt of this size is near the window. A peak past the window shows that it is larger.
func (t *timing) isNearWindow(tokens int64) bool {
	pricing := t.request.Pricing
	return pricing.Window > 0 && t.now.Peak <= pricing.Window && tokens >= pricing.Near()
}

// ceiling is the size that lasting results are taken to reach, or 0 if the passing ones are enough. They are enough
// if they bring the prompt away from the window and, where it was refused, make a large cut.
func (t *timing) ceiling(p Policy, refused bool) int64 {
	tokens := t.count.Tokens
	afterLargeCut := tokens - tokens/5
	switch left := limits.Sub(tokens, t.leastSaving(p)); {
	case t.isNearWindow(left):
		return min(afterLargeCut, t.request.Pricing.Near())
	case refused:
		return afterLargeCut
	}
	return 0
}

// large reports whether a cut removes a fifth of the prompt, which a cut must do to be worth forcing.
func large(saves, tokens int64) bool { return saves >= tokens/5 }

// urgent reports whether it takes a cut to keep the session inside its window. After a small cut there,
// the next small one waits until half of the room that was left is gone: however large the part of
// the prompt that can't be cut, they come no oftener than the window demands.
func (t *timing) urgent(p Policy) bool {
	tokens := t.count.Tokens
	window := t.request.Pricing.Window
	squeezed := t.now.Squeezed
	if !t.isNearWindow(tokens) {
		if tokens < squeezed-squeezed/5 {
			t.now.Squeezed = 0
		}
		return false
	}
	saves := t.leastSaving(p)
	if p.Ceiling > 0 {
		lasting := Choice{Picks: lastingCandidates(t.history.Items(), t.history.stale(p.KeepRecent), t.count.Rate)}
		saves = limits.Add(saves, lasting.Saves())
	}
	if saves < max(p.MinSavings, 1) {
		return false
	}
	if !large(saves, tokens) {
		if squeezed > 0 && tokens < min((squeezed+window)/2, window) {
			return false
		}
		t.now.Squeezed = tokens
	}
	return true
}

// requestsAhead is how many more requests a conversation is counted on to make. One that has grown past
// the floor seldom stops at once, so waiting for the whole price to be paid in rent is waiting too long.
const requestsAhead = 25

// timely says whether now is the time for a cut that saves this much.
//
// This is rent or buy. Stale output costs a little on every request, and a cut costs writing the rest
// of the prompt to the cache again. The cut is made once the first has added up to the second.
func (t *timing) timely(saves int64) verdict {
	tokens := t.count.Tokens
	since := t.request.Now.Sub(t.now.LastCut)
	if tokens >= t.policy.Trigger && large(saves, tokens) && (!t.now.Declined || since >= t.policy.MinInterval) {
		return cutNow(PastTrigger, "the context, %s tokens, is past the trigger of %s", roughly(tokens), roughly(t.policy.Trigger))
	}
	pricing := t.request.Pricing
	after := limits.Sub(tokens, saves)
	perRequest := pricing.rent(tokens, after)
	t.now.Rent += perRequest
	rent := t.now.Rent + requestsAhead*perRequest
	price := pricing.rewrite(limits.Sub(after, limits.Add(t.now.Head, t.count.Unreported)), after, pricing.Cache(t.now.LongCache || t.wasLong))
	idle := t.request.Now.Sub(t.lastUsed)
	switch {
	case since < t.policy.MinInterval:
		return notYet(LowerMinInterval, "the last cut was %s ago, and the settings ask for %s between cuts", inWords(since), inWords(t.policy.MinInterval))
	case !t.lastUsed.IsZero() && idle > pricing.Cache(t.wasLong).Life && idle.Milliseconds() > t.now.Outlived:
		return cutNow(CacheExpired, "the cache had expired after %s without a request, so the cut was free", inWords(idle))
	case t.modelChanged:
		return cutNow(CacheExpired, "the model had changed and had nothing cached, so the cut was free")
	case !t.mayInterrupt():
		return notYet(AllowMidTurn, "the agent is in the middle of a turn")
	}
	// The turn may be the session's last, and past rent says nothing of how long it will go on.
	if !t.history.prompted && price > requestsAhead*perRequest {
		return notYet(GoOn, "the agent is in the middle of a turn, and a cut would take %.0f requests to pay for itself", price/perRequest)
	}
	if rent < price {
		return notYet(GoOn, "old output still costs less to keep sending than to cut (%s against %s tokens)", roughly(int64(rent)), roughly(int64(price)))
	}
	return cutNow(PaidOff, "old output now costs more to keep sending than to cut (%s against %s tokens)", roughly(int64(rent)), roughly(int64(price)))
}

// longTurn is how many requests make a turn long. One that has come so far is being left to run, and the next
// prompt may be hundreds of requests away.
const longTurn = 15

// mayInterrupt reports whether a cut that only saves money may be made at this point of a turn.
func (t *timing) mayInterrupt() bool {
	switch {
	case t.history.prompted || t.policy.MidTurn == InAnyTurn:
		return true
	case t.policy.MidTurn == InNoTurn:
		return false
	}
	return t.history.steps >= longTurn && !t.request.BindsThinking
}

// because gives a cut its reason. No plan keeps the reason that it has.
func (c Choice) because(format string, args ...any) Choice {
	if len(c.Picks) > 0 {
		c.Reason = fmt.Sprintf(format, args...)
	}
	return c
}
