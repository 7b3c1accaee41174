package replay

import "github.com/gobstopper/gobstopper/internal/limits"

// Figures are what one way of cutting comes to, over one session or several.
type Figures struct {
	Totals
	// NetCost is Cost plus that of the fetches that the blind edits would have needed.
	NetCost int64 `json:"net_input_cost"`
	// CostUSD is the whole cost, with the output and those fetches. SavedUSD is how much less that is than with no cuts.
	CostUSD    Dollars `json:"cost_usd"`
	SavedUSD   Dollars `json:"saved_usd"`
	BlindEdits int     `json:"blind_edits"`
	Cuts       int     `json:"cut_count"`
	Recall     Recall  `json:"recall"`
}

func (f *Figures) add(other Figures) {
	f.Add(other.Totals)
	f.Recall.Add(other.Recall)
	f.Cuts += other.Cuts
	f.NetCost = limits.Add(f.NetCost, other.NetCost)
	f.BlindEdits += other.BlindEdits
	f.CostUSD.add(other.CostUSD)
	f.SavedUSD.add(other.SavedUSD)
}

// Figures sums up the outcome, net of its blind edits. uncut is the same recording's outcome with no cuts.
func (o *Outcome) Figures(uncut *Outcome) (Figures, error) {
	none, err := uncut.figures(nil)
	if err != nil {
		return Figures{}, err
	}
	f, err := o.figures(nil)
	f.setSaving(none)
	return f, err
}

func (f *Figures) setSaving(none Figures) {
	f.SavedUSD = Dollars{Amount: none.CostUSD.Amount - f.CostUSD.Amount, Known: f.CostUSD.Known}
}

func (o *Outcome) figures(counted selection) (Figures, error) {
	var f Figures
	for n, r := range o.Requests {
		if counted.has(n) {
			f.Add(Totals{Tokens: r.Sent, Peak: r.Sent, Cost: r.cost})
			f.CostUSD.add(r.dollars)
		}
	}
	for _, cut := range o.Cuts {
		if counted.has(cut.Request) {
			f.Cuts++
		}
	}
	var err error
	if f.Recall, err = o.recall(counted); err != nil {
		return Figures{}, err
	}
	blind, err := o.blindEdits(counted)
	f.BlindEdits = blind.edits
	f.NetCost = limits.Add(f.Cost, blind.cost)
	f.CostUSD.add(blind.dollars)
	return f, err
}
