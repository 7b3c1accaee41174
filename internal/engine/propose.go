package engine

import (
	"context"

	"github.com/gobstopper/gobstopper/internal/engine/judge"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Proposal is a strategy's plan, which has yet to pass the gate.
type Proposal struct {
	// Edits is empty when there is no plan.
	Edits []transcript.Edit
	// Reason says why there is a plan, or why there is none. Advice then says what to try.
	Reason  string
	Advice  plan.Advice
	Notices []string
}

// Propose runs the policy's strategy over a saved session.
func (t *Transcript) Propose(ctx context.Context, policy plan.Policy) (Proposal, error) {
	return t.ProposeJudged(ctx, policy, nil)
}

// ProposeJudged is Propose with the review of a judge, which may be nil.
func (t *Transcript) ProposeJudged(ctx context.Context, policy plan.Policy, j judge.Judge) (Proposal, error) {
	if err := ctx.Err(); err != nil {
		return Proposal{}, err
	}
	if policy.Strategy == plan.Native && policy.Enabled {
		return Proposal{Edits: []transcript.Edit{{Op: transcript.OpProviderCompact}}, Reason: "the client is to compact the session itself"}, nil
	}
	choice, err := t.Choose(policy)
	if err != nil {
		return Proposal{}, err
	}
	choice, notices, err := t.Review(ctx, j, choice, policy)
	return Proposal{Edits: t.Edits(choice, policy), Reason: choice.Reason, Advice: choice.Advice, Notices: notices}, err
}

// Choose is the strategy's choice for a whole history, before any judge's review.
func (t *Transcript) Choose(policy plan.Policy) (plan.Choice, error) {
	cutter, err := t.wholeCutter(policy)
	if err != nil {
		return plan.Choice{}, err
	}
	history, err := cutter.history()
	if err != nil {
		return plan.Choice{}, err
	}
	if policy.Strategy == plan.Elide {
		return plan.Rule(history, policy), nil
	}
	count := t.measure()
	content := cutter.Content()
	choice := plan.Fit(plan.Saved(history, count, policy), history, count.Rate, policy, content)
	return choice, content.Err
}

// Edits is a choice as a plan for the gate. It is empty if the choice is.
func (t *Transcript) Edits(choice plan.Choice, policy plan.Policy) []transcript.Edit {
	if len(choice.Picks) == 0 {
		return nil
	}
	op := transcript.OpElide
	if policy.Strategy == plan.Server {
		op = transcript.OpCacheEdit
	}
	return []transcript.Edit{{Op: op, Calls: choice.Calls(t.Items)}}
}
