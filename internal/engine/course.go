package engine

import (
	"github.com/gobstopper/gobstopper/internal/admit"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Course takes one history through the planner and the gate, request after request. It gives what [Transcript.Step]
// and [Transcript.Admit] would give on each, but keeps what they would work out afresh, so that its time is linear.
type Course struct {
	t      *Transcript
	policy plan.Policy
	// sent is the history so far, as it is sent.
	sent     *plan.History
	cut      cutOutputs
	outliner outliner
}

// Follow starts a course at the beginning of the live history.
func (t *Transcript) Follow(policy plan.Policy) (*Course, error) {
	if t.callKeys == nil {
		t.callKeys, t.bodyHashes = hashes{}, hashes{}
	}
	return t.follow(policy, new(plan.History))
}

func (t *Transcript) follow(policy plan.Policy, history *plan.History) (*Course, error) {
	history.Reset(policy.Strategy)
	return &Course{t: t, policy: policy, sent: history, outliner: outliner{t: t}}, t.Protect(policy.Protect)
}

// Next decides about the request that holds the history's first items, which make this many messages,
// and returns the markers of the cut that it gets, if any. The caller records the request in the state.
func (c *Course) Next(state *plan.State, items, messages int, moment plan.RequestInfo) (plan.Decision, []transcript.Replacement, error) {
	c.sent.Grow(c.t.Items[len(c.sent.Items()):items], messages)
	decision, err := c.decide(state, moment)
	if err != nil || len(decision.Picks) == 0 {
		return decision, nil, err
	}
	markers, err := c.admit(decision.Choice, messages)
	c.replace(markers)
	return decision, markers, err
}

func (c *Course) decide(state *plan.State, moment plan.RequestInfo) (plan.Decision, error) {
	refetches, err := c.refetches(state.Unseen(c.sent))
	if err != nil {
		return plan.Decision{}, err
	}
	r := &reader{outliner: &c.outliner, items: len(c.sent.Items())}
	decision := plan.Live(c.sent, c.policy, state, moment, plan.Clues{Refetches: refetches, Content: r})
	return decision, r.err
}

// admit shows the gate the history from the first pick on. No rule of the gate looks further back.
func (c *Course) admit(choice plan.Choice, messages int) ([]transcript.Replacement, error) {
	from, items := choice.Picks[0].Item, c.sent.Items()
	index := &transcript.Index{Segment: transcript.Segment{Items: items[from:], Messages: messages}}
	selection, err := admit.Select(index, admit.Request{
		Edits: c.t.Edits(choice, c.policy), KeepRecent: c.policy.KeepRecent,
		Markers: func(named []int) ([]string, error) {
			elided := make([]int, len(named))
			for n, i := range named {
				elided[n] = from + i
			}
			if c.policy.Strategy == plan.Elide {
				return c.t.bareMarkers(elided)
			}
			return c.outliner.markers(len(items), elided)
		},
	})
	if err != nil {
		return nil, err
	}
	markers := selection.Elided()
	for n := range markers {
		markers[n].Item += from
	}
	return markers, nil
}

// replace puts markers in the place of their results.
func (c *Course) replace(markers []transcript.Replacement) {
	c.sent.Replace(markers, transcript.KeepMarker)
	c.cut.unsorted, c.outliner.replaced = append(c.cut.unsorted, markers...), append(c.outliner.replaced, markers...)
}

// restore gives "file unchanged" results the text that they point at.
func (c *Course) restore(texts []transcript.Replacement) {
	c.sent.Replace(texts, transcript.KeepRefetched)
	c.outliner.replaced = append(c.outliner.replaced, texts...)
}
