package proxy

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/live/replay"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// repeating is a day's work in which, now and then, the agent asks again for something that it got long before.
// again gives the second call and its result.
func repeating(every int, again func(old sample.Call) sample.Call) sample.Conversation {
	c := sample.Work(4, 112)
	reads := slices.DeleteFunc(c.Results(), func(call sample.Call) bool { return call.Tool != "Read" })
	for n := 50; n < len(c.Steps); n += every {
		if calls := c.Steps[n].Calls; len(calls) > 0 {
			id := calls[0].ID
			calls[0] = again(reads[(n-50)/every])
			calls[0].ID = id
		}
	}
	return c
}

func refetched(old sample.Call) sample.Call { return old }

func unchanged(old sample.Call) sample.Call {
	old.Output = stub
	return old
}

// recording is one conversation as a client saves it and as it sends it.
type recording struct {
	conversation sample.Conversation
	wire         formattest.Format
	saved        *engine.Transcript
	outcome      *replay.Outcome
}

func record(t *testing.T, client, api string, c sample.Conversation, policy plan.Policy) *recording {
	named := func(name string) formattest.Format {
		return formattest.All[slices.IndexFunc(formattest.All, func(f formattest.Format) bool { return f.Name() == name })]
	}
	saved := formattest.Load(t, named(client).Format, named(client).Bytes(t, c))
	outcome := sure(replay.New(saved, nil).Run(t.Context(), policy))
	return &recording{conversation: c, wire: named(api), saved: saved, outcome: outcome}
}

// request returns the body of the nth request, which the nth step answers, and the time at which it was sent.
func (r *recording) request(t *testing.T, n int) ([]byte, time.Time) {
	c := r.conversation
	c.Steps = append(slices.Clone(c.Steps[:n]), sample.Step{Prompt: c.Steps[n].Prompt})
	return r.wire.Bytes(t, c), time.UnixMilli(r.saved.Items[r.saved.Requests[n].Items-1].At)
}

// through sends every request through a real proxy, to a provider that reports the usage that usageOf gives.
// It returns the proxy, and the bodies that the provider got.
func (r *recording) through(t *testing.T, w *world, policy plan.Policy, shadow bool, usageOf func(replay.Request) (input, cached int64)) (*running, [][]byte) {
	var now, current atomic.Int64
	p := w.start(func(o *Options) {
		o.Shadow = shadow
		o.Now = func() time.Time { return time.UnixMilli(now.Load()) }
	})
	p.set(func(s *config.Settings) { s.Policy = policy })
	got := make(chan []byte, 1)
	p.upstream(t, func(w http.ResponseWriter, request *http.Request) {
		got <- sure(io.ReadAll(request.Body))
		input, cached := usageOf(r.outcome.Requests[current.Load()])
		fmt.Fprintf(w, `{"usage":{"prompt_tokens":%d,"prompt_tokens_details":{"cached_tokens":%d},"completion_tokens":%d}}`,
			input, cached, r.saved.Requests[current.Load()].Output)
	})
	var bodies [][]byte
	for n := range r.conversation.Steps {
		body, at := r.request(t, n)
		now.Store(at.UnixMilli())
		current.Store(int64(n))
		equal(t, "status", p.post(paths[r.wire.Name()], body, "X-Session-Id", "main").status, http.StatusOK)
		bodies = append(bodies, <-got)
	}
	equal(t, "notices", p.Totals().Notices, 0)
	return p, bodies
}

func resultBytes(t *testing.T, format transcript.Format, body []byte) (total int64) {
	for _, item := range formattest.Load(t, format, body).Items {
		if item.Kind == transcript.Result {
			total += item.Bytes
		}
	}
	return total
}

// Replay and shadow mode are evidence only if they decide as the proxy does.
func TestTheProxyReplayAndShadowMakeTheSameCuts(t *testing.T) {
	t.Parallel()
	midTurn := func(p *plan.Policy) { p.MidTurn, p.Floor = plan.InAnyTurn, 1024 }
	nearTheFloor := func(p *plan.Policy) { p.Floor, p.MinSavings, p.Protect = 50_000, 0, []string{"Grep"} }
	elide := func(p *plan.Policy) { p.Strategy, p.Trigger, p.Floor = plan.Elide, 30_000, 20_000 }
	for name, c := range map[string]struct {
		client, api  string
		conversation sample.Conversation
		set          func(*plan.Policy)
		restores     bool
	}{
		"the defaults":             {"claude", "anthropic", sample.Work(1, 112), func(*plan.Policy) {}, false},
		"stubs":                    {"claude", "anthropic", repeating(9, unchanged), midTurn, true},
		"stubs, under elide":       {"claude", "anthropic", repeating(9, unchanged), elide, true},
		"refetches near the floor": {"claude", "anthropic", repeating(7, refetched), nearTheFloor, false},
		"Codex with refetches":     {"codex", "responses", repeating(7, refetched), midTurn, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			policy := plan.Default()
			c.set(&policy)
			r, w := record(t, c.client, c.api, c.conversation, policy), newWorld(t)
			p, bodies := r.through(t, w, policy, false, func(r replay.Request) (int64, int64) { return r.Sent, r.Cached })

			var predicted, made []string
			for _, cut := range r.outcome.Cuts {
				_, at := r.request(t, cut.Request)
				predicted = append(predicted, fmt.Sprint(at.UTC(), cut.Calls, cut.MarkerBytes))
			}
			for _, cut := range w.cuts() {
				var calls []string
				var size int
				for _, result := range cut.Results {
					calls = append(calls, result.Call)
					size += len(result.Marker)
				}
				if len(calls) > 0 {
					made = append(made, fmt.Sprint(cut.At, calls, size))
				}
			}
			equal(t, "several cuts", len(made) > 1, true)
			equal(t, "the cuts", strings.Join(made, "\n"), strings.Join(predicted, "\n"))
			equal(t, "a stub was given its text", strings.Contains(p.logged(), "given the text that had been cut"), c.restores)

			// The sample's provider counts three tokens for ten bytes, which gives the true saving from what was really sent.
			var saved, predictedSaved int64
			for n, body := range bodies {
				whole, _ := r.request(t, n)
				saved += (resultBytes(t, r.wire.Format, whole) - resultBytes(t, r.wire.Format, body)) * 3 / 10
				predictedSaved += r.outcome.Requests[n].Recorded - r.outcome.Requests[n].Sent
			}
			if predictedSaved < saved*98/100 || predictedSaved > saved*102/100 {
				t.Errorf("replay predicts %d tokens saved, and the proxy saved %d", predictedSaved, saved)
			}

			shadow, _ := r.through(t, newWorld(t), policy, true, func(r replay.Request) (int64, int64) {
				return r.Recorded, r.Cached + r.Recorded - r.Sent
			})
			equal(t, "cuts in shadow mode", shadow.conversations()[0].ShadowCuts, len(made))
			// Shadow mode estimates the smaller prompt, so a few tokens may decide whether one more output is needed to reach the floor.
			if would, did := shadow.Totals().WouldElide, p.Totals().Elided; would < did-1 || would > did+1 {
				t.Errorf("shadow mode would elide %d outputs, and the proxy elided %d", would, did)
			}
		})
	}
}
