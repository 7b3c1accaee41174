package proxy

import (
	"context"
	"slices"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// decision is the planner's answer, and what the judge left of its choice.
type decision struct {
	plan.Decision
	choice plan.Choice
}

// decide asks the planner about a new cut. If none may be made it asks all the same, since the planner counts every request.
func (p *pass) decide(ctx context.Context, mayStore bool) (decision, error) {
	live := engine.Live{
		Policy:      p.settings.Policy,
		RequestInfo: plan.RequestInfo{Now: p.out.sent.at, Model: p.t.Meta.Model, Pricing: p.terms, TooLong: p.rejected == tooLong || p.state.TooLong},
		Earlier:     p.carried.earlier, Restored: p.carried.restored,
	}
	wanted := p.purpose == turn && p.rejected != staleThinking || p.purpose == aside && p.rejected == tooLong
	live.Policy.Enabled = live.Policy.Enabled && mayStore && wanted && p.elides()
	if live.Policy.Enabled && p.proxy.options.Shadow {
		if err := p.rehearse(ctx, live); err != nil {
			return decision{}, err
		}
		live.Policy.Enabled = false
	}
	return p.step(ctx, &p.state.Planner, live)
}

func (p *pass) step(ctx context.Context, state *plan.State, live engine.Live) (decision, error) {
	planned, err := p.t.Step(state, live)
	if err != nil || len(planned.Picks) == 0 {
		return decision{Decision: planned}, err
	}
	if live.TooLong {
		live.Policy.MinSavings = 0
	}
	choice, notices, err := p.t.Review(ctx, p.settings.Judge.New(""), planned.Choice, live.Policy)
	for _, notice := range notices {
		p.proxy.notice(notice)
	}
	return decision{planned, choice}, err
}

// elides reports whether the strategy is one that makes cuts, and says so if it does nothing at all for this request.
func (p *pass) elides() bool {
	switch strategy := p.settings.Policy.Strategy; {
	case strategy == plan.Native:
		p.proxy.notice("The native strategy is for saved sessions, so no new cut is made; use auto, elide or server.")
	case strategy == plan.Server && p.provider != anthropicAPI:
		p.proxy.notice("The server strategy works only with Anthropic, so no new cut is made in other requests; use auto or elide.")
	case strategy != plan.Server:
		return true
	}
	return false
}

// cacheEdit returns the thresholds by which the provider is to clear old results, or nil. A conversation that
// has had them keeps them when cuts are turned off, since its history may have outgrown the window.
func (p *pass) cacheEdit() *transcript.CacheEdit {
	policy := p.settings.Policy
	wanted := p.state.Cleared
	if policy.Enabled && !p.proxy.options.Shadow {
		wanted = policy.Strategy == plan.Server
	}
	if !wanted || p.provider != anthropicAPI {
		return nil
	}
	edit := &transcript.CacheEdit{Trigger: policy.Trigger, KeepRecent: policy.KeepRecent}
	if p.terms.Window > 0 {
		edit.Trigger = min(edit.Trigger, p.terms.Near())
	}
	// As with a cut of our own, less than a fifth is not worth the cache that it loses.
	edit.AtLeast = max(policy.MinSavings, min(edit.Trigger/5, limits.Sub(edit.Trigger, policy.Floor)))
	for i := range p.t.Items {
		item := &p.t.Items[i]
		kept := item.Keep == transcript.KeepDecision || item.Keep == transcript.KeepToolReference || item.Keep == transcript.KeepProtected
		if kept && item.Tool != "" && !slices.Contains(edit.Exclude, item.Tool) {
			edit.Exclude = append(edit.Exclude, item.Tool)
		}
	}
	return edit
}
