package plan

import (
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// withLasting is a prompt of about 140,000 tokens: instructions, a report, a passing result, and what is recent.
func withLasting() *talk {
	k := newTalk()
	k.read(3, 160_000).read(8, 40)
	k.items[2].Lasting, k.items[4].Lasting = transcript.Instructions, transcript.Report
	k.policy.Enabled = false
	k.send(0)
	k.policy.Enabled = true
	return k
}

func TestOnlyAFullWindowTakesLastingResultsAndLast(t *testing.T) {
	for window, want := range map[int64]string{1_000_000: "call2", 150_000: "call2", 120_000: "call1 call2", 70_000: "call0 call1 call2"} {
		k := withLasting()
		k.request.Pricing.Window = window
		k.state.Threads[0].Peak = 0
		if got := calls(k.send(time.Hour).Choice, k.segment()); got != want {
			t.Errorf("in a window of %d the cut takes %q", window, got)
		}
	}
}

func TestARefusedPromptLosesLastingResultsOnlyOnceNothingElseIsLeft(t *testing.T) {
	for _, rejected := range []transcript.Rejection{transcript.TooLong, transcript.TooLarge} {
		k := withLasting()
		k.request.Rejected = rejected
		first := calls(k.send(0).Choice, k.segment())
		if second := calls(k.send(0).Choice, k.segment()); first != "call2" || second[:5] == "call2" || second[len(second)-5:] != "call1" {
			t.Errorf("refusal %d: the cuts take %q, and then %q", rejected, first, second)
		}
	}
}

func TestASavedSessionLosesThemOnlyUnderACeiling(t *testing.T) {
	s, p := withLasting().segment(), Default()
	for ceiling, want := range map[int64]string{0: "call2", 90_000: "call2", 50_000: "call1 call2"} {
		p.Ceiling = ceiling
		if got := calls(Fit(Saved(s, Measure(s), p), s, PlainRate, p, nil), s); got != want {
			t.Errorf("under a ceiling of %d the cut takes %q", ceiling, got)
		}
	}
}
