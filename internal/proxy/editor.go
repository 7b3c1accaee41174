package proxy

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/format/wire"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// editor decides what one request is sent as. It does not hold the request's index, which is let go of while the provider works.
type editor struct {
	*exchange
	origin       origin
	conversation *conversation
	terms        plan.ModelPricing
	longCache    bool
}

// outcome is a request as it is to be sent.
type outcome struct {
	// body is nil if the request is unchanged.
	body []byte
	// mended is set if the request got an edit that answers the provider's rejection.
	mended bool
	sent   sent
}

// sent is what a conversation records of a request once the provider has accepted it. It does not hold on to the request.
type sent struct {
	at      time.Time
	purpose purpose
	model   string
	stamp   stamp
	receipt plan.Receipt
	// cache is set if the request has a cache edit, and longCache if it asks for the long cache.
	cache, longCache bool
	trial            *trial
}

// load indexes a request's body.
func (x *exchange) load(r *http.Request, body []byte) (t *engine.Transcript, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			t, err = nil, faultError(fault)
		}
	}()
	plain, err := decode(encodingOf(r.Header), body)
	if err != nil {
		return nil, err
	}
	t, err = engine.Load(x.format, transcript.FromBytes(plain), transcript.Options{})
	if err != nil {
		return nil, err
	}
	t.Meta.Dir = x.proxy.options.Dir
	return t, nil
}

// open finds a request's conversation, which the caller must release.
func (x *exchange) open(r *http.Request, t *engine.Transcript) *editor {
	if x.purpose == turn && (t.Meta.Partial || x.caller.asksAside(t)) {
		x.purpose = aside
	}
	plain, _ := t.Doc.Bytes(t.Doc.Whole()) // it is in memory
	e := &editor{exchange: x, terms: x.settings.Models.For(t.Meta.Model), longCache: wire.AsksForLongCache(plain, t.Items)}
	if strings.Contains(strings.Join(r.Header.Values("Anthropic-Beta"), ","), "context-1m") {
		e.terms.Window = max(e.terms.Window, 1_000_000)
	}
	e.origin = x.caller.originOf(t)
	e.conversation = x.proxy.ledger.acquire(archive.Conversation{Client: x.caller.client, Session: e.origin.session, Dir: t.Meta.Dir})
	return e
}

// edit works out what to send. It never fails: without a new cut it gives the request with its earlier
// ones, and without those the request as it came.
func (e *editor) edit(ctx context.Context, t *engine.Transcript, rejected rejection) (out outcome) {
	out.sent = sent{at: e.proxy.options.Now(), purpose: e.purpose, model: t.Meta.Model, longCache: e.longCache}
	if t.Meta.Partial {
		e.proxy.notice("A request was forwarded unchanged: the provider holds its history, so there is nothing to cut.")
		return out
	}
	defer func() {
		if fault := recover(); fault != nil {
			out.body = nil
			e.unchanged(faultError(fault))
		}
	}()
	e.conversation.editing.Lock()
	defer e.conversation.editing.Unlock()
	if err := e.proxy.memory.refresh(); err != nil {
		e.proxy.notice(fmt.Sprintf("The archive's cuts could not all be read; those already known still apply: %v", err))
	}
	p := &pass{editor: e, t: t, state: e.conversation.current(), rejected: rejected, out: &out}
	err := p.run(ctx, true)
	if err != nil && ctx.Err() == nil {
		e.proxy.notice(fmt.Sprintf("No new cut was made; earlier cuts still apply: %v", err))
		err = p.run(ctx, false)
	}
	if err != nil && ctx.Err() == nil {
		e.unchanged(err)
	}
	return out
}

func faultError(fault any) error { return fmt.Errorf("a fault in gobstopper: %v", fault) }

// logf logs something that was done to this conversation.
func (e *editor) logf(format string, args ...any) {
	name := e.conversation.name
	e.proxy.options.Log.Printf("%s %q: %s", name.Client, name.Session, fmt.Sprintf(format, args...))
}
