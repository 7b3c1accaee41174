package report

import (
	"context"
	"time"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/live/replay"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/plan/prices"
)

// Timeline is the session request by request, as it was recorded and as the proxy would have sent it under auto.
type Timeline struct {
	Requests []Request     `json:"requests"`
	Cuts     []replay.Cut  `json:"cuts"`
	Recorded replay.Totals `json:"recorded"`
	Auto     replay.Totals `json:"auto"`
	// EndsCompacted is set if the client compacted the session after its last request.
	EndsCompacted bool `json:"ends_compacted"`
}

// Request is the size of one prompt.
type Request struct {
	At       time.Time `json:"at,omitzero"`
	Recorded int64     `json:"recorded"`
	Auto     int64     `json:"auto"`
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
	r.Timeline = Timeline{Requests: make([]Request, len(auto.Requests)), Cuts: auto.Cuts, Recorded: recorded.Totals, Auto: auto.Totals}
	for i, request := range auto.Requests {
		r.Timeline.Requests[i] = Request{request.At, request.Recorded, request.Sent, request.Compacted}
	}
	r.Timeline.EndsCompacted = len(t.Requests) == 0 && r.Timeline.compactions() < len(t.Earlier)
	r.Peak = max(r.Peak, recorded.Peak)
	r.Notices = append(r.Notices, recording.Notices...)
	return nil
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
