package engine

import (
	"context"
	"time"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Compaction is a cut of a saved session, with the sizes to report.
type Compaction struct {
	*Cut
	// Before and After are the context in tokens, as the policy's strategy counts.
	Before, After int64
	// Reported is set if they rest on the provider's usage.
	Reported bool
	// Withheld is how many thinking blocks the copy will not send.
	Withheld int

	// usage is what the last recorded request would have cost, whichever strategy counted.
	usage int64
}

// AdmitCopy admits edits for a copy of a saved session. Where thinking is bound to its prefix, all of
// it is withheld: nothing in the file says whether a proxy had already edited the prompt that it is bound to.
func (t *Transcript) AdmitCopy(edits []transcript.Edit, policy plan.Policy) (*Compaction, error) {
	request := Request{Edits: edits, Policy: policy}
	for i := range t.Items {
		if t.Meta.Thinking == transcript.ThinkingBound && t.Items[i].Kind == transcript.Thinking {
			request.Withhold = append(request.Withhold, i)
		}
	}
	cut, err := t.Admit(request)
	if err != nil {
		return nil, err
	}
	count := t.measure()
	saved, estimated := count.Withheld, int64(0)
	for _, r := range cut.Elided() {
		item, size := &t.Items[r.Item], int64(len(r.Text))
		saved = limits.Add(saved, count.Rate.Saving(item, size))
		estimated = limits.Add(estimated, plan.EstimatedSaving(item, size))
	}
	c := &Compaction{Cut: cut, Before: count.Tokens, Reported: count.Reported, Withheld: len(request.Withhold)}
	if len(edits) > 0 {
		c.usage = max(limits.Sub(count.Tokens, limits.Add(saved, count.Unreported)), 1)
	}
	if len(edits) == 0 || cut.Control() != "" { // no copy is made
		saved = 0
	}
	if policy.Strategy == plan.Elide {
		c.Before = plan.Estimate(&t.Segment)
		c.Reported = false
		saved = estimated
	}
	c.After = limits.Sub(c.Before, saved)
	if summary := cut.Summary(); summary != "" {
		c.After = limits.Add(c.After, limits.Estimate(int64(len(summary))))
	}
	return c, nil
}

// measure counts the live history, and the thinking that a copy of it withholds.
func (t *Transcript) measure() plan.Count {
	count := plan.Measure(&t.Segment)
	if t.Meta.Thinking == transcript.ThinkingBound {
		return count.LessThinking(&t.Segment)
	}
	return count
}

// Copy writes the compacted session under a new id and title.
func (c *Compaction) Copy(ctx context.Context, id, title string, now time.Time, to Destination) error {
	return c.Commit(ctx, &transcript.Copy{ID: id, Title: title, Tokens: c.usage, Now: now}, to)
}
