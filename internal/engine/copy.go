package engine

import (
	"context"
	"slices"
	"time"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Compaction is a cut of a saved session, with the sizes to report.
type Compaction struct {
	*Cut
	// Before is the session's context in tokens, and After that of its copy, whatever the strategy.
	Before, After int64
	// RuleBefore and RuleAfter are the same as the policy's strategy counts: elide goes by the messages' bytes alone.
	RuleBefore, RuleAfter int64
	// Reported is set if Before and After rest on the provider's usage.
	Reported bool
	// Withheld is how many thinking blocks the copy will not send.
	Withheld int

	// usage is what the last recorded request would have cost in the copy.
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
	c := &Compaction{Cut: cut, Before: count.Tokens, After: count.Tokens, Reported: count.Reported, Withheld: len(request.Withhold)}
	if len(edits) > 0 && cut.Control() == "" {
		c.usage = t.usageOfCopy(cut, count)
		c.After = plan.Measure(t.historyOfCopy(cut, c.usage)).Tokens
	}
	c.RuleBefore = c.Before
	c.RuleAfter = c.After
	if policy.Strategy == plan.Elide {
		c.RuleBefore = plan.Estimate(&t.Segment)
		c.RuleAfter = t.estimateOfCopy(cut, c.RuleBefore)
	}
	return c, nil
}

// usageOfCopy is what the last recorded request would have cost with a cut's markers, and without the withheld thinking.
func (t *Transcript) usageOfCopy(cut *Cut, count plan.Count) int64 {
	sent := len(t.Items)
	if n := len(t.Requests); n > 0 {
		sent = t.Requests[n-1].Items
	}
	usage := limits.Sub(count.Tokens, limits.Add(count.Unreported, count.Withheld))
	for _, r := range cut.Elided() {
		if r.Item < sent {
			usage = limits.Sub(usage, count.Rate.Saving(&t.Items[r.Item], int64(len(r.Text))))
		}
	}
	return max(usage, 1)
}

// historyOfCopy is the live history as it will be read from the copy, whose last request has this usage.
// Measuring it gives the very size that the copy will be shown with. Its thinking can stay, as that has no size of its own.
func (t *Transcript) historyOfCopy(cut *Cut, usage int64) *transcript.Segment {
	history := &transcript.Segment{Items: slices.Clone(t.Items), Requests: slices.Clone(t.Requests), Fixed: t.Fixed}
	for _, r := range cut.Elided() {
		item := &history.Items[r.Item]
		item.Replaced = int32(item.Sent)
		item.Sent = int64(len(r.Text))
		item.ImageTokens = 0
	}
	if summary := cut.Summary(); summary != "" {
		history.Items = append(history.Items, transcript.Item{Kind: transcript.Prompt, Sent: int64(len(summary))})
	}
	for n := range history.Requests {
		history.Requests[n].Removed = 0
	}
	if n := len(history.Requests); n > 0 {
		last := &history.Requests[n-1]
		last.Input = usage
		last.Rewritten = slices.ContainsFunc(history.Items[:last.Items], func(item transcript.Item) bool { return item.Replaced > 0 })
	}
	return history
}

// estimateOfCopy is the rule's count of the copy of a history whose own count is before.
func (t *Transcript) estimateOfCopy(cut *Cut, before int64) int64 {
	after := before
	for _, r := range cut.Elided() {
		after = limits.Sub(after, plan.EstimatedSaving(&t.Items[r.Item], int64(len(r.Text))))
	}
	if summary := cut.Summary(); summary != "" {
		after = limits.Add(after, limits.Estimate(int64(len(summary))))
	}
	return after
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
