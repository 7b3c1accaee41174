package replay

import (
	"cmp"
	"slices"

	"github.com/gobstopper/gobstopper/internal/live"
	"github.com/gobstopper/gobstopper/internal/plan"
)

// NoCut is the reason of the request that came nearest to a cut, and what would have changed it.
type NoCut struct {
	Reason string      `json:"reason"`
	Advice plan.Advice `json:"-"`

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
