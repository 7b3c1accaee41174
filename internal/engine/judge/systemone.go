package judge

import (
	"context"
	"fmt"
	"strconv"
)

const situation = "A coding agent's history is too long, so old tool results are about to be replaced by short markers. " +
	"The originals stay on disk, and the agent can repeat a call. You see each result's tool and size, never its text."

// questionnaire is a question as System One takes it. The other back end sends the same JSON as its prompt.
type questionnaire struct {
	Model     string             `json:"model,omitempty"`
	State     state              `json:"state"`
	Questions map[string]yesOrNo `json:"questions"`
}

type state struct {
	Context string `json:"context"`
	Question
}

type yesOrNo struct {
	Type         string   `json:"type"`
	Instructions string   `json:"instructions"`
	Criteria     criteria `json:"criteria"`
}

type criteria struct {
	True  string `json:"true"`
	False string `json:"false"`
}

func (c Candidate) name() string { return "retain_" + strconv.Itoa(c.Index) }

func newQuestionnaire(model string, q Question) questionnaire {
	questions := make(map[string]yesOrNo, len(q.Candidates))
	for _, c := range q.Candidates {
		questions[c.name()] = yesOrNo{
			Type:         "noul",
			Instructions: fmt.Sprintf("Must the tool result with index %d stay in full?", c.Index),
			Criteria: criteria{
				True:  "The agent will need its exact text on the next turn, and could not get it by repeating the call.",
				False: "The agent is done with it, or can get it again by repeating the call.",
			},
		}
	}
	return questionnaire{Model: model, State: state{situation, q}, Questions: questions}
}

// probabilities is the reply to a questionnaire.
type probabilities struct {
	Answers map[string]struct {
		Noul *float64 `json:"noul"`
	} `json:"answers"`
}

func (v probabilities) inOrder(candidates []Candidate) ([]float64, error) {
	answers := make([]float64, len(candidates))
	for n, c := range candidates {
		p := v.Answers[c.name()].Noul
		if p == nil {
			return nil, fmt.Errorf("it left out the answer %s", c.name())
		}
		answers[n] = *p
	}
	return answers, nil
}

type systemOne struct{ service }

func (s systemOne) Ask(ctx context.Context, q Question) ([]float64, error) {
	if s.key == "" {
		return nil, errNoKey
	}
	var v probabilities
	if err := s.post(ctx, newQuestionnaire(s.Model, q), &v); err != nil {
		return nil, err
	}
	return v.inOrder(q.Candidates)
}
