package plan

import (
	"cmp"
	"slices"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Instructions and a subagent's report do not go stale: the agent is meant to keep to them, and does not know to fetch them
// again. Auto takes such a lasting result only where the prompt would not fit otherwise, and after all others.

// lastingCandidates returns the lasting results among these in the order in which they are taken: reports before
// instructions, and the oldest of each first.
func lastingCandidates(items []transcript.Item, stale []int, rate Rate) []Pick {
	picks := candidates(items, stale, func(item *transcript.Item) int64 {
		if item.Lasting == transcript.Passing {
			return 0
		}
		return plannedSaving(item, rate)
	})
	slices.SortStableFunc(picks, func(a, b Pick) int { return cmp.Compare(items[a.Item].Lasting, items[b.Item].Lasting) })
	return picks
}

// underCeiling returns c, unless all passing results together would leave the prompt above the policy's ceiling.
// Then it takes them all, and as many lasting ones as the ceiling needs.
func underCeiling(c Choice, items []transcript.Item, stale []int, rate Rate, p Policy) Choice {
	if p.Ceiling == 0 || limits.Sub(c.Tokens, c.Saves()) <= p.Ceiling {
		return c
	}
	all := Choice{Picks: autoCandidates(items, stale, rate), Tokens: c.Tokens, Reason: "the context has outgrown its window"}
	lasting := lastingCandidates(items, stale, rate)
	needed := enough(lasting, c.Tokens-all.Saves()-p.Ceiling, func(pick Pick) int64 { return pick.Saves })
	if needed == 0 {
		return c
	}
	all.Picks = byPosition(all.Picks, lasting[:needed])
	return all.AtLeast(p.MinSavings)
}

// byPosition joins lists of picks in the order of their results.
func byPosition(lists ...[]Pick) []Pick {
	picks := slices.Concat(lists...)
	slices.SortFunc(picks, func(a, b Pick) int { return cmp.Compare(a.Item, b.Item) })
	return picks
}
