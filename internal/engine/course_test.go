package engine_test

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/plan/prices"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// withRefetches is a day's work in which the agent keeps going back to a few of its first outputs.
func withRefetches() sample.Conversation {
	c := sample.Work(4, 200)
	for n := 60; n < len(c.Steps); n += 7 {
		if calls := c.Steps[n].Calls; len(calls) > 0 {
			again := c.Steps[n%4].Calls[0]
			again.ID = calls[0].ID
			calls[0] = again
		}
	}
	return c
}

// Replay is evidence only if it decides as the proxy does, which starts from nothing on every request.
func TestACourseGivesWhatTheProxyWould(t *testing.T) {
	for name, set := range map[string]func(*plan.Policy){
		"auto":           func(p *plan.Policy) { p.MidTurn, p.Floor = true, 1024 },
		"near the floor": func(p *plan.Policy) { p.Floor, p.MinSavings, p.Protect = 60_000, 0, []string{"Grep"} },
		"elide":          func(p *plan.Policy) { p.Strategy, p.Trigger, p.Floor = plan.Elide, 30_000, 20_000 },
	} {
		t.Run(name, func(t *testing.T) {
			f, policy := formattest.All[0], plan.Default()
			set(&policy)
			whole := formattest.Load(t, f, f.Bytes(t, withRefetches()))
			course, err := whole.Follow(policy)
			if err != nil {
				t.Fatal(err)
			}
			var state plan.State
			var earlier []transcript.Replacement
			for n, r := range whole.Requests {
				messages, moment := whole.Items[r.Items].Message, plan.RequestInfo{Now: time.UnixMilli(r.At), Pricing: prices.Table(nil).For("claude-")}
				request := whole.Over(transcript.Segment{Items: slices.Clone(whole.Items[:r.Items]), Messages: messages})
				want, wantMarkers := proxied(t, request, &state, engine.Live{Policy: policy, RequestInfo: moment, Earlier: earlier})
				got, markers, err := course.Next(&state, r.Items, messages, moment)
				if err != nil || !reflect.DeepEqual(got, want) || !slices.Equal(markers, wantMarkers) {
					t.Fatalf("request %d: %v\ngot  %+v %v\nwant %+v %v", n, err, got, markers, want, wantMarkers)
				}
				earlier = append(earlier, markers...)
				state.Record(got.Receipt(whole.Items, markers), plan.Usage{})
			}
			if len(earlier) < 20 || state.Refetched() == 0 {
				t.Errorf("only %d markers and %d refetches", len(earlier), state.Refetched())
			}
		})
	}
}

func proxied(t *testing.T, request *engine.Transcript, state *plan.State, live engine.Live) (plan.Decision, []transcript.Replacement) {
	t.Helper()
	decision, err := request.Step(state, live)
	if err != nil {
		t.Fatal(err)
	}
	cut, err := request.Admit(engine.Request{Edits: request.Edits(decision.Choice, live.Policy), Policy: live.Policy, Earlier: live.Earlier})
	if err != nil {
		t.Fatal(err)
	}
	return decision, cut.Elided()
}
