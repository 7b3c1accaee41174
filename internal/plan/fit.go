package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Rank says how soon auto takes a result when it need not take them all.
type Rank int8

// The ranks, from the first taken to the last.
const (
	// Redundant is a result that a later one repeats or supersedes.
	Redundant Rank = iota - 1
	Ordinary
	// Working is a read of a file that the agent is working on.
	Working
)

// Content answers what sizes and positions can't. It reads the outputs, so it is asked only when the floor is within reach.
type Content interface {
	// Ranks gives the rank of each item.
	Ranks(items []transcript.Item) []Rank
	// MarkerSizes gives the bytes that would replace each of these results, given by ascending position, if they were cut together.
	MarkerSizes(results []int) []int64
}

// Fit refines a choice of [Saved]. If the floor is within reach, it takes results by rank and then by age,
// and no more of them than their real markers need to get there.
func Fit(c Choice, s *transcript.Segment, rate Rate, p Policy, content Content) Choice {
	return refine(c, s.Items, s.Stale(p.KeepRecent), rate, p, content)
}

// refine turns a choice by age into auto's plan.
func refine(c Choice, items []transcript.Item, stale []int, rate Rate, p Policy, content Content) Choice {
	if !p.Enabled {
		return c
	}
	c = fit(c, items, stale, rate, p, content)
	c = underCeiling(c, items, stale, rate, p)
	return surelyAtLeast(c, items, rate, p.MinSavings, content)
}

// surelyAtLeast returns the choice if its real markers save the minimum. The outlines of a cut share their allowances, and
// each marker's tokens are rounded up. So a cut may save a token less than was planned for each pick, and a close one is measured.
func surelyAtLeast(c Choice, items []transcript.Item, rate Rate, minSavings int64, content Content) Choice {
	if len(c.Picks) == 0 || content == nil || c.Saves()-int64(len(c.Picks)) >= minSavings {
		return c
	}
	c.Picks = measured(c.Picks, items, rate, content)
	return c.AtLeast(minSavings)
}

func fit(c Choice, items []transcript.Item, stale []int, rate Rate, p Policy, content Content) Choice {
	if len(c.Picks) == 0 || content == nil {
		return c
	}
	all := autoCandidates(items, stale, rate)
	want := c.wanted(p)
	withNoOutline := func(pick Pick) int64 { return rate.Saving(&items[pick.Item], markerSize(&items[pick.Item])) }
	least, total := int64(math.MaxInt64), int64(0)
	for _, pick := range all {
		least = min(least, withNoOutline(pick))
		total = limits.Add(total, withNoOutline(pick))
	}
	if total-least < want { // none can be spared
		return c
	}
	ranks := content.Ranks(items)
	slices.SortStableFunc(all, func(a, b Pick) int { return cmp.Compare(ranks[a.Item], ranks[b.Item]) })
	// Start from the fewest that could be enough, and make up for what their outlines turn out to take.
	for taken := enough(all, want, withNoOutline); ; {
		c.Picks = measured(all[:taken], items, rate, content)
		if c.Saves() >= want || taken == len(all) {
			return c
		}
		taken += enough(all[taken:], want-c.Saves(), func(pick Pick) int64 { return pick.Saves })
	}
}

// enough is how many of the picks, from the first, it takes to save this much.
func enough(picks []Pick, want int64, saves func(Pick) int64) (n int) {
	for ; n < len(picks) && want > 0; n++ {
		want -= saves(picks[n])
	}
	return n
}

// measured returns the picks by position, with what their real markers save.
func measured(picks []Pick, items []transcript.Item, rate Rate, content Content) []Pick {
	results := make([]int, len(picks))
	for n, pick := range picks {
		results[n] = pick.Item
	}
	slices.Sort(results)
	picks = make([]Pick, len(results))
	for n, size := range content.MarkerSizes(results) {
		picks[n] = Pick{results[n], rate.Saving(&items[results[n]], size)}
	}
	return picks
}
