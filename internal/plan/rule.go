package plan

import (
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Rule is the elide strategy: once the estimate reaches the trigger, it takes
// the oldest text results until the estimate is at or under the floor.
func Rule(s *transcript.Segment, p Policy) Choice {
	return rule(s.Items, s.Stale(p.KeepRecent), Estimate(s), p)
}

func rule(items []transcript.Item, stale []int, tokens int64, p Policy) Choice {
	if !p.Enabled {
		return disabled(tokens)
	}
	if tokens < p.Trigger {
		return none(tokens, LowerTrigger, "the estimate, %d tokens, is below the trigger of %d", tokens, p.Trigger)
	}
	return towardFloor(tokens, candidates(items, stale, ruleSaving), p)
}

func ruleSaving(item *transcript.Item) int64 {
	if item.ImageTokens > 0 {
		return 0
	}
	return EstimatedSaving(item, marker.BareLen(item.Bytes)+item.Reminders)
}

// Estimate is the rule's count of a history: the sum of its messages' estimates.
func Estimate(s *transcript.Segment) int64 {
	bytes := make([]int64, s.Messages)
	for i := range s.Items {
		if item := &s.Items[i]; item.Message >= 0 {
			bytes[item.Message] = limits.Add(bytes[item.Message], item.Sent)
		}
	}
	var total int64
	for _, n := range bytes {
		total = limits.Add(total, limits.Estimate(n))
	}
	return total
}

// EstimatedSaving is what the rule counts for replacing a result by this many bytes.
func EstimatedSaving(item *transcript.Item, replacement int64) int64 {
	return limits.Saving(item.Sent, limits.Estimate(item.Sent), limits.Estimate(replacement))
}
