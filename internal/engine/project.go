package engine

import (
	"bytes"
	"context"

	"github.com/gobstopper/gobstopper/internal/engine/judge"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/splice"
)

// Project is a host's turn: the reference rule, whatever the policy's strategy, then the judge, if any, and the gate.
// It returns the cut, which may be empty, and the notices for the host's user, which are never nil.
func (t *Transcript) Project(ctx context.Context, policy plan.Policy, j judge.Judge) (*Cut, []string, error) {
	policy.Strategy = plan.Elide
	proposal, err := t.ProposeJudged(ctx, policy, j)
	if err != nil {
		return nil, nil, err
	}
	cut, err := t.Admit(Request{Edits: proposal.Edits, Policy: policy})
	if err != nil {
		return nil, nil, err
	}
	notices := append([]string{}, proposal.Notices...)
	if elided := len(cut.Elided()); elided > 0 {
		notices = append(notices, marker.Notice(elided))
	}
	return cut, notices, nil
}

// Spliced is the document with the cut made. It is for a host alone, whose stored history holds the
// originals and is projected afresh on each turn, so that there is nothing to archive or publish.
func (c *Cut) Spliced(ctx context.Context) ([]byte, error) {
	admitted, err := c.Encode(nil)
	if err != nil {
		return nil, err
	}
	out := bytes.NewBuffer(make([]byte, 0, admitted.Size()))
	err = splice.Write(ctx, out, admitted)
	return out.Bytes(), err
}
