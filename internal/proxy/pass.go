package proxy

import (
	"bytes"
	"context"
	"slices"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// pass takes one request down the road, and is the road's end.
type pass struct {
	*editor
	t        *engine.Transcript
	state    state
	rejected rejection
	out      *outcome

	carried *carried
	// record is what must be stored before the request leaves.
	record  archive.Cut
	written bytes.Buffer
}

// run edits the request. Unless mayStore is set, it makes only edits that are safe without being stored.
func (p *pass) run(ctx context.Context, mayStore bool) error {
	p.carried = p.proxy.memory.recall(p.t, p.origin)
	p.record = archive.Cut{Conversation: p.conversation.name, At: p.out.sent.at, Opening: p.origin.opening}
	decision, err := p.decide(ctx, mayStore)
	if err != nil {
		return err
	}
	picks := make([]int, len(decision.choice.Picks))
	for i, pick := range decision.choice.Picks {
		picks[i] = pick.Item
	}
	unsealed := p.withhold(picks)
	if mayStore {
		p.record.Restored = p.carried.restoreNew(picks)
	}
	request := engine.Request{
		Edits: p.t.Edits(decision.choice, p.settings.Policy), Policy: p.settings.Policy,
		Earlier: p.carried.earlier, Restored: p.carried.restored, Withhold: p.carried.withheld,
	}
	if request.Cache = p.cacheEdit(); request.Cache != nil && mayStore {
		request.Edits = []transcript.Edit{{Op: transcript.OpCacheEdit}}
	}
	cut, err := p.t.Admit(request)
	if err != nil {
		return err
	}
	elided, sent := cut.Elided(), &p.out.sent
	sent.receipt, sent.cache = decision.Receipt(p.t.Items, elided), cut.Control() == transcript.OpCacheEdit
	if p.t.Meta.BoundThinking && (unsealed || len(p.record.Restored) > 0) {
		sent.stamp = p.carried.stamp(elided)
		p.record.Seal = sent.stamp.seal()
	}
	if len(request.Edits)+len(request.Earlier)+len(request.Restored)+len(request.Withhold) == 0 {
		return nil
	}
	p.record.Reason = p.reason(decision.choice)
	p.written.Reset()
	p.written.Grow(p.carried.size())
	return cut.Commit(ctx, nil, p)
}

// withhold leaves out the thinking that the request's edits invalidate, and reports whether those edits are yet to be sealed.
func (p *pass) withhold(picks []int) bool {
	if !p.t.Meta.BoundThinking && p.rejected != staleThinking {
		return false
	}
	var from int
	from, p.out.sent.stamp = p.carried.unsealed(p.state.Last)
	if len(picks) > 0 && (from < 0 || slices.Min(picks) < from) {
		from = slices.Min(picks)
	}
	if p.rejected == staleThinking && len(p.carried.cuts)+p.state.Cuts > 0 { // otherwise it is none of our doing
		from = 0
	}
	if from >= 0 {
		p.record.Withheld = p.carried.withholdFrom(from)
	}
	return from >= 0
}

func (p *pass) reason(choice plan.Choice) string {
	switch {
	case len(choice.Picks) > 0:
		return choice.Reason
	case p.rejected == staleThinking:
		return "the provider refused thinking as bound to another prompt"
	case len(p.record.Restored) > 0:
		return `a "file unchanged" result pointed at an output that was cut`
	}
	return "earlier cuts were carried into a fork or a rewind"
}

func (p *pass) Write(data []byte) (int, error) { return p.written.Write(data) }

// Written implements [engine.Destination].
func (p *pass) Written() (transcript.Doc, error) { return transcript.FromBytes(p.written.Bytes()), nil }

// Archive implements [engine.Destination]. It stores whatever this request is the first to get.
func (p *pass) Archive(_ context.Context, originals []transcript.Original) error {
	record, doc := p.record, p.t.Doc
	replaces := len(originals)+len(record.Restored) > 0
	// Nothing comes to depend on a request whose answer does not join the history.
	if len(originals) == 0 && (p.purpose != turn || !replaces && len(record.Withheld) == 0 && record.Seal == archive.Hash{}) {
		return nil
	}
	stored, err := write(p.proxy.store, func(ctx context.Context, a *archive.Archive) (archive.Cut, error) {
		return a.AddCut(ctx, record, doc, originals)
	})
	switch {
	case err != nil && replaces:
		return err
	case err != nil: // after a restart the seal is missed, and the same thinking is withheld again
		p.proxy.notice("What thinking was withheld could not be stored, and is kept in memory: " + err.Error())
		stored = record
	}
	p.proxy.memory.add(stored)
	p.carried = p.proxy.memory.recall(p.t, p.origin)
	p.carried.cuts[stored.ID] = true
	if len(originals) > 0 {
		p.proxy.count(func(t *Totals) { t.Cuts++ })
		p.conversation.noteCut(LastCut{At: stored.At, Results: len(originals), Reason: stored.Reason})
		p.logf("%s Reason: %s.", marker.Notice(len(originals)), stored.Reason)
	}
	if len(record.Withheld) > 0 {
		p.logf("Thinking blocks withheld, because the prompt before them has changed: %d.", len(record.Withheld))
	}
	if len(record.Restored) > 0 {
		p.logf(`"File unchanged" results given the text that had been cut: %d.`, len(record.Restored))
	}
	p.out.mended = len(originals) > 0
	return nil
}

// Publish implements [engine.Destination].
func (p *pass) Publish(context.Context) error {
	p.out.body = p.written.Bytes()
	p.out.mended = p.out.mended || p.rejected == staleThinking && len(p.record.Withheld) > 0
	p.conversation.relyOn(p.carried.cuts)
	first := 0
	for _, r := range p.carried.markers {
		if !r.sent.Swap(true) {
			first++
		}
	}
	p.proxy.count(func(t *Totals) { t.Elided += first })
	return nil
}
