package engine

import (
	"cmp"
	"context"

	"github.com/gobstopper/gobstopper/internal/engine/judge"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Proposal is a strategy's plan, which has yet to pass the gate.
type Proposal struct {
	// Edits is empty when there is no plan.
	Edits []transcript.Edit
	// Reason says why there is a plan, or why there is none and what to try.
	Reason  string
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
	if err := t.Protect(policy.Protect); err != nil {
		return Proposal{}, err
	}
	choice, err := t.choose(policy)
	if err != nil {
		return Proposal{}, err
	}
	choice, notices, err := t.Review(ctx, j, choice, policy)
	return Proposal{Edits: t.Edits(choice, policy), Reason: choice.Reason, Notices: notices}, err
}

func (t *Transcript) choose(policy plan.Policy) (plan.Choice, error) {
	if policy.Strategy == plan.Elide {
		return plan.Rule(&t.Segment, policy), nil
	}
	if err := t.keepPointedAt(); err != nil {
		return plan.Choice{}, err
	}
	count, r := plan.Measure(&t.Segment), &reader{outliner: &outliner{t: t}, items: len(t.Items)}
	choice := plan.Fit(plan.Saved(&t.Segment, count, policy), &t.Segment, count.Rate, policy, r)
	return choice, r.err
}

// reader is the [plan.Content] of a history's first items. The planner knows no errors, so it keeps the first for its caller.
type reader struct {
	outliner *outliner
	items    int
	err      error
}

func (r *reader) Ranks(items []transcript.Item) []plan.Rank {
	ranks, err := r.outliner.t.ranks(items)
	r.err = cmp.Or(r.err, err)
	return ranks
}

func (r *reader) MarkerSizes(results []int) []int64 {
	texts, err := r.outliner.markers(r.items, results)
	r.err = cmp.Or(r.err, err)
	sizes := make([]int64, len(results))
	for n, text := range texts {
		sizes[n] = int64(len(text))
	}
	return sizes
}
