package replay

import (
	"cmp"
	"context"

	"github.com/gobstopper/gobstopper/internal/plan"
)

// Comparison sets the two strategies that cut beside no cuts at all.
type Comparison struct {
	Requests int `json:"requests"`
	// Unpriced counts those that the dollars leave out, since their model has no known price.
	Unpriced int `json:"unpriced_requests"`
	// Edits counts the agent's edits of existing text.
	Edits int     `json:"edits"`
	None  Figures `json:"none"`
	Elide Figures `json:"elide"`
	Auto  Figures `json:"auto"`
}

// Add joins other's sessions to these.
func (c *Comparison) Add(other Comparison) {
	c.Requests += other.Requests
	c.Unpriced += other.Unpriced
	c.Edits += other.Edits
	c.None.add(other.None)
	c.Elide.add(other.Elide)
	c.Auto.add(other.Auto)
}

// Result is a recording under each way of cutting.
type Result struct {
	Comparison
	// Unseen is the part of it that no recording before had.
	Unseen Comparison
	// Cuts and NoCut are elide's if that is the policy's strategy, and otherwise auto's.
	Cuts  []Cut
	NoCut NoCut
	// Remedy is for a recording without a cut.
	Remedy Remedy
}

// Compare replays the recording with no cuts and under both strategies, even if the policy is not enabled.
// It adds the recording's requests to those that have been seen.
func (r *Recording) Compare(ctx context.Context, policy plan.Policy, seen *Seen) (Result, error) {
	var ways ways
	var err error
	if ways.none, err = r.runAs(ctx, policy, ""); err != nil {
		return Result{}, err
	}
	if ways.auto, err = r.runAs(ctx, policy, plan.Auto); err != nil {
		return Result{}, err
	}
	if ways.elide, err = r.runAs(ctx, policy, plan.Elide); err != nil {
		return Result{}, err
	}
	chosen := ways.elide
	if policy.Strategy != plan.Elide {
		chosen = ways.auto
		policy.Strategy = plan.Auto
	}
	result := Result{Cuts: chosen.Cuts, NoCut: chosen.NoCut}
	if len(chosen.Cuts) == 0 {
		policy.Enabled = true
		if result.Remedy, err = r.remedy(ctx, policy, ways.none); err != nil {
			return Result{}, err
		}
	}
	if result.Comparison, err = r.compare(ways, nil); err != nil {
		return Result{}, err
	}
	result.Unseen = result.Comparison
	unseen, err := seen.take(r)
	if unseen != nil {
		result.Unseen, err = r.compare(ways, unseen)
	}
	return result, err
}

// ways are the outcomes of one recording.
type ways struct{ none, auto, elide *Outcome }

// runAs replays the recording under a strategy or, given none, with no cuts.
func (r *Recording) runAs(ctx context.Context, policy plan.Policy, strategy plan.Strategy) (*Outcome, error) {
	policy.Enabled = strategy != ""
	policy.Strategy = cmp.Or(strategy, plan.Auto)
	return r.Run(ctx, policy)
}

func (r *Recording) compare(w ways, counted selection) (Comparison, error) {
	var c Comparison
	var noneErr, autoErr, elideErr error
	c.None, noneErr = w.none.figures(counted)
	c.Auto, autoErr = w.auto.figures(counted)
	c.Elide, elideErr = w.elide.figures(counted)
	for _, f := range []*Figures{&c.None, &c.Auto, &c.Elide} {
		f.setSaving(c.None)
	}
	for n, request := range w.none.Requests {
		if !counted.has(n) {
			continue
		}
		c.Requests++
		if !request.dollars.Known {
			c.Unpriced++
		}
	}
	var editsErr error
	c.Edits, editsErr = r.countEdits(counted)
	return c, cmp.Or(noneErr, autoErr, elideErr, editsErr)
}

func (r *Recording) countEdits(counted selection) (count int, err error) {
	first := 0
	for _, s := range r.segments {
		edits, err := s.edits()
		if err != nil {
			return 0, err
		}
		for _, e := range edits {
			if counted.has(first + s.requestAnsweredBy(e.at)) {
				count++
			}
		}
		first += len(s.requests)
	}
	return count, nil
}
