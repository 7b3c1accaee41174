package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gobstopper/gobstopper/internal/engine/judge"
	"github.com/gobstopper/gobstopper/internal/plan"
)

// Review lets a judge keep some of a choice's results, and checks the minimum saving again. Nothing is asked
// if the judge is nil, there are no picks, or the provider is to choose. If the judge fails, the choice is returned
// whole with a notice. The error is for a cancelled context or an unreadable document.
func (t *Transcript) Review(ctx context.Context, j judge.Judge, choice plan.Choice, policy plan.Policy) (plan.Choice, []string, error) {
	if j == nil || len(choice.Picks) == 0 || policy.Strategy == plan.Server {
		return choice, nil, nil
	}
	asked := choice.Picks[:min(len(choice.Picks), judge.MaxCandidates)]
	question, err := t.question(asked)
	if err != nil {
		return plan.Choice{}, nil, err
	}
	answers, err := j.Ask(ctx, question)
	if errors.Is(ctx.Err(), context.Canceled) {
		return plan.Choice{}, nil, ctx.Err()
	}
	if err == nil {
		err = checkAnswers(answers, len(asked))
	}
	if err != nil {
		return choice, []string{fmt.Sprintf("The judge failed (%v); the plan without the judge was used.", err)}, nil
	}
	reviewed := plan.Choice{Tokens: choice.Tokens}
	for n, pick := range asked {
		if answers[n] < judge.Threshold {
			reviewed.Picks = append(reviewed.Picks, pick)
		}
	}
	kept := fmt.Sprintf("the judge kept %d of the %d results that it was asked about", len(asked)-len(reviewed.Picks), len(asked))
	reviewed.Reason = choice.Reason
	reviewed = reviewed.AtLeast(policy.MinSavings)
	reviewed.Reason = kept + "; " + reviewed.Reason
	return reviewed, nil, nil
}

func checkAnswers(answers []float64, asked int) error {
	if len(answers) != asked {
		return fmt.Errorf("it gave %d answers to %d questions", len(answers), asked)
	}
	if i := slices.IndexFunc(answers, func(p float64) bool { return !(p >= 0 && p <= 1) }); i >= 0 {
		return fmt.Errorf("its answer %v is not a probability", answers[i])
	}
	return nil
}
