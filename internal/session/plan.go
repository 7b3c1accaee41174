package session

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gobstopper/gobstopper/internal/admit"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/engine/judge"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// PlanRequest says how to plan a cut of a session.
type PlanRequest struct {
	Policy plan.Policy
	// Judge, unless it is nil, may keep some of the results that the strategy picks.
	Judge judge.Judge
	// Given, unless it is nil, takes the place of what the strategy would propose.
	Given *engine.Proposal
	// Summary, unless it is nil, is an edit to add to the others.
	Summary *transcript.Edit
}

// Plan is a proposal that the gate has admitted.
type Plan struct {
	engine.Proposal
	Compaction *engine.Compaction
	// LiveTokens is [Session.LiveTokens]. For a proxied session it is less than Compaction.Before.
	LiveTokens int64
}

// Saving is by how many tokens the copy is smaller than the prompt that the session sends now.
func (p *Plan) Saving() int64 { return limits.Sub(p.LiveTokens, p.Compaction.After) }

// Plan proposes edits and takes them through the gate. Whatever reports on a cut of a saved session, or makes one,
// plans it here, so that all agree. It writes nothing. If the edits break a rule, the error wraps an [*admit.Refusal].
func (s *Session) Plan(ctx context.Context, request PlanRequest) (*Plan, error) {
	proposal, err := s.propose(ctx, request)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Path, err)
	}
	compaction, err := s.admit(proposal.Edits, request.Policy)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Path, err)
	}
	return &Plan{Proposal: proposal, Compaction: compaction, LiveTokens: s.LiveTokens()}, nil
}

// Preview is Plan for a report, which still has a session's size to show if its plan is refused.
// It then returns the refusal beside a plan with no edits.
func (s *Session) Preview(ctx context.Context, policy plan.Policy) (*Plan, *admit.Refusal, error) {
	planned, err := s.Plan(ctx, PlanRequest{Policy: policy})
	refusal, refused := errors.AsType[*admit.Refusal](err)
	if refused {
		planned, err = s.Plan(ctx, PlanRequest{Policy: policy, Given: &engine.Proposal{Reason: refusal.Error()}})
	}
	return planned, refusal, err
}

func (s *Session) propose(ctx context.Context, request PlanRequest) (engine.Proposal, error) {
	if !request.Policy.Enabled { // the strategy then proposes nothing, and says why
		return s.Propose(ctx, request.Policy)
	}
	if request.Given != nil {
		return withSummary(*request.Given, request.Summary), nil
	}
	proposal, err := s.ProposeJudged(ctx, request.Policy, request.Judge)
	return withSummary(proposal, request.Summary), err
}

func withSummary(proposal engine.Proposal, summary *transcript.Edit) engine.Proposal {
	if summary == nil {
		return proposal
	}
	if len(proposal.Edits) == 0 {
		proposal.Reason = "only the summary is added: " + proposal.Reason
	}
	proposal.Edits = append(slices.Clip(proposal.Edits), *summary)
	return proposal
}

// admit takes edits through the gate. For a control, the gate needs to know the session's client too.
func (s *Session) admit(edits []transcript.Edit, policy plan.Policy) (*engine.Compaction, error) {
	compaction, err := s.AdmitCopy(edits, policy)
	if err != nil {
		return nil, err
	}
	if compaction.Control() == "" {
		return compaction, nil
	}
	_, anthropic := s.client.(claudeClient)
	command, _ := s.Compact()
	client := admit.Client{Name: s.Client(), Anthropic: anthropic, Resumes: command != nil && !s.Meta.Subagent}
	return compaction, compaction.CheckControl(client)
}
