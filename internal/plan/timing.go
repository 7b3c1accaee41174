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
	lastUsed     time.Time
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
		return t.choose(p).because(refusedAsTooLong), TooLong
	}
	if t.urgent(p) {
		return t.choose(p).because("the context, %d tokens, is near the model's window of %d", t.count.Tokens, t.request.Pricing.Window), NearWindow
	}
	p = t.policy
	p.KeepRecent = min(p.KeepRecent, limits.MaxItems) * t.now.Guard.widening()
	switch saves := t.leastSaving(p); {
	case saves == 0:
		return towardFloor(t.count.Tokens, nil, p), ""
	case saves < p.MinSavings:
		return tooLittle(t.count.Tokens, saves, p.MinSavings), ""
	default:
		cause, reason := t.timely(saves)
		if cause == "" {
			return Choice{Tokens: t.count.Tokens, Reason: reason}, ""
		}
		return t.choose(p).because("%s", reason), cause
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
	return fit(choice, items, stale, t.count.Rate, p, t.content)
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
	if window == 0 || t.now.Peak > window || tokens < t.request.Pricing.Near() { // a peak past the window shows that it is larger
		if tokens < squeezed-squeezed/5 {
			t.now.Squeezed = 0
		}
		return false
	}
	saves := t.leastSaving(p)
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
const requestsAhead = 12

// timely gives the cause of a cut that saves this much, if now is the time for it, and the reason either way.
//
// This is rent or buy. Stale output costs a little on every request, and a cut costs writing the rest
// of the prompt to the cache again. The cut is made once the first has added up to the second.
func (t *timing) timely(saves int64) (Cause, string) {
	tokens := t.count.Tokens
	since := t.request.Now.Sub(t.now.LastCut)
	if tokens >= t.policy.Trigger && large(saves, tokens) && (!t.now.Declined || since >= t.policy.MinInterval) {
		return PastTrigger, fmt.Sprintf("the context, %d tokens, is past the trigger of %d", tokens, t.policy.Trigger)
	}
	pricing := t.request.Pricing
	cache := pricing.Cache(t.now.LongCache)
	perRequest := pricing.resend(saves)
	t.now.Rent += perRequest
	rent := t.now.Rent + requestsAhead*perRequest
	price := pricing.rewrite(limits.Sub(tokens, limits.Add(saves, limits.Add(t.now.Head, t.count.Unreported))), cache)
	idle := t.request.Now.Sub(t.lastUsed)
	switch {
	case since < t.policy.MinInterval:
		return "", fmt.Sprintf("the last cut was %v ago, and min_interval_ms asks for %v", since.Round(time.Second), t.policy.MinInterval)
	case !t.lastUsed.IsZero() && idle > cache.Life && idle.Milliseconds() > t.now.Outlived:
		return CacheExpired, fmt.Sprintf("the cache had expired after %v without a request, so the cut was free", idle.Round(time.Second))
	case t.modelChanged:
		return CacheExpired, "the model had changed and had nothing cached, so the cut was free"
	case !t.policy.MidTurn && !t.history.prompted:
		return "", "the agent is in the middle of a turn; --mid-turn allows a cut there"
	}
	if rent < price {
		return "", fmt.Sprintf("old output still costs less to keep sending than to cut (%.0f against %.0f tokens)", rent, price)
	}
	return PaidOff, fmt.Sprintf("old output now costs more to keep sending than to cut (%.0f against %.0f tokens)", rent, price)
}

// because gives a cut its reason. No plan keeps the reason that it has.
func (c Choice) because(format string, args ...any) Choice {
	if len(c.Picks) > 0 {
		c.Reason = fmt.Sprintf(format, args...)
	}
	return c
}
