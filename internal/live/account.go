package live

import (
	"cmp"
	"context"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/plan/prices"
	"github.com/gobstopper/gobstopper/internal/savings"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Billing is what the price of a request depends on, besides its body and its answer.
type Billing struct {
	SignIn transcript.SignIn
	// Region is set if the upstream serves a fixed region.
	Region bool
	Prices prices.Table
}

// request describes an answered request for its account.
func (b Billing) request(purpose transcript.Purpose, usage transcript.Usage, bill transcript.Bill) savings.Request {
	return savings.Request{
		SignIn: b.SignIn, Region: b.Region, Prices: b.Prices, Side: purpose == transcript.SideRequest,
		Usage: usage, Bill: bill,
	}
}

// Charge adds an answered request to the conversation's account, beside an estimate of the same request without cuts.
func (c *Conversation) Charge(r Receipt, billing Billing, usage transcript.Usage, bill transcript.Bill) {
	defer c.editor.catchAccountFault()
	request := billing.request(r.purpose, usage, bill)
	request.Model = r.model
	request.CacheEdit = r.cacheEdit
	request.Shadowed = r.shadow != nil
	outcome := plan.Outcome{Usage: usage, Side: request.Side, LostThinking: r.lostThinking}
	if baseline, known := r.planner.Baseline(outcome); known {
		request.Baseline = &baseline
	}
	c.editor.account(c.name, r.at, request)
}

// ChargeRefused adds a try that failed and was made again. An edit of ours may have caused that, so it counts as our cost.
func (c *Conversation) ChargeRefused(r Receipt, billing Billing, bill transcript.Bill) {
	request := billing.request(r.purpose, transcript.Usage{}, bill)
	request.Model = r.model
	request.Wasted = true
	c.editor.account(c.name, r.at, request)
}

// ChargeUnread adds to its session's account a request that could not be read, and so went as it came.
func (e *Editor) ChargeUnread(from Caller, at time.Time, billing Billing, bill transcript.Bill) {
	request := billing.request(transcript.Turn, transcript.Usage{}, bill)
	request.Side = from.SideRequest
	e.account(archive.Conversation{Client: from.Client, Session: cmp.Or(from.Session, "unnamed")}, at, request)
}

// catchAccountFault keeps a fault in the account from breaking off an answer. Defer it.
func (e *Editor) catchAccountFault() {
	if fault := recover(); fault != nil {
		e.notice("A request is missing from the savings, by a fault in gobstopper: %v", fault)
	}
}

func (e *Editor) account(name archive.Conversation, at time.Time, request savings.Request) {
	defer e.catchAccountFault()
	e.ledger.Add(name, at, request.Account())
	e.conversations.saveSoon()
}

// parentState is the planner's state in the other conversation that made the history's newest marker, as for a fork.
// It knows what that cut really took out. It is nil if there is none.
func (e *requestEdit) parentState(ctx context.Context) *plan.State {
	marked := e.history.marked
	if len(marked) == 0 {
		return nil
	}
	name := marked[len(marked)-1].cut.Conversation
	if name == e.conversation.name {
		return nil
	}
	editor := e.conversation.editor
	parent := editor.conversations.find(name)
	if parent == nil {
		parent = editor.newConversation(name)
	}
	state := parent.current(ctx)
	return &state.Planner
}
