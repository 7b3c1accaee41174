package live

import (
	"context"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// requestEdit works out the edits of one request. Every request goes through prepare and then, once its output has been
// checked if it has any, through store.
type requestEdit struct {
	Request
	conversation *Conversation
	history      *history
	state        state
	// mayStore is unset for an edit that must be safe without being stored. mayCut allows a new cut.
	mayStore, mayCut bool

	// decision is the planner's answer, and choice what the judge left of it.
	decision plan.Decision
	choice   plan.Choice
	// cut has the new markers, if any, and none of the history's earlier edits.
	cut *engine.Cut
	// record is what must be stored before the request leaves.
	record  archive.Cut
	receipt Receipt
}

// prepare grows the history to hold the request's items, which make this many messages, and decides on its edits.
func (e *requestEdit) prepare(ctx context.Context, items, messages int) error {
	h := e.history
	e.receipt = e.Request.receipt()
	e.record = archive.Cut{Conversation: e.conversation.name, At: e.At, Opening: h.origin.firstPrompt}
	var err error
	e.record.Restored, err = h.grow(items, messages, e.mayStore)
	if err != nil {
		return err
	}
	if err := e.decide(ctx); err != nil {
		return err
	}
	if err := e.admit(); err != nil {
		return err
	}
	markers := e.cut.Elided()
	e.receipt.planner = e.decision.Receipt(h.items, markers)
	e.withholdThinking(markers)
	return h.err
}

// admit takes the choice, or else a cache edit, through the gate.
func (e *requestEdit) admit() (err error) {
	h := e.history
	edits := h.t.Edits(e.choice, h.policy)
	cache := e.cacheEdit()
	if cache != nil {
		edits = []transcript.Edit{{Op: transcript.OpCacheEdit}}
		e.receipt.cacheEdit = true
	}
	e.cut, err = h.cutter.Admit(edits, cache)
	return err
}

// store stores whatever this request is the first to get, and adds its new markers to the history.
func (e *requestEdit) store(originals []transcript.Original) error {
	editor, h := e.conversation.editor, e.history
	record := e.record
	replaces := len(originals)+len(record.Restored) > 0
	isNew := replaces || len(record.Withheld) > 0 || record.Seal != archive.Hash{}
	// Nothing comes to depend on a request whose answer does not join the history, but a marker always needs its original.
	if !isNew || e.Purpose != transcript.Turn && len(originals) == 0 {
		return nil
	}
	record.Reason = e.reason()
	doc := h.t.Doc
	stored, err := write(editor.store, func(ctx context.Context, store Store) (archive.Cut, error) {
		return store.AddCut(ctx, record, doc, originals)
	})
	if err != nil && replaces {
		return err
	}
	if err != nil { // after a restart the seal is missed, and the same thinking is withheld again
		editor.notice("What thinking was withheld could not be stored, and is kept in memory: %v", err)
		stored = record
	}
	h.addCut(e.cut.Elided(), h.index.add(stored))
	h.reliedOn[stored.ID] = true
	e.report(stored)
	return nil
}

func (e *requestEdit) reason() string {
	switch {
	case len(e.choice.Picks) > 0:
		return e.choice.Reason
	case e.Rejected == transcript.StaleThinking:
		return "the provider refused thinking as bound to another prompt"
	case len(e.record.Restored) > 0:
		return `a "file unchanged" result pointed at an output that was cut`
	}
	return "a fork or a rewind got earlier cuts"
}

// report counts and logs what was stored.
func (e *requestEdit) report(stored archive.Cut) {
	c := e.conversation
	if results := len(stored.Results); results > 0 {
		c.editor.cuts.Add(1)
		c.recordCut(LastCut{At: stored.At, Results: results, Reason: stored.Reason})
		c.Logf("%s Reason: %s.", marker.Notice(results), stored.Reason)
	}
	if len(stored.Withheld) > 0 {
		c.Logf("Thinking blocks withheld, because the prompt before them has changed: %d.", len(stored.Withheld))
	}
	if len(stored.Restored) > 0 {
		c.Logf(`"File unchanged" results given the text that had been cut: %d.`, len(stored.Restored))
	}
}
