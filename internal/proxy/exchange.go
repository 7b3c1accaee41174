package proxy

import (
	"fmt"
	"net/http"
	"time"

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
	// client controls the connection that the request came on.
	client *http.ResponseController
	// held is the body's share of the proxy's memory, for as long as another try may need the body.
	held *share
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
	body, err := x.readBody(r)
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

// readBody waits for room, and reads the body or, if that has no stated length, one byte more than the limit.
func (x *exchange) readBody(r *http.Request) ([]byte, error) {
	budgets := x.proxy.budgets
	switch {
	case r.ContentLength > largestUsual:
		return x.readWithin(budgets.large, r, r.ContentLength)
	case r.ContentLength >= 0:
		return x.readWithin(budgets.usual, r, r.ContentLength)
	}
	head, err := x.readWithin(budgets.usual, r, largestUsual)
	if err != nil || len(head) < largestUsual {
		return head, err
	}
	x.held.giveBack()
	r.Body = unread(head, r.Body)
	return x.readWithin(budgets.large, r, limits.MaxLineBytes+1)
}

// sendingTime is how long a client has to send its body. One that was suspended meanwhile must not keep others waiting.
const sendingTime = time.Minute

// readWithin takes a share of a budget, and then reads at most so many bytes of the body.
func (x *exchange) readWithin(b budget, r *http.Request, most int64) ([]byte, error) {
	held, err := b.take(r.Context(), most)
	if err != nil {
		return nil, err
	}
	x.held = held
	_ = x.client.SetReadDeadline(time.Now().Add(sendingTime)) // every server of net/http can
	body, err := readUpTo(r.Body, r.ContentLength, most)
	if err != nil {
		return nil, err
	}
	held.shrink(int64(len(body)))
	return body, x.client.SetReadDeadline(time.Time{})
}

func (x *exchange) forwardTooLarge(r *http.Request) (*http.Response, error) {
	x.noticeUnchanged(wire.ErrTooLarge)
	x.request = r
	defer x.held.giveBack()
	return x.chargeUnread(x.proxy.transport.RoundTrip(r))
}

func (x *exchange) noticeUnchanged(why error) {
	x.proxy.notice(fmt.Sprintf("A request (%s) was forwarded unchanged: %v", x.route.Dialect.Name(), why))
}

// relayEdited sends the request with its edits, and has the answer recorded once it has passed through.
func (x *exchange) relayEdited(body []byte) (*http.Response, error) {
	edited, err := x.rewrite(body, transcript.NotRejected)
	if err != nil {
		defer x.held.giveBack()
		if x.request.Context().Err() == nil {
			x.noticeUnchanged(err)
		}
		return x.chargeUnread(send(x.proxy.transport, x.request, body))
	}
	response, err := x.sendWithRetries(body, edited)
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

// rewrite returns what to send for the request's body, in its content encoding. Unless it fails, the conversation is then open.
func (x *exchange) rewrite(body []byte, rejected transcript.Rejection) (live.Edited, error) {
	encoding := encodingOf(x.request.Header)
	plain, held, err := x.proxy.budgets.decoded.decode(x.request.Context(), encoding, body)
	if err != nil {
		return live.Edited{}, err
	}
	defer held.giveBack()
	t, err := x.load(plain)
	if err != nil {
		return live.Edited{}, err
	}
	if x.conversation == nil {
		x.open(t)
	}
	edited := x.edit(t, rejected)
	if edited.Body != nil {
		edited.Body = encode(encoding, edited.Body)
	}
	return edited, nil
}

// load indexes the request's body.
func (x *exchange) load(plain []byte) (_ *engine.Transcript, err error) {
	defer live.CatchFault(&err)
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
	if edited.CacheEdit {
		r = r.Clone(r.Context())
		x.route.Dialect.AddCacheEditHeader(r.Header)
	}
	return send(x.proxy.transport, r, edited.Body)
}
