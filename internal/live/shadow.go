package live

import (
	"context"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// In shadow mode a request is sent with its earlier cuts and no new one. Beside that, a second editor takes it through
// a dry run. That editor sees the real cuts and its own, and is told the usage that the provider would have reported.

// shadowReceipt is a request as shadow mode would have sent it.
type shadowReceipt struct {
	Receipt
	// saves is how many tokens smaller it would have been.
	saves int64
}

// measureInShadow works out the cut that a request would get, on top of those that it would have had.
// sent is the request's history as it is really sent.
func (c *Conversation) measureInShadow(ctx context.Context, sent *history, request Request) (*shadowReceipt, error) {
	run, err := c.shadow.DryRun(sent.t, sent.policy)
	if err != nil {
		return nil, err
	}
	defer run.Close()
	estimate, err := run.Next(ctx, len(sent.items), sent.t.Messages, request)
	if err != nil {
		return nil, err
	}
	if elided := len(estimate.Markers); elided > 0 {
		c.editor.wouldElide.Add(int64(elided))
		c.change(func(_ *state, counts *Counts) { counts.ShadowCuts++ })
		c.Logf("Shadow: a cut would have elided %d stale tool outputs; nothing was changed. Reason: %s.", elided, estimate.Reason)
	}
	actual := SizeChange{}.with(sent.items, estimate.rate, sent.edits.Earlier, sent.edits.Restored)
	removed := limits.Sub(estimate.After.Removed, actual.Removed)
	added := limits.Sub(estimate.After.Added, actual.Added)
	return &shadowReceipt{Receipt: estimate.Receipt, saves: limits.Sub(removed, added)}, nil
}

// answer is the real answer as it would have been to the smaller request.
func (r *shadowReceipt) answer(actual transcript.Answer) transcript.Answer {
	actual.Input = limits.Sub(actual.Input, r.saves)
	actual.Cached = limits.Sub(actual.Cached, r.saves)
	return actual
}
