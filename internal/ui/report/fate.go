package report

import (
	"context"
	"slices"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Fate is what apply would do with a result.
type Fate struct {
	Elided bool `json:"elided"`
	// Why completes the sentence "It is elided (or kept) because ...".
	Why string `json:"why"`
}

// plan fills in the plan, from the planner and the gate, and returns the fate of each result by its position.
func (r *Report) plan(ctx context.Context, t *engine.Transcript, policy plan.Policy) ([]Fate, error) {
	proposal, err := t.Propose(ctx, policy)
	if err != nil {
		return nil, err
	}
	compaction, err := t.AdmitCopy(proposal.Edits, policy)
	if err != nil {
		return nil, err
	}
	elided := compaction.Elided()
	r.Plan = Plan{policy.Strategy, proposal.Reason, compaction.Before, compaction.After, len(elided)}
	spared := "the floor is reached without it"
	if len(elided) == 0 {
		spared = "apply would elide nothing"
	}
	if compaction.Control() != "" {
		r.Plan.Reason = "the strategy " + string(policy.Strategy) + " leaves the cut to the provider or the client"
	}
	fates, err := reasonsToKeep(ctx, t, policy, spared)
	if err != nil {
		return nil, err
	}
	for _, marker := range elided {
		fates[marker.Item] = Fate{true, "it is stale"}
	}
	return fates, nil
}

// reasonsToKeep gives each result the first reason that would keep it, or spared if the planner could take it.
func reasonsToKeep(ctx context.Context, t *engine.Transcript, policy plan.Policy, spared string) ([]Fate, error) {
	utmost := policy
	utmost.Enabled, utmost.Trigger, utmost.Floor, utmost.MinSavings = true, 0, 0, 0
	if utmost.Strategy == plan.Native {
		utmost.Strategy = plan.Auto
	}
	proposal, err := t.Propose(ctx, utmost)
	if err != nil {
		return nil, err
	}
	candidates := map[string]bool{}
	for _, edit := range proposal.Edits {
		for _, id := range edit.Calls {
			candidates[id] = true
		}
	}
	fates, stale := make([]Fate, len(t.Items)), t.Stale(policy.KeepRecent)
	for i := range t.Items {
		item := &t.Items[i]
		switch _, isStale := slices.BinarySearch(stale, i); {
		case item.Keep != transcript.Eligible:
			fates[i].Why = item.Keep.String()
		case !isStale:
			fates[i].Why = "it is recent"
		case candidates[item.ID]:
			fates[i].Why = spared
		case item.ImageTokens > 0 && policy.Strategy == plan.Elide:
			fates[i].Why = "the strategy takes no images"
		default:
			fates[i].Why = "a marker would save too little"
		}
	}
	return fates, nil
}
