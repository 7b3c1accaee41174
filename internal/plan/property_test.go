package plan

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

func drawPolicy(t *rapid.T) Policy {
	p := Default()
	p.Strategy = rapid.SampledFrom([]Strategy{Auto, Auto, Elide}).Draw(t, "strategy")
	p.Floor = rapid.Int64Range(1024, 60_000).Draw(t, "floor")
	p.Trigger = p.Floor + rapid.Int64Range(1, 100_000).Draw(t, "above")
	p.MinSavings = rapid.Int64Range(0, min(p.Trigger, 9000)).Draw(t, "minimum")
	p.KeepRecent, p.MidTurn = rapid.IntRange(8, 12).Draw(t, "recent"), rapid.SampledFrom([]MidTurn{InLongTurns, InAnyTurn, InNoTurn}).Draw(t, "mid-turn")
	return p
}

// grow adds a prompt or a result, which may be one that must be kept.
func grow(t *rapid.T, h *history) {
	if rapid.IntRange(0, 5).Draw(t, "kind") == 5 {
		h.add(transcript.Text, 300).prompt()
		return
	}
	h.read(1, rapid.SampledFrom([]int64{30_000, 9000, 1000, 257, 256, 0}).Draw(t, "size"))
	if rapid.IntRange(0, 9).Draw(t, "kept") == 9 {
		h.items[len(h.items)-1].Keep = transcript.KeepProtected
	}
}

// checkChoice checks what holds for every cut that the window does not force.
func checkChoice(t *rapid.T, c Choice, s *transcript.Segment, p Policy) {
	stale, largest := s.Stale(p.KeepRecent), int64(0)
	for n, pick := range c.Picks {
		if !slices.Contains(stale, pick.Item) || s.Items[pick.Item].Keep != transcript.Eligible || pick.Saves <= 0 || n > 0 && pick.Item <= c.Picks[n-1].Item {
			t.Fatalf("pick %d is %+v", n, pick)
		}
		largest = max(largest, pick.Saves)
	}
	needless := c.Tokens-c.Saves()+largest <= p.Floor && c.Saves()-largest >= p.MinSavings
	if c.Reason == "" || len(c.Picks) > 0 && (c.Saves() < p.MinSavings || needless) {
		t.Fatalf("%d tokens saved of %d because %q", c.Saves(), c.Tokens, c.Reason)
	}
}

func TestASavedCutKeepsTheRulesInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h, p := started(), drawPolicy(t)
		for range 40 {
			grow(t, h)
		}
		s := h.segment()
		count, ranks := Measure(s), rapid.SliceOfN(rapid.SampledFrom([]Rank{Redundant, Ordinary, Working}), len(s.Items), len(s.Items)).Draw(t, "ranks")
		byAge := Saved(s, count, p)
		byRank := Fit(byAge, s, count.Rate, p, content{s.Items, func(i int) Rank { return ranks[i] }, rapid.Int64Range(0, 1000).Draw(t, "outline")})
		for _, c := range []Choice{Rule(s, p), byAge, byRank} {
			checkChoice(t, c, s, p)
		}
		if reaches := func(c Choice) bool { return c.Tokens-c.Saves() <= p.Floor }; reaches(byAge) && !reaches(byRank) {
			t.Fatalf("by age it saves %d, by rank %d", byAge.Saves(), byRank.Saves())
		}
	})
}

func TestALiveCutKeepsTheRulesAndAStoredStateDecidesTheSame(t *testing.T) {
	seen := map[Cause]bool{}
	rapid.Check(t, func(t *rapid.T) {
		k := newTalk()
		k.policy = drawPolicy(t)
		var lastCut time.Time
		for range 50 {
			grow(t, k.history)
			wait := rapid.SampledFrom([]time.Duration{time.Second, time.Minute, 10 * time.Second, 6 * time.Minute}).Draw(t, "wait")
			stored, err := json.Marshal(k.state)
			var restarted State
			if err != nil || json.Unmarshal(stored, &restarted) != nil {
				t.Fatalf("the state %s: %v", stored, err)
			}
			s := k.segment()
			d := k.send(wait)
			if again := Live(sent(s, k.policy), k.policy, &restarted, k.request, Evidence{}); !reflect.DeepEqual(again.Choice, d.Choice) {
				t.Fatalf("%+v, but after a restart %+v", d.Choice, again.Choice)
			}
			checkChoice(t, d.Choice, s, k.policy)
			thrift := d.Cause == PaidOff || d.Cause == CacheExpired
			seen[d.Cause] = true
			switch {
			case (d.Cause == "") != (len(d.Picks) == 0),
				thrift && k.request.Now.Sub(lastCut) < k.policy.MinInterval,
				d.Cause == PaidOff && k.policy.MidTurn == InNoTurn && s.Items[len(s.Items)-1].Kind != transcript.Prompt,
				d.Cause == CacheExpired && wait <= testPricing.Short.Life,
				d.Cause == PastTrigger && (d.Tokens < k.policy.Trigger || k.policy.Strategy == Auto && d.Saves() < d.Tokens/5):
				t.Fatalf("%d picks for the cause %q: %s", len(d.Picks), d.Cause, d.Reason)
			case d.Cause != "":
				lastCut = k.request.Now
			}
		}
	})
	sawAll := seen[PaidOff] && seen[CacheExpired] && seen[PastTrigger]
	if !sawAll && !testing.Short() { // a short run has a fifth of the cases
		t.Errorf("the only causes were %v", seen)
	}
}
