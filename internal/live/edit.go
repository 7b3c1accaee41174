package live

import (
	"context"
	"errors"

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
	// passed is set if this same request has had an answer, from which another history may go on.
	passed bool
	// afterRefusal is set if the history goes on from the request in the state's Refusal.
	afterRefusal bool
	// stopped is set if an edit of this history was taken back. untried are the cuts that its model has yet to accept.
	stopped bool
	untried []*knownCut
	// isErased is set if the session has been found to be erased from the archive.
	isErased bool

	// decision is the planner's answer, and choice what the judge left of it.
	decision plan.Decision
	choice   plan.Choice
	// cut has the new markers, if any, and none of the history's earlier edits.
	cut *engine.Cut
	// record is what must be stored before the request leaves.
	record  archive.Cut
	receipt Receipt
}

// prepare decides on the edits of the request that the history now holds, whose items make this many messages.
// storeCtx is for the calls to the store.
func (e *requestEdit) prepare(ctx, storeCtx context.Context, messages int) error {
	h := e.history
	e.receipt = e.Request.receipt()
	e.receipt.position = h.path.request
	e.receipt.afterRefusal = e.afterRefusal
	e.record = e.newRecord()
	h.plan(messages)
	if !h.continued {
		e.chooseCuts()
	}
	var err error
	e.record.Restored, err = h.recall(storeCtx, messages, e.mayStore && e.mayEditUnasked())
	if err != nil {
		return err
	}
	if err := e.decide(ctx, storeCtx); err != nil {
		return err
	}
	if err := e.admit(); err != nil {
		return err
	}
	markers := e.cut.Elided()
	e.receipt.planner = e.decision.Receipt(h.items, markers)
	e.withholdThinking(markers)
	e.receipt.lostThinking = len(e.record.Withheld) > 0
	return h.err
}

// newRecord starts a record of what is done at this request.
func (e *requestEdit) newRecord() archive.Cut {
	h := e.history
	return archive.Cut{Conversation: e.conversation.name, At: e.At, Position: h.path.request, Model: e.Model, Opening: h.firstPrompt}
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
func (e *requestEdit) store(ctx context.Context, originals []transcript.Original) error {
	editor, h := e.conversation.editor, e.history
	record := e.record
	replaces := len(originals)+len(record.Restored) > 0
	isNew := replaces || len(record.Withheld) > 0 || record.Seal != archive.Hash{}
	// Nothing comes to depend on a request whose answer does not join the history, but a marker always needs its original.
	if !isNew || e.Purpose != transcript.Turn && len(originals) == 0 {
		return nil
	}
	record.Reason = e.reason()
	stored, err := editor.store.AddCut(ctx, record, h.t.Doc, originals)
	switch {
	case err == nil:
	case errors.Is(err, archive.ErrErased) && (e.isErased || len(originals) == 0):
		stored = unstored(record, originals)
	case replaces:
		return err
	default: // a later request stores it
		editor.notice("What thinking was withheld could not be stored, and is kept in memory: %v", err)
		stored = unstored(record, nil)
	}
	h.addCut(e.cut.Elided(), h.index.add(stored))
	e.conversation.awaitAnswer(stored)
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
	return "the history got earlier edits that its thinking was made without"
}

// report counts and logs what was stored.
func (e *requestEdit) report(stored archive.Cut) {
	c := e.conversation
	if results := len(stored.Results); results > 0 {
		c.editor.cuts.Add(1)
		c.recordCut(LastCut{At: stored.At, Results: results, Reason: stored.Reason}, e.afterRefusal)
		c.Logf("%s Reason: %s.", marker.Notice(results), stored.Reason)
	}
	if len(stored.Withheld) > 0 {
		c.Logf("Thinking blocks withheld, because the prompt before them has changed: %d.", len(stored.Withheld))
	}
	if len(stored.Restored) > 0 {
		c.Logf(`"File unchanged" results given the text that had been cut: %d.`, len(stored.Restored))
	}
}
