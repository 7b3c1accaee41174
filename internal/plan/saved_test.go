package plan

import (
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

func policyWith(trigger, floor, minSavings int64) Policy {
	p := Default()
	p.Trigger, p.Floor, p.MinSavings = trigger, floor, minSavings
	return p
}

func TestRuleFiresAtTheTriggerAndStopsAtTheFloor(t *testing.T) {
	s := started().read(12, 4000).segment()
	const estimate = 10 + 12*(10+1000)
	wantReason(t, Rule(s, policyWith(estimate+1, 1024, 0)), false, "below the trigger")
	// Each result saves its 1,000 tokens less the 20 of its marker.
	for floor, want := range map[int64]string{
		estimate - 980: "call0", estimate - 981: "call0 call1", 1024: "call0 call1 call2 call3",
	} {
		if got := calls(Rule(s, policyWith(estimate, floor, 0)), s); got != want {
			t.Errorf("floor %d: cut %q, want %q", floor, got, want)
		}
	}
	wantReason(t, Rule(s, policyWith(estimate, 1024, 4*980)), true, "above the floor")
	wantReason(t, Rule(s, policyWith(estimate, 1024, 4*980+1)), false, "less than the minimum")
}

func TestNoPlanSaysWhatToTry(t *testing.T) {
	long, short, off := started().read(12, 4000).segment(), started().read(8, 4000).segment(), Default()
	off.Enabled = false
	for _, c := range []struct {
		choice Choice
		want   Advice
	}{
		{Rule(long, off), Enable},
		{Saved(long, Measure(long), off), Enable},
		{Rule(long, Default()), LowerTrigger},
		{Saved(long, Measure(long), Default()), LowerFloor},
	} {
		if len(c.choice.Picks) > 0 || c.choice.Advice != c.want {
			t.Errorf("%+v, want the advice %d", c.choice, c.want)
		}
	}
	wantReason(t, Saved(short, Measure(short), policyWith(250_000, 1024, 0)), false, "no output is stale")
}

func TestAutoLeavesSmallResultsAndTakesImagesWhichTheRuleLeaves(t *testing.T) {
	h := started().read(1, SmallResult).read(1, SmallResult+1).read(1, 0)
	h.items[len(h.items)-1].ImageTokens = 1500
	s, p := h.read(8, 4000).segment(), policyWith(2000, 1024, 0)
	if got := calls(Saved(s, Measure(s), p), s); got != "call1 call2" {
		t.Errorf("auto cut %q", got)
	}
	if got := calls(Rule(s, p), s); got != "call0 call1" {
		t.Errorf("the rule cut %q", got)
	}
}

func TestRankDecidesOnlyWhenTheFloorIsWithinReach(t *testing.T) {
	s := started().read(12, 8000).segment()
	ranking := content{s.Items, func(i int) Rank { return map[string]Rank{"call0": Working, "call3": Redundant}[s.Items[i].ID] }, 0}
	count := Measure(s)
	for above, want := range map[int64]string{100: "call3", 2500: "call1 call3", 4500: "call1 call2 call3"} {
		p := policyWith(250_000, count.Tokens-above, 0)
		if got := calls(Fit(Saved(s, count, p), s, count.Rate, p, ranking), s); got != want {
			t.Errorf("%d above the floor: cut %q, want %q", above, got, want)
		}
	}
	p := policyWith(250_000, 1024, 0)
	Fit(Saved(s, count, p), s, count.Rate, p, content{rank: func(int) Rank {
		t.Fatal("content was read although every stale result is cut")
		return 0
	}})
}

// Outlines seldom need their allowance, and a plan that counted on it would cut far below the floor.
func TestACutStopsAtTheFloorWhateverItsOutlinesTake(t *testing.T) {
	s := started().read(200, 2000).segment()
	count, p := Measure(s), policyWith(250_000, 30_000, 0)
	for _, outline := range []int64{0, 50, 200} {
		c := Fit(Saved(s, count, p), s, count.Rate, p, content{s.Items, func(int) Rank { return Ordinary }, outline})
		if left := c.Tokens - c.Saves(); left > p.Floor || left < p.Floor-1000 {
			t.Errorf("outlines of %d bytes leave %d tokens", outline, left)
		}
	}
}

// reported is six requests, each after a result of 10,000 bytes, with this usage.
func reported(usage ...int64) *transcript.Segment {
	s := started().read(6, 10_000).segment()
	for n, input := range usage {
		s.Requests = append(s.Requests, transcript.Request{Items: 1 + 2*n, Input: input})
	}
	return s
}

func TestMeasure(t *testing.T) {
	for name, c := range map[string]struct {
		segment *transcript.Segment
		want    Count
	}{
		"no usage": {reported(), Count{Tokens: 15_070, Rate: PlainRate}},
		"usage, and what came after it": {
			reported(30_000, 35_020, 40_040, 45_060, 50_080, 55_100), Count{Tokens: 60_120, Rate: 0.5, Reported: true, Unreported: 5020},
		},
		"usage of a prompt that a proxy had cut": {
			reported(30_000, 35_020, 40_040, 31_000, 36_020, 41_040), Count{Tokens: 60_120, Rate: 0.5, Unreported: 5020},
		},
	} {
		if got := Measure(c.segment); got != c.want {
			t.Errorf("%s: %+v, want %+v", name, got, c.want)
		}
	}
	if got := MeasureRate(reported(1, 900_000)); got != highestRate {
		t.Errorf("absurd usage gives a rate of %v", got)
	}
}

func TestWarm(t *testing.T) {
	s, at := reported(30_000), time.Unix(1e9, 0)
	if w := CacheAt(s, testPricing, at, 100_000, 50_000); w != (CacheStatus{}) {
		t.Errorf("a session with no times is %+v", w)
	}
	s.Items[1].At = at.UnixMilli()
	// Writing 20,000 tokens again costs 23,000, and each request saves 5,000.
	if w := CacheAt(s, testPricing, at.Add(4*time.Minute), 100_000, 50_000); !w.Warm || w.PaysAfter != 5 || !w.Expires.Equal(at.Add(5*time.Minute)) {
		t.Errorf("after four minutes: %+v", w)
	}
	if w := CacheAt(s, testPricing, at.Add(6*time.Minute), 100_000, 50_000); w.Warm {
		t.Errorf("after six minutes: %+v", w)
	}
	s.Requests[0].HourCache = true
	if w := CacheAt(s, testPricing, at.Add(6*time.Minute), 100_000, 50_000); !w.Warm || w.PaysAfter != 8 {
		t.Errorf("with the long cache: %+v", w)
	}
}
