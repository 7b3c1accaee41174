package replay

import (
	"context"
	"time"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// runner stands where the proxy would.
type runner struct {
	policy  plan.Policy
	outcome *Outcome
	state   plan.State
	course  *engine.Course
	// removed is the tokens that the segment's markers so far save on each request.
	removed int64
	// before is the size of the last request.
	before int64
}

func (run *runner) segment(ctx context.Context, s *segment) (err error) {
	if run.course, err = s.whole.Follow(run.policy); err != nil {
		return err
	}
	run.removed = 0
	out := run.outcome
	for n := range s.requests {
		if err := ctx.Err(); err != nil {
			return err
		}
		r, cuts := &s.requests[n], len(out.Cuts)
		if run.policy.Enabled {
			if err := run.step(s, r); err != nil {
				return err
			}
		}
		usage := run.usage(s, r, len(out.Cuts) > cuts)
		sent := usage.Input
		out.Add(Totals{Tokens: sent, Peak: sent, Cost: int64(r.moment.Pricing.Cost(usage))})
		out.Requests = append(out.Requests, Request{At: r.answered(), Recorded: r.Input, Sent: sent, Compacted: n == 0 && len(out.Requests) > 0})
		run.before = sent
	}
	return nil
}

func (r *request) answered() time.Time {
	if r.At == 0 {
		return time.Time{}
	}
	return time.UnixMilli(r.At).UTC()
}

// sent is the size of the request with the cuts so far.
func (run *runner) sent(s *segment, r *request) int64 {
	return max(limits.Sub(r.Input, run.removed), min(s.head, r.Input))
}

// usage is what the provider would have reported. A cut loses all of the cache but the head.
func (run *runner) usage(s *segment, r *request, cut bool) plan.Usage {
	sent, cached := run.sent(s, r), run.before
	switch {
	case r.missed:
		cached = min(r.Cached, s.head)
	case cut:
		cached = s.head
	}
	return plan.Usage{Input: sent, Cached: min(cached, sent), LongCache: r.HourCache}
}

// step does to one request what the proxy does.
func (run *runner) step(s *segment, r *request) error {
	decision, markers, err := run.course.Next(&run.state, r.Items, r.messages, r.moment)
	if err != nil {
		return err
	}
	if len(markers) > 0 {
		run.cut(s, r, &decision, markers)
	}
	run.state.Record(decision.Receipt(s.whole.Items, markers), run.usage(s, r, len(markers) > 0))
	return nil
}

func (run *runner) cut(s *segment, r *request, decision *plan.Decision, markers []transcript.Replacement) {
	cut := Cut{
		Request: len(run.outcome.Requests), At: r.answered(), Before: run.sent(s, r), Cause: decision.Cause, Reason: decision.Reason,
	}
	for _, m := range markers {
		item, size := &s.whole.Items[m.Item], int64(len(m.Text))
		cut.Calls, cut.MarkerBytes = append(cut.Calls, item.ID), cut.MarkerBytes+size
		run.removed = limits.Add(run.removed, decision.Count.Rate.Saving(item, size))
	}
	cut.After = run.sent(s, r)
	run.outcome.placed = append(run.outcome.placed, placed{s, r.Items, markers})
	run.outcome.Cuts = append(run.outcome.Cuts, cut)
}
