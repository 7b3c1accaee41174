package report

import (
	"context"
	"slices"
	"time"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/live/replay"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/plan/prices"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Timeline is the session request by request, as it was recorded and as the proxy would have sent it under auto.
type Timeline struct {
	Requests []Request     `json:"requests"`
	Cuts     []replay.Cut  `json:"cuts"`
	Recorded replay.Totals `json:"recorded"`
	// Auto is what replay gives for auto. Its saving is NetCost against Recorded.Cost.
	Auto replay.Figures `json:"auto"`
	// EndsCompacted is set if the client compacted the session after its last request.
	EndsCompacted bool `json:"ends_compacted"`

	// madeCuts is how many cuts a proxy really made.
	madeCuts int
}

// Request is the size of one prompt.
type Request struct {
	At time.Time `json:"at,omitzero"`
	// Recorded is its size with no cuts, which for a proxied session is an estimate. Sent is the size that it had.
	Recorded int64 `json:"recorded"`
	Sent     int64 `json:"sent"`
	Auto     int64 `json:"auto"`
	// Compacted is set on the first request after one of the client's own compactions.
	Compacted bool `json:"compacted,omitzero"`
}

func (r *Report) replay(ctx context.Context, t *engine.Transcript, policy plan.Policy, table prices.Table) error {
	recording := replay.New(t, table)
	recorded, err := recording.Run(ctx, plan.Policy{})
	if err != nil {
		return err
	}
	policy.Enabled = true
	policy.Strategy = plan.Auto
	auto, err := recording.Run(ctx, policy)
	if err != nil {
		return err
	}
	figures, err := auto.Figures(recorded)
	if err != nil {
		return err
	}
	r.Timeline = Timeline{Requests: make([]Request, len(auto.Requests)), Cuts: auto.Cuts, Recorded: recorded.Totals, Auto: figures}
	if r.Proxy != nil {
		r.Timeline.madeCuts = r.Proxy.Cuts
	}
	usage := reportedSizes(t.Index)
	for i, request := range auto.Requests {
		sent := request.Recorded
		if len(usage) == len(auto.Requests) { // otherwise there is no usage, and replay has estimated it
			sent = usage[i]
		}
		r.Timeline.Requests[i] = Request{At: request.At, Recorded: request.Recorded, Sent: sent, Auto: request.Sent, Compacted: request.Compacted}
	}
	r.Timeline.EndsCompacted = len(t.Requests) == 0 && r.Timeline.compactions() < len(t.Earlier)
	r.Notices = append(r.Notices, recording.Notices...)
	return nil
}

// reportedSizes returns the usage of every request of the session, in order.
func reportedSizes(index *transcript.Index) []int64 {
	var sizes []int64
	for _, history := range append(slices.Clone(index.Earlier), index.Segment) {
		for _, request := range history.Requests {
			sizes = append(sizes, request.Input)
		}
	}
	return sizes
}

func (t *Timeline) compactions() (n int) {
	if t.EndsCompacted {
		n++
	}
	for _, request := range t.Requests {
		if request.Compacted {
			n++
		}
	}
	return n
}
