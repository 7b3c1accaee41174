package plan

import (
	"fmt"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Pick is a result to elide, by its position among the items, and the tokens that this saves.
type Pick struct {
	Item  int
	Saves int64
}

// Choice is a strategy's decision.
type Choice struct {
	// Picks is empty when there is no plan.
	Picks []Pick
	// Tokens is the size of the prompt before the cut, as the strategy counts it.
	Tokens int64
	// Withheld is the part of Tokens that any cut takes with it: thinking that is bound to the prompt as it is.
	Withheld int64
	// Reason says why there is a cut, or why there is none. Advice then says what to try.
	Reason string
	Advice Advice
}

// Advice is the change of the policy that could give a plan where there is none. A command words it with its flags,
// and the library with its fields.
type Advice uint8

// The kinds of advice.
const (
	NoAdvice Advice = iota
	Enable
	LowerTrigger
	LowerFloor
	LowerMinSavings
	UseNative
	// The rest are only for a live request, which has enough to cut and is not the time for it.
	LowerMinInterval
	AllowMidTurn
	GoOn
)

// Saves is the saving of all the picks.
func (c Choice) Saves() int64 {
	var total int64
	for _, p := range c.Picks {
		total = limits.Add(total, p.Saves)
	}
	return total
}

// wanted is what the picks must save for the prompt to reach the floor, and for the cut to be worth making.
func (c Choice) wanted(p Policy) int64 { return max(c.Tokens-c.Withheld-p.Floor, p.MinSavings, 1) }

// Calls returns the names of the picks, as a plan gives them.
func (c Choice) Calls(items []transcript.Item) []string {
	calls := make([]string, len(c.Picks))
	for i, p := range c.Picks {
		calls[i] = items[p.Item].Name()
	}
	return calls
}

// AtLeast returns the choice if it saves the minimum, and otherwise no plan.
func (c Choice) AtLeast(minSavings int64) Choice {
	if saves := c.Saves(); len(c.Picks) > 0 && saves < minSavings {
		return tooLittle(c.Tokens, saves, minSavings)
	}
	return c
}

func tooLittle(tokens, saves, minSavings int64) Choice {
	return none(tokens, LowerMinSavings, "a cut would save %d tokens, less than the minimum of %d", saves, minSavings)
}

func none(tokens int64, advice Advice, format string, args ...any) Choice {
	return Choice{Tokens: tokens, Reason: fmt.Sprintf(format, args...), Advice: advice}
}

func disabled(tokens int64) Choice {
	return none(tokens, Enable, "elision is disabled")
}

// candidates returns the stale results that may be elided and that saves finds worth it, oldest first.
func candidates(items []transcript.Item, stale []int, saves func(*transcript.Item) int64) []Pick {
	var picks []Pick
	for _, i := range stale {
		if item := &items[i]; item.Keep == transcript.Eligible {
			if n := saves(item); n > 0 {
				picks = append(picks, Pick{i, n})
			}
		}
	}
	return picks
}

// towardFloor takes candidates in order until the prompt is at or under the floor.
func towardFloor(tokens int64, candidates []Pick, p Policy) Choice {
	if tokens <= p.Floor {
		return none(tokens, LowerFloor, "the context, %d tokens, is already within the floor of %d", tokens, p.Floor)
	}
	if len(candidates) == 0 {
		return none(tokens, UseNative, "no output is stale: the newest %d results and the last %d messages always stay, "+
			"and the rest are small, protected, instructions or already elided", p.KeepRecent, limits.RecentMessages)
	}
	left, taken := tokens, 0
	for ; taken < len(candidates) && left > p.Floor; taken++ {
		left = limits.Sub(left, candidates[taken].Saves)
	}
	reason := fmt.Sprintf("the context, %d tokens, is above the floor of %d", tokens, p.Floor)
	return Choice{Picks: candidates[:taken], Tokens: tokens, Reason: reason}.AtLeast(p.MinSavings)
}
