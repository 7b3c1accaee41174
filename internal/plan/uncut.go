package plan

import (
	"cmp"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// uncut is how a history differs from the same work without cuts.
type uncut struct {
	// Requests counts those that have been followed, and Hits the ones that read from the cache.
	Requests int `json:"requests"`
	Hits     int `json:"hits,omitzero"`
	// Cut is what markers take out of the prompt. Of that, Measured was seen to take MeasuredTokens with it.
	Cut            size  `json:"cut,omitzero"`
	Measured       size  `json:"measured,omitzero"`
	MeasuredTokens int64 `json:"measured_tokens,omitzero"`
	// Surplus is the tokens that only the real history has: its fetches, and what the other would have lost to summaries.
	Surplus int64 `json:"surplus,omitzero"`
	// Opening is the bytes before the last request's first answer: the tools, the system prompt and the first prompt.
	Opening int64 `json:"opening,omitzero"`
	// Fetching is [Fetches.Only] of the last request.
	Fetching bool `json:"fetching,omitzero"`
}

// larger is how many more tokens the prompt would have without cuts. It is negative if it would have fewer.
func (u *uncut) larger(rate Rate) int64 {
	return limits.Add(u.MeasuredTokens, u.Cut.minus(u.Measured).tokens(rate)) - u.Surplus
}

// isCached reports whether the provider keeps a cache for the history, or may yet turn out to.
func (u *uncut) isCached() bool { return u.Hits > 0 || u.Requests < 2 }

// comparison sets one request beside its uncut self.
type comparison struct {
	*Receipt
	Outcome
	rate Rate
	// sent is the request's size, and sentBefore that of the one before it.
	sent, sentBefore int64
	// continues is set if the one before is known. Otherwise it is taken to have ended at the last answer.
	continues bool
	// was and is are the history before the request and after it.
	was, is uncut
}

func (r *Receipt) compare(outcome Outcome) (Baseline, uncut) {
	c := comparison{Receipt: r, Outcome: outcome, rate: medianRate(r.after.Rates), sent: cmp.Or(outcome.Input, r.after.Tokens)}
	c.continues = r.own && r.before.Uncut.Requests > 0 && r.after.Items >= r.before.Items
	if c.continues {
		c.goOn()
	} else {
		c.begin()
	}
	c.is.Requests++
	c.is.Opening = r.opening
	if c.Cached > 0 {
		c.is.Hits++
	}
	b := Baseline{Input: max(c.sent+c.is.larger(c.rate), 0), Fetches: r.fetches.Count, Miss: c.miss()}
	b.Cached = min(max(c.uncutCached(), 0), b.Input)
	switch {
	case c.Side:
		b.Fetches = 0
	case c.is.Fetching:
		b.Extra = true
		if c.continues {
			b.FetchOutput = r.before.Output
		}
	default:
		c.summarise(&b)
	}
	return b, c.is
}

// begin starts to follow a history. What its cuts keep out is as a relative has measured it, or else estimated.
func (c *comparison) begin() {
	c.is = uncut{Cut: c.cut, Surplus: c.fetches.size().tokens(c.rate), Fetching: c.fetches.Only}
	earlier := c.cut.minus(c.made)
	if measured := c.relative.Measured.tokens(c.rate); measured > 0 {
		c.is.Measured = earlier
		c.is.MeasuredTokens = int64(float64(c.relative.MeasuredTokens) * float64(earlier.tokens(c.rate)) / float64(measured))
	}
	c.was = c.is
	c.was.Cut = earlier
	c.sentBefore = limits.Sub(limits.Add(c.sent, c.made.tokens(c.rate)), c.unanswered.tokens(c.rate))
}

// goOn takes in what has changed since the history's last request.
func (c *comparison) goOn() {
	c.was = c.before.Uncut
	c.sentBefore = c.before.Tokens
	c.is = c.was
	c.is.Cut = c.cut
	if c.after.Items > c.before.Items { // otherwise it is the same request again
		c.is.Fetching = c.fetches.Only
	}
	measurable := c.Input > 0 && !c.before.Estimated && c.before.Model == c.after.Model
	fetched := c.fetches.size().tokens(c.rate)
	switch newCut := c.cut.minus(c.was.Cut); {
	case newCut.Results < 0 || newCut.Images < 0: // the client has cleared what was cut, or a cut was taken back
		c.is.Measured = size{}
		c.is.MeasuredTokens = 0
	case measurable && c.hasNewCut():
		c.is.Measured = c.is.Measured.plus(newCut)
		c.is.MeasuredTokens = limits.Add(c.is.MeasuredTokens, c.measure(newCut))
	case measurable && c.fetches.Only:
		fetched = limits.Sub(c.sent, c.sentBefore)
	}
	c.is.Surplus = limits.Add(c.is.Surplus, fetched)
}

func (c *comparison) hasNewCut() bool {
	return c.is.Cut.Results > c.was.Cut.Results || c.is.Cut.Images > c.was.Cut.Images
}

// measure is the tokens that a new cut took out: how far the prompt has fallen short of what it would have grown to.
// That growth is itself an estimate, so where it is large and the cut's own bytes disagree, they say more.
// The fall is never more than the cut can explain, since a client may shorten its prompt at the same time.
func (c *comparison) measure(newCut size) int64 {
	grown := c.after.Size.plus(newCut).minus(c.before.Size)
	growth := limits.Add(grown.tokens(c.rate), grown.thinking(c.before.Output, c.rate))
	most := newCut.tokens(highestRate)
	if c.prompted && c.after.Size.Thoughts > 0 { // some models drop their thinking at each new prompt
		most = newCut.tokens(c.rate)
	}
	withheld := limits.Sub(c.after.Thinking.Withheld, c.before.Thinking.Withheld)
	fall := min(limits.Sub(limits.Add(c.sentBefore, growth), c.sent), limits.Add(most, withheld))
	if len(c.after.Rates) == 0 {
		return max(fall, newCut.tokens(lowestRate))
	}
	fromBytes := limits.Add(newCut.tokens(c.rate), withheld)
	slack := int64(cutError * float64(fromBytes))
	nearest := min(max(fall, fromBytes-slack), fromBytes+slack)
	return blend(fall, growthError*float64(growth), nearest, float64(slack))
}

// The shares by which an estimate from bytes may be off. One step's output may be text of any kind, while the many
// outputs of a cut are those from which the rate was learned.
const growthError, cutError = 0.3, 0.05

// blend joins two estimates, each weighted by the inverse square of its error.
func blend(a int64, errorOfA float64, b int64, errorOfB float64) int64 {
	weightOfB := errorOfA * errorOfA / max(errorOfA*errorOfA+errorOfB*errorOfB, 1)
	return a + int64(weightOfB*float64(b-a))
}

// hasExpired reports whether the cache of the request before has been left alone for longer than it lives.
func (c *comparison) hasExpired() bool {
	idle := c.after.At.Sub(c.before.lastUsed())
	return idle > c.pricing.Cache(c.before.LongCache).Life && idle.Milliseconds() > c.before.Outlived
}

// isRewritten reports whether an edit of ours has changed what the request before had sent.
func (c *comparison) isRewritten() bool { return c.hasNewCut() || c.LostThinking }

// isHit reports whether the request before was found in the cache. Providers cache in blocks, so its end may be lacking.
func (c *comparison) isHit() bool {
	const block = 2048
	shared := min(c.sentBefore, c.sent)
	return shared-c.Cached <= max(block, shared/20)
}

// wasWarm reports whether the request before would have been found in the cache, had nothing been rewritten.
func (c *comparison) wasWarm() bool {
	if !c.continues {
		return c.Cached > 0
	}
	clientRewrote := c.opening != c.was.Opening && c.Cached < c.before.Head
	return c.was.isCached() && c.before.Model == c.after.Model && !c.hasExpired() && !clientRewrote
}

// uncutCached is what the request would have read from the cache. A miss that is none of our doing would have been one there too.
func (c *comparison) uncutCached() int64 {
	larger := c.was.larger(c.rate)
	switch {
	case c.isRewritten() && c.wasWarm():
		return max(c.sentBefore+larger, min(c.Cached, c.after.Head))
	case c.isRewritten() || c.Cached == 0:
		return c.Cached
	case c.isHit():
		return c.Cached + larger
	}
	found := float64(limits.Sub(c.Cached, c.after.Head)) / float64(max(c.sentBefore-c.after.Head, 1))
	return c.Cached + int64(min(found, 1)*float64(larger))
}

func (c *comparison) miss() Miss {
	switch {
	case c.Side || c.Input == 0 || c.isHit():
		return NoMiss
	case c.isRewritten() && c.wasWarm():
		return MissedByCut
	case !c.continues || !c.was.isCached():
		return NoMiss
	case c.hasExpired():
		return MissedByExpiry
	case c.was.Hits == 0 && c.Cached == 0: // the provider may keep no cache
		return NoMiss
	}
	return MissedOtherwise
}

const (
	// largestWindow stands in for a window that is not known.
	largestWindow = 1_000_000
	// summaryTokens is the size of a client's summary.
	summaryTokens = 4000
)

// compactsAt is the size at which the client would have had the uncut history summarised.
func (c *comparison) compactsAt() int64 {
	peak := max(c.after.Peak, c.sent)
	window := c.pricing.Window
	if window < peak {
		window = largestWindow
	}
	return max(window-max(window/10, min(c.pricing.Reserve, window/2)), peak)
}

// summarise keeps the uncut history inside its window, as its client would have. Otherwise a long session would be credited
// with prompts that no model takes.
func (c *comparison) summarise(b *Baseline) {
	limit := c.compactsAt()
	start := limits.Add(c.after.Head, summaryTokens)
	if b.Input <= limit || start >= limit {
		return
	}
	uncached := b.Input - b.Cached
	after := start
	if c.continues {
		b.Summary = transcript.Usage{Input: limit, Cached: limits.Sub(limit, uncached), Output: summaryTokens}
		b.Cached = min(b.Cached, c.after.Head)
	} else { // that happened before it was followed
		after += (b.Input - limit) % (limit - start)
		b.Cached = limits.Sub(after, uncached)
	}
	c.is.Surplus = limits.Add(c.is.Surplus, b.Input-after)
	b.Input = after
}
