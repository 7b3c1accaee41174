package replay

import (
	"context"
	"sort"
	"time"

	"github.com/gobstopper/gobstopper/internal/live"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// replayer stands where the client and the provider would, on either side of the live editor.
type replayer struct {
	policy  plan.Policy
	editor  *live.Editor
	outcome *Outcome
	// lastSent is the size of the last request.
	lastSent int64
	// first is the position in the outcome of the segment's first request.
	first int
}

// caller is the sender of every request. A recording is one conversation, whatever its client calls it.
var caller = live.Caller{Client: "replay", Session: "replay"}

func newReplayer(policy plan.Policy) *replayer {
	editor := live.NewEditor(live.Options{Store: new(live.MemoryStore)})
	return &replayer{policy: policy, editor: editor, outcome: &Outcome{Cuts: []Cut{}}}
}

func (p *replayer) replaySegment(ctx context.Context, s *segment) error {
	p.first = len(p.outcome.Requests)
	if !p.policy.Enabled {
		for n := range s.requests {
			p.answer(s, n, live.Estimate{})
		}
		return ctx.Err()
	}
	conversation := p.editor.Open(caller, s.whole)
	defer conversation.Close()
	run, err := conversation.DryRun(s.whole, p.policy)
	if err != nil {
		return err
	}
	defer run.Close()
	for n := range s.requests {
		if err := ctx.Err(); err != nil {
			return err
		}
		r := &s.requests[n]
		if !r.recapAt.IsZero() {
			if err := recap(ctx, conversation, run, &s.requests[n-1], r.recapAt); err != nil {
				return err
			}
		}
		estimate, err := run.Next(ctx, r.Items, r.messages, r.live)
		if err != nil {
			return err
		}
		if len(estimate.Markers) > 0 {
			p.addCut(s, r, estimate)
		}
		if n > 0 { // the first is counted before there is any usage
			p.outcome.NoCut.consider(estimate, r.Input)
		}
		usage := p.answer(s, n, estimate)
		conversation.Record(estimate.Receipt, transcript.Answer{Usage: usage})
	}
	return nil
}

// recap sends the last request again as a side request, which keeps it in the cache.
func recap(ctx context.Context, conversation *live.Conversation, run *live.DryRun, last *request, at time.Time) error {
	side := last.live
	side.Purpose = transcript.SideRequest
	side.At = at
	estimate, err := run.Next(ctx, last.Items, last.messages, side)
	if err == nil {
		conversation.Record(estimate.Receipt, transcript.Answer{})
	}
	return err
}

// requestWith is the position of the first request that holds an item, or else of the last request.
func (s *segment) requestWith(item int) int {
	return sort.Search(len(s.requests)-1, func(n int) bool { return s.requests[n].Items > item })
}

// requestAnsweredBy is the position of the request whose answer an item is part of.
func (s *segment) requestAnsweredBy(item int) int { return max(s.requestWith(item)-1, 0) }

// answer adds a segment's nth request to the outcome, and returns the usage that the provider would have reported for it.
func (p *replayer) answer(s *segment, n int, estimate live.Estimate) transcript.Usage {
	r, out := &s.requests[n], p.outcome
	usage := s.usage(r, s.size(r, estimate.After), p.lastSent, len(estimate.Markers) > 0)
	cost := int64(r.live.Pricing.Cost(usage))
	out.Add(Totals{Tokens: usage.Input, Peak: usage.Input, Cost: cost})
	out.Requests = append(out.Requests, Request{
		At: r.answered(), Recorded: r.Input, Sent: usage.Input, Cached: usage.Cached, Compacted: n == 0 && len(out.Requests) > 0,
		cost: cost, dollars: r.dollars(usage),
	})
	p.lastSent = usage.Input
	return usage
}

// usage is that of a request of this size, after one of lastSent. A cut loses all of the cache but the head.
func (s *segment) usage(r *request, sent, lastSent int64, cut bool) transcript.Usage {
	cached := lastSent
	switch {
	case r.missed:
		cached = min(r.Cached, s.head)
	case cut:
		cached = s.head
	}
	return transcript.Usage{Input: sent, Cached: min(cached, sent), Output: r.Output, LongCache: r.HourCache}
}

func (p *replayer) addCut(s *segment, r *request, estimate live.Estimate) {
	out := p.outcome
	cut := Cut{
		Request: len(out.Requests), At: r.answered(), Cause: estimate.Cause, Reason: estimate.Reason,
		Before: s.size(r, estimate.Before), After: s.size(r, estimate.After),
	}
	for _, m := range estimate.Markers {
		cut.Calls = append(cut.Calls, s.whole.Items[m.Item].Name())
		cut.MarkerBytes += int64(len(m.Text))
	}
	out.placed = append(out.placed, placed{segment: s, first: p.first, items: r.Items, markers: estimate.Markers})
	out.Cuts = append(out.Cuts, cut)
}

// size is that of a request with some edits. No edit reaches into the head.
func (s *segment) size(r *request, edits live.SizeChange) int64 {
	return max(edits.Apply(r.Input), min(s.head, r.Input))
}

func (r *request) answered() time.Time {
	if r.At == 0 {
		return time.Time{}
	}
	return time.UnixMilli(r.At).UTC()
}
