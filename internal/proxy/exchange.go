package proxy

import (
	"fmt"
	"net/http"

	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/format"
	"github.com/gobstopper/gobstopper/internal/format/wire"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/live"
	"github.com/gobstopper/gobstopper/internal/plan/prices"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// exchange is one request to a model and its answer. It holds neither the request's body nor its index,
// so that a long answer keeps neither in memory.
type exchange struct {
	proxy    *Proxy
	route    format.Route
	caller   live.Caller
	settings config.Settings

	// request is as the client sent it.
	request      *http.Request
	conversation *live.Conversation
	// receipt is that of the try that was sent last.
	receipt live.Receipt
	// longCache is set if the request asks for the longer-lived cache.
	longCache bool
}

// RoundTrip implements [http.RoundTripper].
func (x *exchange) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Body == nil {
		return x.proxy.transport.RoundTrip(r)
	}
	if x.route.Purpose != transcript.TokenCount {
		x.proxy.requests.Add(1)
	}
	if !limits.LineFits(r.ContentLength) {
		return x.forwardTooLarge(r)
	}
	body, err := readUpTo(r.Body, r.ContentLength, limits.MaxLineBytes+1)
	if err != nil {
		return nil, err
	}
	r = r.Clone(r.Context())
	if !limits.LineFits(int64(len(body))) {
		r.Body = unread(body, r.Body)
		return x.forwardTooLarge(r)
	}
	r.Header.Del("Expect") // it has been answered, by reading the body
	x.request = r
	return x.relayEdited(body)
}

func (x *exchange) forwardTooLarge(r *http.Request) (*http.Response, error) {
	x.noticeUnchanged(wire.ErrTooLarge)
	x.request = r
	return x.chargeUnread(x.proxy.transport.RoundTrip(r))
}

func (x *exchange) noticeUnchanged(why error) {
	x.proxy.notice(fmt.Sprintf("A request (%s) was forwarded unchanged: %v", x.route.Dialect.Name(), why))
}

// relayEdited sends the request with its edits, and has the answer recorded once it has passed through.
func (x *exchange) relayEdited(body []byte) (*http.Response, error) {
	t, err := x.load(body)
	if err != nil {
		x.noticeUnchanged(err)
		return x.chargeUnread(send(x.proxy.transport, x.request, body))
	}
	x.open(t)
	response, err := x.sendWithRetries(body, x.edit(t, transcript.NotRejected))
	if err != nil || response.StatusCode != http.StatusOK || x.route.Purpose == transcript.TokenCount {
		x.conversation.Close()
		return response, err
	}
	began := func() { x.conversation.Accept(x.receipt) }
	response.Body = meter(response.Body, x.route.Dialect, encodingOf(response.Header), began, func(answer *answerReader) {
		if bill, billed := x.billOf(answer); billed {
			x.conversation.Charge(x.receipt, x.billing(), answer.Usage, bill)
		}
		x.conversation.Record(x.receipt, answer.Answer)
		x.conversation.Close()
	})
	return response, nil
}

// load indexes the request's body.
func (x *exchange) load(body []byte) (_ *engine.Transcript, err error) {
	defer live.CatchFault(&err)
	plain, err := decode(encodingOf(x.request.Header), body)
	if err != nil {
		return nil, err
	}
	t, err := engine.Load(x.route.Dialect, transcript.FromBytes(plain), transcript.Options{})
	if err != nil {
		return nil, err
	}
	t.Meta.Dir = x.proxy.options.Dir
	return t, nil
}

// open finds the request's conversation, and what the request is for.
func (x *exchange) open(t *engine.Transcript) {
	if x.route.Purpose == transcript.Turn && x.caller.IsSideRequest(t) {
		x.route.Purpose = transcript.SideRequest
	}
	x.conversation = x.proxy.editor.Open(x.caller, t)
}

// edit asks the live editor what to send.
func (x *exchange) edit(t *engine.Transcript, rejected transcript.Rejection) live.Edited {
	plain, _ := t.Doc.Bytes(t.Doc.Whole()) // it is in memory
	now := x.proxy.options.Now()
	pricing := x.settings.Models.For(prices.Use{
		Model: t.Meta.Model, At: now, Client: x.caller.Client, ChatGPT: x.route.Upstream.Provider == wire.ChatGPT,
		LongWindow: format.AsksForLongWindow(x.request.Header), ClientWindow: x.proxy.options.Window,
	})
	x.longCache = wire.AsksForLongCache(plain, t.Items)
	return x.conversation.Edit(x.request.Context(), t, x.settings.Policy, live.Request{
		At: now, Purpose: x.route.Purpose, Rejected: rejected,
		Model: t.Meta.Model, Pricing: pricing, BindsThinking: t.Meta.Thinking == transcript.ThinkingBound,
		LongCache: x.longCache, CacheEdits: x.route.Dialect.TakesCacheEdits(), Judge: x.settings.Judge.New(""),
	})
}

// send sends the request as it was edited, or else the body that it came with.
func (x *exchange) send(body []byte, edited live.Edited) (*http.Response, error) {
	x.receipt = edited.Receipt
	r := x.request
	if edited.Body == nil {
		return send(x.proxy.transport, r, body)
	}
	encoded, err := encode(encodingOf(r.Header), edited.Body)
	if err != nil {
		return nil, err
	}
	if edited.CacheEdit {
		r = r.Clone(r.Context())
		x.route.Dialect.AddCacheEditHeader(r.Header)
	}
	return send(x.proxy.transport, r, encoded)
}
