package live

import (
	"context"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// decide asks the planner about a new cut, and then the judge. If none may be made it asks the planner all the same,
// since that counts every request.
func (e *requestEdit) decide(ctx, storeCtx context.Context) error {
	h := e.history
	policy := h.policy
	// A cut at a request that has had an answer would reach that answer's history too, and void its thinking. So it waits for the next.
	policy.Enabled = e.mayCut && (e.Rejected.OfSize() || e.mayEditUnasked() && !e.passed)
	info := plan.RequestInfo{Now: e.At, Model: e.Model, Pricing: e.Pricing, LongCache: e.LongCache, BindsThinking: e.BindsThinking, Rejected: e.Rejected}
	unseen := e.state.Planner.Unseen(h.planned)
	refetches, err := h.refetches(unseen)
	if err != nil {
		return err
	}
	var fetches plan.Fetches
	if len(h.edits.Earlier) > 0 || e.state.Cuts > 0 { // a subagent may fetch what was cut from its parent
		fetches = h.fetches(unseen, refetches)
	}
	var parent *plan.State
	if unseen == 0 {
		parent = e.parentState(storeCtx)
	}
	content := h.cutter.Content()
	e.decision = plan.Live(h.planned, policy, &e.state.Planner, info, plan.Evidence{Refetches: refetches, Fetches: fetches, Parent: parent, Content: content})
	if content.Err != nil {
		return content.Err
	}
	if e.Rejected.OfSize() {
		policy.MinSavings = 0
	}
	allowed, err := e.obeyBars(storeCtx, e.decision.Choice)
	if err != nil {
		return err
	}
	if len(allowed.Picks) < len(e.decision.Picks) {
		allowed = allowed.AtLeast(policy.MinSavings)
	}
	var notices []string
	e.choice, notices, err = h.t.Review(ctx, e.Judge, allowed, policy)
	for _, notice := range notices {
		e.conversation.editor.notice("%s", notice)
	}
	return err
}

// mayCut reports whether the policy allows a request a new cut. If the strategy does nothing at all for it, it says so.
func (e *Editor) mayCut(policy plan.Policy, request Request) bool {
	if !policy.Enabled || !request.wantsCut() {
		return false
	}
	switch {
	case policy.Strategy == plan.Native:
		e.notice("The native strategy is for saved sessions, so no new cut is made; use auto, elide or server.")
	case policy.Strategy == plan.Server && !request.CacheEdits:
		e.notice("The server strategy works only with Anthropic, so no new cut is made in other requests; use auto or elide.")
	}
	return policy.Strategy != plan.Native && policy.Strategy != plan.Server
}

// cacheEdit returns the thresholds by which the provider is to clear old results, or nil. A conversation that
// has had them keeps them when cuts are turned off, since its history may have outgrown the window.
func (e *requestEdit) cacheEdit() *transcript.CacheEdit {
	policy := e.history.policy
	wanted := e.state.Cleared
	if policy.Enabled && e.conversation.shadow == nil {
		wanted = policy.Strategy == plan.Server && (wanted || e.mayEditUnasked())
	}
	if !wanted || e.stopped || !e.CacheEdits || !e.mayStore {
		return nil
	}
	edit := &transcript.CacheEdit{Trigger: policy.Trigger, KeepRecent: policy.KeepRecent}
	if e.Pricing.Window > 0 {
		edit.Trigger = min(edit.Trigger, e.Pricing.Near())
	}
	// As with a cut of our own, less than a fifth is not worth the cache that it loses.
	edit.AtLeast = max(policy.MinSavings, min(edit.Trigger/5, limits.Sub(edit.Trigger, policy.Floor)))
	return edit
}
