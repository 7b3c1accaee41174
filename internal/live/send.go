package live

import (
	"bytes"
	"context"
	"fmt"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Edited is a request as it is to be sent.
type Edited struct {
	// Body is nil if the request is to go as it came.
	Body []byte
	// CacheEdit is set if the body asks the provider to clear old results.
	CacheEdit bool
	// Mended is set if the request got an edit that answers the provider's rejection.
	Mended  bool
	Receipt Receipt
}

// Edit works out what to send for the request t. It never fails: where it can't make a new cut it gives the request
// with its earlier ones, and where it can't do that it gives the request as it came. A notice then says why.
func (c *Conversation) Edit(ctx context.Context, t *engine.Transcript, policy plan.Policy, request Request) Edited {
	editor := c.editor
	unchanged := Edited{Receipt: request.receipt()}
	if t.Meta.Partial {
		editor.notice("A request was forwarded unchanged: the provider holds its history, so there is nothing to cut.")
		return unchanged
	}
	c.editing.Lock()
	defer c.editing.Unlock()
	state, err := c.readStore()
	if err != nil {
		editor.notice("The archive's cuts could not all be read; those already known still apply: %v", err)
	}
	mayCut := editor.mayCut(policy, request)
	edited, err := send(ctx, &requestEdit{Request: request, conversation: c, state: state, mayStore: true, mayCut: mayCut}, t, policy)
	if err != nil && ctx.Err() == nil {
		editor.notice("No new cut was made; earlier cuts still apply: %v", err)
		edited, err = send(ctx, &requestEdit{Request: request, conversation: c, state: state}, t, policy)
	}
	if err == nil {
		return edited
	}
	if ctx.Err() == nil {
		editor.notice("A request (%s) was forwarded unchanged: %v", t.Format.Name(), err)
	}
	return unchanged
}

// readStore takes in the cuts that any proxy has stored since the last request, and returns the conversation's state.
func (c *Conversation) readStore() (_ state, err error) {
	defer CatchFault(&err)
	err = c.editor.index.refresh()
	return c.current(), err
}

// send makes one attempt at an edit, with a history of its own, and writes the body.
func send(ctx context.Context, e *requestEdit, t *engine.Transcript, policy plan.Policy) (_ Edited, err error) {
	defer CatchFault(&err)
	c := e.conversation
	e.history, err = c.newHistory(t, policy)
	if err != nil {
		return Edited{}, err
	}
	defer e.history.release()
	measure := e.mayCut && c.shadow != nil
	if measure {
		e.mayCut = false
	}
	if err := e.prepare(ctx, len(t.Items), t.Messages); err != nil {
		return Edited{}, err
	}
	if measure {
		e.receipt.shadow, err = c.measureInShadow(ctx, e.history, e.Request)
		if err != nil {
			return Edited{}, err
		}
	}
	body, err := e.write(ctx)
	if err != nil {
		return Edited{}, err
	}
	mended := len(e.choice.Picks) > 0 || e.Rejected == transcript.StaleThinking && len(e.record.Withheld) > 0
	return Edited{Body: body, CacheEdit: e.receipt.cacheEdit, Mended: mended, Receipt: e.receipt}, nil
}

// CatchFault turns a panic into the error that its caller returns, so that a fault of ours fails no turn. Defer it.
func CatchFault(err *error) {
	if fault := recover(); fault != nil {
		*err = fmt.Errorf("a fault in gobstopper: %v", fault)
	}
}

// write takes a prepared request through the rest of the engine's pipeline. It returns nil if there is no edit to make.
func (e *requestEdit) write(ctx context.Context) ([]byte, error) {
	h := e.history
	if len(e.choice.Picks) == 0 && !h.isEdited() && !e.receipt.cacheEdit {
		return nil, nil
	}
	cut, err := e.cut.With(h.edits)
	if err != nil {
		return nil, err
	}
	body := &requestBody{edit: e}
	body.Grow(h.editedSize())
	if err := cut.Commit(ctx, nil, body); err != nil {
		return nil, err
	}
	return body.Bytes(), nil
}

// requestBody is the [engine.Destination] of a request.
type requestBody struct {
	bytes.Buffer
	edit *requestEdit
}

// Written implements [engine.Destination].
func (b *requestBody) Written() (transcript.Doc, error) { return transcript.FromBytes(b.Bytes()), nil }

// Archive implements [engine.Destination].
func (b *requestBody) Archive(_ context.Context, originals []transcript.Original) error {
	return b.edit.store(originals)
}

// Publish implements [engine.Destination]. The caller sends the body, so this only notes that its edits are in use.
func (b *requestBody) Publish(context.Context) error {
	c, h := b.edit.conversation, b.edit.history
	c.relyOn(h.reliedOn)
	for _, entry := range h.marked {
		sentBefore := entry.sent.Swap(true)
		if !sentBefore {
			c.editor.elided.Add(1)
		}
	}
	return nil
}
