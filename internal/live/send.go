package live

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/protocol"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Edited is a request as it is to be sent.
type Edited struct {
	// Body is nil if the request is to go as it came.
	Body []byte
	// CacheEdit is set if the body asks the provider to clear old results.
	CacheEdit bool
	// Mended is set if the request got an edit that answers the provider's rejection.
	Mended bool
	// Untried is set if it has an edit that its model has yet to accept. If it is refused, edit it again as [transcript.Unexplained].
	Untried bool
	// Outgrown is set if it goes without cuts that its history was built on, so that being too long is no news.
	Outgrown bool
	Receipt  Receipt
}

// Edit works out what to send for the request t. It never fails: where it can't make a new cut it gives the request
// with its earlier ones, and where it can't do that it gives the request as it came. A notice then says why.
func (c *Conversation) Edit(ctx context.Context, t *engine.Transcript, policy plan.Policy, request Request) Edited {
	unchanged := Edited{Receipt: request.receipt()}
	if t.Meta.Partial {
		c.editor.notice("A request was forwarded unchanged: the provider holds its history, so there is nothing to cut.")
		return unchanged
	}
	edited, err := c.edit(ctx, t, policy, request)
	if err == nil {
		return edited
	}
	if ctx.Err() == nil {
		c.editor.notice("A request (%s) was forwarded unchanged: %v", t.Format.Name(), err)
	}
	return unchanged
}

// edit makes the attempt with new edits and, if that fails, the one without.
func (c *Conversation) edit(ctx context.Context, t *engine.Transcript, policy plan.Policy, request Request) (_ Edited, err error) {
	defer CatchFault(&err)
	editor := c.editor
	wait := patience
	if request.Rejected.OfSize() {
		wait = patienceWhenRefused
	}
	storeCtx := patient(ctx, wait)
	h, err := c.newHistory(t, policy)
	if err != nil {
		return Edited{}, err
	}
	defer h.release()
	h.extend(len(t.Items))
	if err := editor.readCuts(ctx, storeCtx, h); err != nil && ctx.Err() == nil {
		editor.notice("The archive's cuts could not all be read; those already known still apply: %v", err)
	}
	if err := ctx.Err(); err != nil {
		return Edited{}, err
	}

	editing := &editor.editing[h.path.request[0]]
	editing.Lock()
	defer editing.Unlock()
	attempt := requestEdit{Request: request, conversation: c, history: h, state: c.current(storeCtx), passed: editor.index.serve(h)}
	attempt.recallRefusal()
	withNew := attempt
	withNew.mayStore = true
	withNew.mayCut = editor.mayCut(policy, attempt.Request)
	edited, err := withNew.send(ctx, storeCtx)
	if err == nil || ctx.Err() != nil {
		return edited, err
	}
	editor.notice("No new cut was made; earlier cuts still apply: %v", err)
	attempt.history, err = c.newHistory(t, policy)
	if err != nil {
		return Edited{}, err
	}
	defer attempt.history.release()
	attempt.history.extend(len(t.Items))
	return attempt.send(ctx, storeCtx)
}

// recallRefusal treats the request as rejected if it goes on from one that was, too late for another try.
func (e *requestEdit) recallRefusal() {
	refusal := e.state.Refusal
	e.afterRefusal = refusal.Rejected != transcript.NotRejected && e.history.path.goesOnFrom(refusal.Position)
	// Only the same request shows, by passing, that our edit was the cause.
	telling := refusal.Rejected != transcript.Unexplained || refusal.Position == e.history.path.request
	if e.afterRefusal && telling && e.Rejected == transcript.NotRejected && e.Purpose == transcript.Turn {
		e.Rejected = refusal.Rejected
	}
}

// send makes one attempt at an edit, and writes the body. storeCtx is for the calls to the store.
func (e *requestEdit) send(ctx, storeCtx context.Context) (_ Edited, err error) {
	defer CatchFault(&err)
	c := e.conversation
	measure := e.mayCut && c.shadow != nil
	if measure {
		e.mayCut = false
	}
	if err := e.prepare(ctx, storeCtx, e.history.t.Messages); err != nil {
		return Edited{}, err
	}
	if measure {
		e.receipt.shadow, err = c.measureInShadow(ctx, e.history, e.Request)
		if err != nil {
			return Edited{}, err
		}
	}
	if e.Purpose == transcript.Turn {
		e.receipt.unanswered = e.history.unanswered()
	}
	e.receipt.untried = e.hasUntried()
	if e.withoutUntried() {
		e.receipt.takeBack = e.takeBack()
	}
	if e.mayStore {
		e.storeLostCuts(storeCtx)
	}
	body, err := e.write(storeCtx)
	if err != nil {
		return Edited{}, err
	}
	c.relyOn(e.history.reliedOn)
	e.receipt.cuts = slices.Collect(maps.Keys(e.history.reliedOn))
	mended := len(e.choice.Picks) > 0 || e.withoutUntried() || e.Rejected == transcript.StaleThinking && len(e.record.Withheld) > 0
	return Edited{Body: body, CacheEdit: e.receipt.cacheEdit, Mended: mended, Untried: e.receipt.untried, Outgrown: e.leavesOutProven(), Receipt: e.receipt}, nil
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
func (b *requestBody) Archive(ctx context.Context, originals []transcript.Original) error {
	for n, r := range b.edit.cut.Elided() {
		originals[n].Bare = b.edit.history.output(r.Item).Bare()
		originals[n].Subject = b.edit.history.t.Subject(r.Item)
	}
	return b.edit.store(ctx, originals)
}

// Publish implements [engine.Destination]. The caller sends the body, so this only counts its markers.
func (b *requestBody) Publish(ctx context.Context) error {
	protocol.Step("live.Publish")
	c, h := b.edit.conversation, b.edit.history
	for _, entry := range h.marked {
		sentBefore := entry.sent.Swap(true)
		if !sentBefore {
			c.editor.elided.Add(1)
		}
		if sentBefore || !entry.Erased {
			continue
		}
		if _, isBack := h.index.original(ctx, entry.Hash); !isBack {
			c.editor.notice(erasedMarkers)
		}
	}
	return nil
}
