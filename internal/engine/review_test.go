package engine_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/admit"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/engine/judge"
	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// listener is a judge that keeps nothing, and remembers what it was asked.
type listener struct{ asked judge.Question }

func (l *listener) Ask(_ context.Context, q judge.Question) ([]float64, error) {
	l.asked = q
	return make([]float64, len(q.Candidates)), nil
}

func lowFloor() plan.Policy {
	policy := plan.Default()
	policy.Floor = 1024
	return policy
}

func TestJudgeSeesNoOutputInAnyFormat(t *testing.T) {
	const secret = "☃"
	conversation := sample.Work(1, 40)
	for i := range conversation.Steps {
		step := &conversation.Steps[i]
		for k := range step.Calls {
			step.Thinking, step.Calls[k].Input.Command, step.Calls[k].Output = secret, secret, strings.Repeat(secret, 500)
		}
	}
	conversation.Steps[16].Prompt = "<bash-stdout>" + secret + "</bash-stdout>" + secret + "</bash-stdout>"
	conversation.Steps[32].Prompt = "Now the tests.<system-reminder>" + secret + "</system-reminder>"
	for _, format := range formattest.All {
		j := new(listener)
		proposal, err := formattest.Load(t, format, format.Bytes(t, conversation)).ProposeJudged(t.Context(), lowFloor(), j)
		if err != nil || len(proposal.Edits) != 1 || len(proposal.Edits[0].Calls) != len(j.asked.Candidates) {
			t.Fatalf("%s: %+v, %v", format.Name(), proposal, err)
		}
		if told := fmt.Sprint(j.asked); strings.Contains(told, secret) || j.asked.Task != "Now the tests." || !strings.Contains(told, "assistant Done: ") {
			t.Errorf("%s: the judge was told %s", format.Name(), told)
		}
	}
}

// An early result that holds a rule must be able to outlive any number of later calls.
func TestProtectedResultsAreNeitherPickedNorAdmitted(t *testing.T) {
	conversation, policy := sample.Work(1, 60), lowFloor()
	policy.Protect, policy.MinSavings = []string{"Grep", "internal/order/*.go"}, 0
	var protected []string
	for _, call := range conversation.Results() {
		if call.Tool == "Grep" || strings.HasPrefix(call.Input.Path, "internal/order/") {
			protected = append(protected, call.ID)
		}
	}
	for _, format := range formattest.All {
		data := format.Bytes(t, conversation)
		all, err := formattest.Load(t, format, data).Propose(t.Context(), lowFloor())
		if err != nil {
			t.Fatal(err)
		}
		want := slices.DeleteFunc(all.Edits[0].Calls, func(id string) bool { return slices.Contains(protected, id) })
		got, err := formattest.Load(t, format, data).Propose(t.Context(), policy)
		if err != nil || !slices.Equal(got.Edits[0].Calls, want) {
			t.Errorf("%s: picked %v, want %v; %v", format.Name(), got.Edits, want, err)
		}
		_, err = formattest.Load(t, format, data).Admit(engine.Request{Edits: []transcript.Edit{{Op: transcript.OpElide, Calls: protected[:1]}}, Policy: policy})
		if refusal, ok := errors.AsType[*admit.Refusal](err); !ok || refusal.Rule != admit.Protected {
			t.Errorf("%s: a plan that names a protected result: %v", format.Name(), err)
		}
	}
}
