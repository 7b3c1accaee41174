package replay

import (
	"context"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/plan"
)

// Figures are what one way of cutting comes to, over one session or several.
type Figures struct {
	Totals
	// NetCost is Cost plus that of the fetches that the blind edits would have needed.
	NetCost    int64  `json:"net_input_cost"`
	BlindEdits int    `json:"blind_edits"`
	Cuts       int    `json:"cut_count"`
	Recall     Recall `json:"recall"`
}

func (f *Figures) add(other Figures) {
	f.Add(other.Totals)
	f.Recall.Add(other.Recall)
	f.Cuts += other.Cuts
	f.NetCost = limits.Add(f.NetCost, other.NetCost)
	f.BlindEdits += other.BlindEdits
}

// Comparison sets the two strategies that cut beside no cuts at all.
type Comparison struct {
	Requests int `json:"requests"`
	// Edits counts the agent's edits of existing text.
	Edits int     `json:"edits"`
	None  Figures `json:"none"`
	Elide Figures `json:"elide"`
	Auto  Figures `json:"auto"`
}

// Add joins other's sessions to these.
func (c *Comparison) Add(other Comparison) {
	c.Requests += other.Requests
	c.Edits += other.Edits
	c.None.add(other.None)
	c.Elide.add(other.Elide)
	c.Auto.add(other.Auto)
}

// Compare replays the recording with no cuts and under both strategies, even if the policy is not enabled.
// The cuts are elide's if that is the policy's strategy, and otherwise auto's.
func (r *Recording) Compare(ctx context.Context, policy plan.Policy) (Comparison, []Cut, error) {
	var c Comparison
	var cuts []Cut
	for _, way := range []struct {
		enabled  bool
		strategy plan.Strategy
		figures  *Figures
	}{{false, plan.Auto, &c.None}, {true, plan.Auto, &c.Auto}, {true, plan.Elide, &c.Elide}} {
		p := policy
		p.Enabled = way.enabled
		p.Strategy = way.strategy
		outcome, err := r.Run(ctx, p)
		if err != nil {
			return Comparison{}, nil, err
		}
		if *way.figures, err = outcome.Figures(); err != nil {
			return Comparison{}, nil, err
		}
		c.Requests = len(outcome.Requests)
		if way.strategy == plan.Auto || policy.Strategy == plan.Elide {
			cuts = outcome.Cuts
		}
	}
	for _, s := range r.segments {
		edits, err := s.edits()
		if err != nil {
			return Comparison{}, nil, err
		}
		c.Edits += len(edits)
	}
	return c, cuts, nil
}

// Figures sums up the outcome, net of its blind edits.
func (o *Outcome) Figures() (Figures, error) {
	recall, err := o.Recall()
	if err != nil {
		return Figures{}, err
	}
	blind, err := o.blindEdits()
	return Figures{Totals: o.Totals, NetCost: limits.Add(o.Cost, blind.cost), BlindEdits: blind.edits, Cuts: len(o.Cuts), Recall: recall}, err
}
