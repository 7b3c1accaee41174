package plan

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

func TestACutWaitsForAPromptUnlessMidTurnIsSet(t *testing.T) {
	k := newTalk().work(40, 8000)
	k.read(1, 8000).add(transcript.Context, 100)
	wantReason(t, k.send(time.Second).Choice, false, "middle of a turn")
	k.answer().add(transcript.Context, 100)
	if d := k.send(time.Second); d.Cause != PaidOff || len(k.cuts) != 1 {
		t.Errorf("after a prompt: %q, %q", d.Cause, d.Reason)
	}
	k = newTalk()
	k.policy.MidTurn = InAnyTurn
	if causes := k.work(40, 8000).causes(); !slices.Equal(causes, []Cause{PaidOff}) {
		t.Errorf("with --mid-turn: %q", causes)
	}
}

// Cutting whenever something can be saved loses the cache each time, and so costs more than not cutting.
func TestACutWaitsUntilRentReachesItsPrice(t *testing.T) {
	requests := func(long bool, read float64) int {
		k := newTalk()
		k.long, k.request.Pricing.Read = long, read
		k.send(0)
		k.read(1, 44_000).add(transcript.Text, 160_000).read(8, 40)
		k.send(0)
		for n := 1; n < 1000; n++ {
			if d := k.answer().send(time.Second); len(d.Picks) > 0 {
				return n
			}
		}
		return 0
	}
	// About 10,700 tokens are stale and 41,000 would be written again, so rent reaches the price
	// after 41 * 1.15 / 1.07 = 44 requests, of which 25 are taken on trust.
	usual, long, cheapReads := requests(false, 0.1), requests(true, 0.1), requests(false, 0.05)
	if usual < 17 || usual > 21 || long < usual*3/2 || cheapReads < 2*usual {
		t.Errorf("cut after %d requests; with the long cache %d; with cheap reads %d", usual, long, cheapReads)
	}
}

func TestAColdCacheMakesACutFree(t *testing.T) {
	k := newTalk().work(14, 8000)
	wantReason(t, k.send(5*time.Minute).Choice, false, "middle of a turn")
	wantReason(t, k.send(5*time.Minute+time.Second).Choice, true, "expired after 5 minutes")

	k = newTalk()
	k.long = true
	wantReason(t, k.work(14, 8000).send(59*time.Minute).Choice, false, "middle of a turn")
	k.request.Model = "another"
	wantReason(t, k.send(time.Second).Choice, true, "the model had changed")

	k = newTalk()
	k.read(40, 8000)
	wantReason(t, k.send(time.Hour).Choice, false, "middle of a turn") // nothing is known of this cache
}

func TestACacheThatOutlivedItsLifeIsNotTakenForCold(t *testing.T) {
	k := newTalk().work(3, 8000)
	k.request.Now = k.request.Now.Add(time.Hour)
	d := Live(sent(k.segment(), k.policy), k.policy, &k.state, k.request, Evidence{})
	k.state.Record(d.Receipt(nil, nil), transcript.Usage{Input: k.sent, Cached: k.sent})
	wantReason(t, k.work(11, 8000).send(time.Hour).Choice, false, "middle of a turn")
	wantReason(t, k.send(2*time.Hour).Choice, true, "expired")
}

func TestTheIntervalHoldsBackThriftButNotSize(t *testing.T) {
	k := newTalk()
	k.policy.MinInterval = time.Hour
	wantReason(t, k.work(14, 8000).send(10*time.Minute).Choice, true, "expired")
	wantReason(t, k.work(14, 8000).answer().send(10*time.Minute).Choice, false, "between cuts")
	if causes := k.work(100, 8000).causes(); !slices.Equal(causes, []Cause{CacheExpired, PastTrigger}) {
		t.Errorf("the causes are %q", causes)
	}
}

func TestALargeFixedPromptCausesNoRunOfSmallCuts(t *testing.T) {
	k := newTalk()
	k.fixed = 300_000
	for _, d := range k.work(120, 8000).cuts {
		if d.Cause != PastTrigger || d.Saves() < d.Tokens/5 {
			t.Errorf("%s: a cut of %d from %d", d.Cause, d.Saves(), d.Tokens)
		}
	}
	if len(k.cuts) != 2 {
		t.Errorf("past the trigger: %d cuts", len(k.cuts))
	}
	for _, fixed := range []int64{135_000, 150_000, 175_000} {
		k = newTalk()
		k.fixed, k.request.Pricing.Window = fixed, 200_000
		var peak int64
		for range 150 {
			peak = max(peak, k.work(1, 4000).sent)
		}
		// Cutting whenever the minimum can be saved would make about 30.
		if !slices.Equal(k.causes(), []Cause{NearWindow}) || peak > 200_000 || len(k.cuts) > 12 {
			t.Errorf("a fixed prompt of %d: %d cuts, %q, and a peak of %d", fixed, len(k.cuts), k.causes(), peak)
		}
	}
}

func TestNearTheWindowNoSettingPreventsACut(t *testing.T) {
	k := newTalk()
	k.policy.Trigger, k.policy.Floor, k.request.Pricing.Window = 900_000, 800_000, 200_000
	k.work(80, 8000)
	if len(k.cuts) != 1 || k.cuts[0].Cause != NearWindow || k.cuts[0].Tokens > 162_100 {
		t.Errorf("the cuts are %+v", k.cuts)
	}
}

func TestUsagePastTheWindowShowsThatItIsLarger(t *testing.T) {
	k := newTalk()
	k.fixed, k.request.Pricing.Window = 201_000, 200_000
	k.work(20, 8000)
	if len(k.cuts) > 0 {
		t.Errorf("cut because %s", k.cuts[0].Reason)
	}
}

func TestARefusedPromptIsCutWhateverItsSize(t *testing.T) {
	for _, strategy := range []Strategy{Auto, Elide} {
		k := newTalk()
		k.policy.Strategy = strategy
		k.work(9, 2000).request.Rejected = transcript.TooLong
		if d := k.send(0); d.Cause != TooLong || len(d.Picks) != 1 {
			t.Errorf("%s: %+v", strategy, d.Choice)
		}
		wantReason(t, k.send(0).Choice, false, "no output is stale")
	}
}

func TestElideRunsOnTheRequestAsAlreadyCut(t *testing.T) {
	k := newTalk()
	k.policy.Strategy, k.policy.Trigger, k.policy.Floor = Elide, 60_000, 20_000
	k.work(55, 8000)
	if len(k.cuts) != 2 || k.cuts[1].Tokens > 62_100 {
		t.Fatalf("%d cuts: %+v", len(k.cuts), k.cuts)
	}
	wantReason(t, k.cuts[1].Choice, true, "past the trigger of 60k")
}

func TestWhatAJudgeKeptIsNotProposedOnEveryRequest(t *testing.T) {
	k := newTalk()
	k.keep, k.policy.Trigger = 1000, 60_000
	k.work(45, 8000)
	if len(k.cuts) != 1 {
		t.Errorf("proposed %d times within the interval", len(k.cuts))
	}
}

func TestALongTurnIsCutUnlessThatCostsThinkingOrPaysSlowly(t *testing.T) {
	firstCut := func(set func(*talk)) int {
		k := newTalk()
		k.policy.MidTurn = InLongTurns
		set(k)
		for n := 1; n <= 22; n++ {
			if len(k.work(1, 30_000).cuts) > 0 {
				return n
			}
		}
		return 0
	}
	for name, c := range map[string]struct {
		set  func(*talk)
		want int
	}{
		"by default":           {func(*talk) {}, longTurn},
		"anywhere":             {func(k *talk) { k.policy.MidTurn, k.request.BindsThinking = InAnyTurn, true }, 12},
		"forbidden":            {func(k *talk) { k.policy.MidTurn = InNoTurn }, 0},
		"with bound thinking":  {func(k *talk) { k.request.BindsThinking = true }, 0},
		"with a slow pay-back": {func(k *talk) { k.request.Pricing.Read = 0.02 }, 0},
		"after another turn":   {func(k *talk) { k.work(10, 40).answer() }, longTurn},
	} {
		if got := firstCut(c.set); got != c.want {
			t.Errorf("%s: the first cut is at request %d, want %d", name, got, c.want)
		}
	}
}

func TestASideRequestRenewsTheCacheOfItsOwnModelAndHistory(t *testing.T) {
	for name, c := range map[string]struct {
		change  func(*talk)
		expired bool
	}{
		"a recap":          {func(*talk) {}, false},
		"on another model": {func(side *talk) { side.request.Model = "small" }, true},
		"for a title":      {func(side *talk) { side.history = started() }, true},
	} {
		k := newTalk().work(14, 8000)
		side := *k
		side.request.Now = side.request.Now.Add(3 * time.Minute)
		c.change(&side)
		d := Live(sent(side.segment(), k.policy), k.policy, &k.state, side.request, Evidence{})
		k.state.Renew(d.Receipt(nil, nil))
		if got := k.send(6 * time.Minute); (got.Cause == CacheExpired) != c.expired {
			t.Errorf("%s: %s", name, got.Reason)
		}
	}
}

func TestTheLongLifeEndsWhenTheClientStopsAskingForIt(t *testing.T) {
	k := newTalk()
	k.request.LongCache = true
	k.work(14, 8000).request.LongCache = false
	wantReason(t, k.send(20*time.Minute).Choice, false, "middle of a turn") // what was written then still lives
	wantReason(t, k.send(6*time.Minute).Choice, true, "expired")
}

// Times with a monotonic reading are subtracted by that alone, and it does not count a sleep.
func TestOnlyTheWallClockIsKept(t *testing.T) {
	k := newTalk()
	k.request.Now = time.Now()
	if at := k.work(1, 100).state.Threads[0].At; strings.Contains(at.String(), "m=") {
		t.Errorf("the thread has the time %v", at)
	}
}

func TestAClockThatIsSetBackStopsNoCut(t *testing.T) {
	k := newTalk()
	wantReason(t, k.work(14, 8000).send(10*time.Minute).Choice, true, "expired")
	k.work(14, 8000).answer()
	wantReason(t, k.send(-24*time.Hour).Choice, true, "costs more to keep")
	wantReason(t, k.work(14, 8000).send(10*time.Minute).Choice, true, "expired")
}

func TestAStepInPriceMakesACutBelowItPay(t *testing.T) {
	cuts := func(step Step) int {
		k := newTalk()
		k.request.Pricing.Step = step
		k.read(1, 44_000).add(transcript.Text, 300_000).read(8, 40)
		k.send(0)
		k.answer().send(time.Second)
		return len(k.cuts)
	}
	if flat, stepped := cuts(Step{}), cuts(Step{Above: 100_000, Multiple: 5}); flat != 0 || stepped != 1 {
		t.Errorf("%d cuts at one price, and %d with a step", flat, stepped)
	}
	pricing := ModelPricing{Read: 0.1, Short: Cache{Write: 1}, Step: Step{Above: 100, Multiple: 2}}
	if at, past := pricing.Cost(transcript.Usage{Input: 100}), pricing.Cost(transcript.Usage{Input: 101}); at != 100 || past != 202 {
		t.Errorf("100 tokens cost %v, and 101 cost %v", at, past)
	}
}
