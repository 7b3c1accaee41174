package plan

import (
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// SmallResult is the size, in bytes, up to which auto leaves a text result alone. Its marker would save too little for what it hides.
const SmallResult = 500

// Sizable reports whether a result is large enough for auto to cut.
func Sizable(item *transcript.Item) bool { return item.Sent > SmallResult || item.ImageTokens > 0 }

// Saved is the auto strategy for a saved session. The user asked for the cut,
// so there is no trigger: it cuts toward the floor whenever that saves the minimum.
func Saved(s *transcript.Segment, count Count, p Policy) Choice {
	if !p.Enabled {
		return disabled(count.Tokens)
	}
	choice := towardFloor(count.Tokens, autoCandidates(s.Items, s.Stale(p.KeepRecent), count.Rate), p)
	choice.Withheld = count.Withheld
	choice.Picks = choice.Picks[:enough(choice.Picks, choice.wanted(p), func(pick Pick) int64 { return pick.Saves })]
	return choice
}

// autoCandidates returns the results among these that auto takes without need.
func autoCandidates(items []transcript.Item, stale []int, rate Rate) []Pick {
	return candidates(items, stale, func(item *transcript.Item) int64 {
		if item.Lasting != transcript.Passing {
			return 0
		}
		return plannedSaving(item, rate)
	})
}

// plannedSaving counts a result's saving as if its outline took its whole allowance.
func plannedSaving(item *transcript.Item, rate Rate) int64 {
	if !Sizable(item) {
		return 0
	}
	return rate.Saving(item, plannedMarker(item))
}

func plannedMarker(item *transcript.Item) int64 { return markerSize(item) + OutlineAllowance(item) }

func markerSize(item *transcript.Item) int64 { return marker.WithRefLen(item.Bytes) + item.Reminders }

// shortOutline is the bytes that a verdict and a whole error line take.
const shortOutline = 240

// LongestOutline is the most bytes that a result's outline may have: a kilobyte, and a third of what its marker saves.
// A short outline may take two thirds.
func LongestOutline(item *transcript.Item) int64 {
	third := limits.Sub(item.Sent, markerSize(item)) / 3
	return max(min(third, 1000), min(2*third, shortOutline))
}

// OutlineAllowance is the bytes that a plan sets aside for a result's outline: a twelfth of the output, or enough for
// a short outline. Most need less, and the outlines of one cut share what is left.
func OutlineAllowance(item *transcript.Item) int64 {
	return min(max(item.Sent/12, shortOutline), LongestOutline(item))
}

// OwnOutline is the part of a result's allowance that no other outline may take.
func OwnOutline(item *transcript.Item) int64 {
	allowance := OutlineAllowance(item)
	return max(allowance/2, min(allowance, shortOutline))
}
