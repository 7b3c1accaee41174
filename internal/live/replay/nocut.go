package replay

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/live"
	"github.com/gobstopper/gobstopper/internal/plan"
)

// NoCut is the reason of the request that came nearest to a cut.
type NoCut struct {
	Reason string
	Advice plan.Advice

	tokens int64
}

// nearness ranks the advice of requests without a cut, from the furthest.
var nearness = []plan.Advice{
	plan.LowerTrigger, plan.LowerFloor, plan.UseNative, plan.LowerMinSavings, plan.GoOn, plan.LowerMinInterval, plan.AllowMidTurn,
}

// consider takes the reason of a request of this size, if it came nearer to a cut than those before.
func (n *NoCut) consider(estimate live.Estimate, tokens int64) {
	order := cmp.Compare(slices.Index(nearness, estimate.Advice), slices.Index(nearness, n.Advice))
	if cmp.Or(order, cmp.Compare(tokens, n.tokens)) >= 0 {
		*n = NoCut{Reason: estimate.Reason, Advice: estimate.Advice, tokens: tokens}
	}
}

// Remedy is a change of the settings that does give a recording a cut. It is zero if there is none.
type Remedy struct {
	// Flags make the change, and Saves is set if its cuts cost less than they save.
	Flags string
	Saves bool
}

// change lowers the sizes that it has, and may allow cuts inside a turn.
type change struct {
	trigger, floor, minSavings int64
	midTurn                    bool
}

// changes are tried from the mildest on. The last cuts wherever any setting can.
var changes = []change{
	{midTurn: true},
	{floor: 10_000},
	{minSavings: 1024},
	{floor: 10_000, minSavings: 1024, midTurn: true},
	{trigger: 20_000, floor: 10_000, minSavings: 1024},
	{trigger: 2048, floor: 1024, minSavings: 1},
}

// of returns a policy with the change, and the flags for as much of it as is new.
func (c change) of(p plan.Policy) (plan.Policy, string) {
	var flags []string
	lower := func(flag string, setting *int64, to int64) {
		if to > 0 && to < *setting {
			*setting = to
			flags = append(flags, fmt.Sprintf("--%s %d", flag, to))
		}
	}
	lower("trigger", &p.Trigger, c.trigger)
	lower("floor", &p.Floor, c.floor)
	lower("min-savings", &p.MinSavings, c.minSavings)
	if c.midTurn && p.Strategy == plan.Auto && p.MidTurn != plan.InAnyTurn {
		p.MidTurn = plan.InAnyTurn
		flags = append(flags, "--mid-turn")
	}
	return p, strings.Join(flags, " ")
}

// remedy replays a recording that got no cut under other settings. It gives the mildest change that saves or,
// failing that, the mildest that cuts.
func (r *Recording) remedy(ctx context.Context, policy plan.Policy, uncut *Outcome) (Remedy, error) {
	var found Remedy
	for n, c := range slices.Backward(changes) {
		changed, flags := c.of(policy)
		if flags == "" {
			continue
		}
		outcome, err := r.Run(ctx, changed)
		if err != nil {
			return Remedy{}, err
		}
		if len(outcome.Cuts) == 0 && n == len(changes)-1 {
			break
		}
		figures, err := outcome.figures(nil)
		if err != nil {
			return Remedy{}, err
		}
		if saves := figures.NetCost < uncut.Cost; figures.Cuts > 0 && (saves || !found.Saves) {
			found = Remedy{Flags: flags, Saves: saves}
		}
	}
	return found, nil
}
