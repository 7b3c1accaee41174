package plan

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

func TestAPromptIsCountedFromTheLastUsage(t *testing.T) {
	k := newTalk()
	k.read(5, 8000)
	if d := k.send(0); d.Count.Reported || d.Count.Tokens != k.sent-k.fixed {
		t.Errorf("with no usage yet: %+v", d.Count)
	}
	exact := func(when string) {
		t.Helper()
		if d := k.send(time.Second); !d.Count.Reported || d.Count.Tokens != k.sent {
			t.Errorf("%s: %+v, want %d", when, d.Count, k.sent)
		}
	}
	k.read(20, 8000)
	exact("after growth")
	wantReason(t, k.send(time.Hour).Choice, true, "expired")
	exact("after a cut")
	k.items = k.items[:len(k.items)-10]
	exact("after a rewind")

	main := k.history
	k.history, k.fixed = (&history{name: "subagent"}).prompt(), 3000
	k.work(3, 8000)
	exact("in a subagent")
	k.history, k.fixed = main, 20_000
	exact("back in the main history")
}

func TestTheRateIsLearnedFromUsageAndOutlastsACompaction(t *testing.T) {
	var state State
	h, request := started(), newTalk().request
	for n := range int64(4) {
		d := Live(sent(h.read(1, 9960).segment(), Default()), Default(), &state, request, Evidence{})
		state.Record(d.Receipt(nil, nil), transcript.Usage{Input: 20_000 + 5000*n})
	}
	if d := Live(sent(h.read(1, 9960).segment(), Default()), Default(), &state, request, Evidence{}); d.Count.Rate != 0.5 || d.Count.Tokens != 40_000 {
		t.Errorf("the count is %+v", d.Count)
	}
	if d := Live(sent((&history{name: "next"}).prompt().read(1, 40).segment(), Default()), Default(), &state, request, Evidence{}); d.Count.Rate != 0.5 {
		t.Errorf("a new history has %+v", d.Count)
	}
}

func TestAProviderThatReportsNoUsageIsEstimated(t *testing.T) {
	var state State
	h, request := started().read(1, 4000), newTalk().request
	d := Live(sent(h.segment(), Default()), Default(), &state, request, Evidence{})
	state.Record(d.Receipt(nil, nil), transcript.Usage{})
	d = Live(sent(h.read(1, 4000).segment(), Default()), Default(), &state, request, Evidence{})
	if d.Count.Reported || d.Count.Tokens != 2030 {
		t.Errorf("the count is %+v", d.Count)
	}
}

func TestACutWhoseRequestFailedStillStartsTheInterval(t *testing.T) {
	k := newTalk().work(30, 8000)
	k.items[2].Sent, k.items[2].Keep = 150, transcript.KeepMarker
	wantReason(t, k.answer().send(time.Second).Choice, false, "between cuts")
}

func TestAStateStaysSmall(t *testing.T) {
	k := newTalk()
	for n := range 3 * keptThreads {
		k.history = (&history{name: fmt.Sprint(n)}).prompt()
		k.work(1, 40)
	}
	for n := range 2 * keptRefetches {
		k.evidence.Refetches = append(k.evidence.Refetches, Refetch{fmt.Sprint(n), "call"})
	}
	k.work(1, 8000).evidence.Refetches = nil
	k.work(2*keptRates, 8000)
	if last := k.state.Threads[keptThreads-1]; len(k.state.Threads) != keptThreads || len(last.Rates) != keptRates || k.state.Refetched() != keptRefetches {
		t.Errorf("%d threads, %d rates, %d refetches", len(k.state.Threads), len(last.Rates), k.state.Refetched())
	}
}

func TestOnlyTheNewestRefetchIsKept(t *testing.T) {
	k := newTalk()
	k.evidence.Refetches = []Refetch{{"a", "call1"}, {"b", "call2"}, {"a", "call3"}}
	k.read(4, 80_000)
	k.send(0)
	k.evidence.Refetches = nil
	k.read(8, 40)
	if got := calls(k.send(time.Hour).Choice, k.segment()); got != "call0 call1" || k.state.Caution() != "" {
		t.Errorf("cut %q; caution %q", got, k.state.Caution())
	}
}

// An agent whose working set is larger than what stays fetches it again and again, unless the cuts give way.
func TestRepeatedRefetchingCutsLessExceptNearTheWindow(t *testing.T) {
	k := newTalk()
	k.policy.Floor, k.evidence.Refetches = 1024, []Refetch{{"a", "x"}, {"b", "y"}, {"c", "z"}}
	d := k.work(20, 8000).send(time.Hour)
	if caution := k.state.Caution(); len(d.Picks) != 4 || !strings.Contains(caution, "fetched 3 cut outputs again, so 2 times") {
		t.Errorf("%d picks; caution %q", len(d.Picks), caution)
	}
	k.request.Pricing.Window = 62_000
	if d := k.send(0); len(d.Picks) != 8 {
		t.Errorf("near the window: %d picks", len(d.Picks))
	}
}

func TestALargeHistoryKeepsItsThreadAmongManySmallOnes(t *testing.T) {
	parent := newTalk().work(20, 8000)
	for n := range 3 * keptThreads {
		subagent := newTalk()
		subagent.name, subagent.state, subagent.request = fmt.Sprint("subagent", n), parent.state, parent.request
		parent.state = subagent.work(1, 100).state
	}
	if d := parent.send(time.Second); !d.Count.Reported || len(parent.state.Threads) != keptThreads {
		t.Errorf("the parent's count is %+v, among %d threads", d.Count, len(parent.state.Threads))
	}
}

func TestTheGuardRelaxesAfterAQuietStretch(t *testing.T) {
	var g Guard
	for n := range 20 {
		g = g.With([]Refetch{{fmt.Sprint(n), fmt.Sprint(n)}})
	}
	quiet := func(requests int) {
		for range requests {
			g = g.With(nil)
		}
	}
	for _, want := range []int{8, 4, 2, 1} {
		quiet(quietStretch - 1)
		if g.widening() != want || g.Kept[0].Released {
			t.Errorf("after %d quiet requests %d times as many results stay, want %d", g.Quiet, g.widening(), want)
		}
		quiet(1)
	}
	g = g.With([]Refetch{{"0", "again"}, {"1", "again"}, {"2", "again"}})
	if g.widening() != 2 || !g.Kept[0].Released || g.Kept[len(g.Kept)-1].Released {
		t.Errorf("after new refetches the guard is %+v", g)
	}
}

func TestARefetchMayBeCutOnceItIsReleased(t *testing.T) {
	k := newTalk()
	k.evidence.Refetches = []Refetch{{"a", "call0"}}
	k.read(1, 200_000)
	k.send(0)
	k.evidence.Refetches = nil
	wantReason(t, k.work(releasedAfter-2, 40).send(time.Hour).Choice, false, "no output is stale")
	wantReason(t, k.send(time.Hour).Choice, true, "expired")
}
