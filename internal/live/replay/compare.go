package replay

import (
	"context"

	"github.com/gobstopper/gobstopper/internal/plan"
)

// Figures are what one way of cutting comes to, over one session or several.
type Figures struct {
	Totals
	Cuts   int    `json:"cut_count"`
	Recall Recall `json:"recall"`
}

func (f *Figures) add(other Figures) {
	f.Add(other.Totals)
	f.Recall.Add(other.Recall)
	f.Cuts += other.Cuts
}

// Comparison sets the two strategies that cut beside no cuts at all.
type Comparison struct {
	Requests int     `json:"requests"`
	None     Figures `json:"none"`
	Elide    Figures `json:"elide"`
	Auto     Figures `json:"auto"`
}

// Add joins other's sessions to these.
func (c *Comparison) Add(other Comparison) {
	c.Requests += other.Requests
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
		recall, err := outcome.Recall()
		if err != nil {
			return Comparison{}, nil, err
		}
		c.Requests = len(outcome.Requests)
		*way.figures = Figures{Totals: outcome.Totals, Cuts: len(outcome.Cuts), Recall: recall}
		if way.strategy == plan.Auto || policy.Strategy == plan.Elide {
			cuts = outcome.Cuts
		}
	}
	return c, cuts, nil
}
