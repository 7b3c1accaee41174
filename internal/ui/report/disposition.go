package report

import (
	"context"
	"fmt"
	"slices"

	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Disposition is what apply would do with a result.
type Disposition struct {
	Elided bool `json:"elided"`
	// Why completes the sentence "It is elided (or kept) because ...".
	Why string `json:"why"`
	// CutLive is set if the proxy already sends it as a marker.
	CutLive bool `json:"cut_live,omitzero"`
}

// plan fills in the plan, and returns the disposition of each result by its position.
func (r *Report) plan(ctx context.Context, s *session.Session, policy plan.Policy) ([]Disposition, error) {
	planned, _, err := s.Preview(ctx, policy) // a refusal is the plan's reason
	if err != nil {
		return nil, err
	}
	compaction := planned.Compaction
	elided := compaction.Elided()
	reason := config.Advise(planned.Reason, planned.Advice)
	r.Plan = Plan{Strategy: policy.Strategy, Reason: reason, Before: compaction.Before, After: compaction.After, Elided: len(elided)}
	r.Plan.Live = planned.LiveTokens
	r.Plan.Floor = policy.Floor
	r.Plan.KeepRecent = policy.KeepRecent
	spared := "the floor is reached without it"
	if len(elided) == 0 {
		spared = "apply would elide nothing"
	}
	if compaction.Control() != "" {
		r.Plan.Reason = "the strategy " + string(policy.Strategy) + " leaves the cut to the provider or the client"
	}
	candidates, err := candidateCalls(ctx, s, policy)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Path, err)
	}
	lasting, err := s.Lasting(policy)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Path, err)
	}
	stale := s.Stale(policy.KeepRecent)
	dispositions := make([]Disposition, len(s.Items))
	for i := range s.Items {
		item := &s.Items[i]
		if item.Kind != transcript.Result {
			continue
		}
		keep := compaction.Keep(i)
		_, isStale := slices.BinarySearch(stale, i)
		switch {
		case keep != transcript.Eligible:
			dispositions[i].Why = keep.String()
		case !isStale:
			dispositions[i].Why = "it is recent"
		case lasting[i] != transcript.Passing:
			dispositions[i].Why = lasting[i].String()
		case candidates[item.Name()]:
			dispositions[i].Why = spared
		case item.ImageTokens > 0 && policy.Strategy == plan.Elide:
			dispositions[i].Why = "the strategy takes no images"
		default:
			dispositions[i].Why = "a marker would save too little"
		}
	}
	for _, marker := range elided {
		dispositions[marker.Item] = Disposition{Elided: true, Why: "it is stale"}
	}
	for _, cut := range s.Live.Cuts {
		for _, marker := range cut.Markers {
			dispositions[marker.Item].CutLive = s.Live.InForce
		}
	}
	return dispositions, nil
}

// candidateCalls returns the names of the results that the strategy would elide if no size held it back.
func candidateCalls(ctx context.Context, s *session.Session, policy plan.Policy) (map[string]bool, error) {
	policy.Enabled = true
	policy.Trigger = 0
	policy.Floor = 0
	policy.MinSavings = 0
	if policy.Strategy == plan.Native {
		policy.Strategy = plan.Auto
	}
	proposal, err := s.Propose(ctx, policy)
	if err != nil {
		return nil, err
	}
	candidates := map[string]bool{}
	for _, edit := range proposal.Edits {
		for _, id := range edit.Calls {
			candidates[id] = true
		}
	}
	return candidates, nil
}
