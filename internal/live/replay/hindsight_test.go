package replay

import (
	"math"
	"slices"
	"testing"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/live"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// pricer prices schedules of cuts over one history, all at the rate that the whole of it shows.
type pricer struct {
	*segment
	rate plan.Rate
}

// cost is the price of request n with this many tokens removed, some of them just now if cut is set.
func (p pricer) cost(n int, removed int64, cut bool) float64 {
	r, edits := &p.requests[n], live.SizeChange{Removed: removed}
	var lastSent int64
	if n > 0 {
		lastSent = p.size(&p.requests[n-1], edits)
	}
	return r.live.Pricing.Cost(p.usage(r, p.size(r, edits), lastSent, cut))
}

// actual is the cost of the history under an outcome's cuts.
func (p pricer) actual(o *Outcome) (total float64) {
	var removed int64
	for n, r := range p.requests {
		cut := false
		for _, made := range o.placed {
			if made.segment == p.segment && made.items == r.Items && (n == 0 || p.requests[n-1].Items < r.Items) {
				for _, m := range made.markers {
					removed, cut = removed+p.rate.Saving(&p.whole.Items[m.Item], int64(len(m.Text))), true
				}
			}
		}
		total += p.cost(n, removed, cut)
	}
	return total
}

// best is the least that the history could have cost, with everything stale given a bare marker at any requests that allowed picks.
func (p pricer) best(allowed func(n int) bool) float64 {
	costs := map[int64]float64{0: 0} // by the tokens removed so far
	least := func() float64 {
		least := math.Inf(1)
		for _, cost := range costs {
			least = min(least, cost)
		}
		return least
	}
	for n, r := range p.requests {
		var stale int64
		request := transcript.Segment{Items: p.whole.Items[:r.Items], Messages: r.messages}
		for _, i := range request.Stale(limits.MinKeepRecent) {
			stale += p.rate.Saving(&request.Items[i], marker.BareLen(request.Items[i].Bytes))
		}
		cutNow := least() + p.cost(n, stale, true)
		for removed := range costs {
			costs[removed] += p.cost(n, removed, false)
		}
		if old, known := costs[stale]; allowed(n) && (!known || cutNow < old) {
			costs[stale] = cutNow
		}
	}
	return least()
}

// waited reports whether the default policy may make a thrifty cut at request n: after a person's prompt, or with the cache expired.
func (p pricer) waited(n int) bool {
	r := &p.requests[n]
	if n > 0 && r.live.At.Sub(p.requests[n-1].live.At) > r.live.Pricing.Cache(r.HourCache).Life {
		return true
	}
	last := r.Items - 1
	for last >= 0 && p.whole.Items[last].Kind == transcript.Context {
		last--
	}
	return last >= 0 && p.whole.Items[last].Kind == transcript.Prompt
}

// costs are those of some sessions with no cuts, under a policy, and with hindsight that cuts anywhere or waits as auto does.
type costs struct{ none, auto, best, bestWaiting float64 }

func (c *costs) add(r *Recording, o *Outcome) {
	for _, s := range r.segments {
		p := pricer{s, plan.MeasureRate(&s.whole.Segment)}
		c.none += p.actual(&Outcome{})
		c.auto += p.actual(o)
		c.best += p.best(func(int) bool { return true })
		c.bestWaiting += p.best(p.waited)
	}
}

// long is the size from which a session counts as long. In a short one, a single cut just before its end is a large share of the bill.
const long = 80_000

func TestAutoGetsMostOfWhatHindsightWould(t *testing.T) {
	for _, client := range []string{"claude", "codex"} {
		recordings := realSessions(t, client)
		for _, way := range []struct {
			midTurn bool
			share   float64
		}{{false, 0.6}, {true, 0.6}} {
			policy := plan.Default()
			if way.midTurn {
				policy.MidTurn = plan.InAnyTurn
			}
			var all costs
			var dearest, dearestLong float64
			for _, r := range recordings {
				outcome, err := r.Run(t.Context(), policy)
				if err != nil {
					t.Fatal(err)
				}
				before := all
				all.add(r, outcome)
				if all.none == before.none {
					continue
				}
				dearer := (all.auto-before.auto)/(all.none-before.none) - 1
				dearest = max(dearest, dearer)
				if slices.ContainsFunc(outcome.Requests, func(r Request) bool { return r.Recorded >= long }) {
					dearestLong = max(dearestLong, dearer)
				}
			}
			saved := func(cost float64) float64 { return 100 * (1 - cost/all.none) }
			share := saved(all.auto) / saved(all.best)
			t.Logf("%s, %d sessions, mid-turn %v: %.1f%% saved, %.0f%% of hindsight's %.1f%% (%.1f%% if it waits); dearest session +%.1f%%, long one +%.1f%%",
				client, len(recordings), way.midTurn, saved(all.auto), 100*share, saved(all.best), saved(all.bestWaiting), 100*dearest, 100*dearestLong)
			if !(share >= way.share && dearestLong <= 0.06) {
				t.Errorf("want %.0f%% of hindsight, and no long session more than 6%% dearer", 100*way.share)
			}
		}
	}
}
