package live

import (
	"time"

	"github.com/gobstopper/gobstopper/internal/engine/judge"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Request is what an edit depends on, besides the history and the policy.
type Request struct {
	// At is when the request is to be sent.
	At      time.Time
	Purpose transcript.Purpose
	// Rejected is what the provider has just said to this same request, if it is being sent again.
	// With [transcript.Unexplained] it is sent without its untried edits, which are taken back if it then passes.
	Rejected transcript.Rejection
	Model    string
	Pricing  plan.ModelPricing
	// BindsThinking is set if a cut costs the model the thinking that follows it.
	BindsThinking bool
	// LongCache is set if the request asks for the longer-lived cache.
	LongCache bool
	// CacheEdits is set if the provider can clear old results itself.
	CacheEdits bool
	// Judge, unless nil, may keep results out of a new cut.
	Judge judge.Judge
}

// receipt describes the request as it came.
func (r *Request) receipt() Receipt {
	receipt := Receipt{at: r.At.Round(0), purpose: r.Purpose, model: r.Model}
	if r.Pricing.Window > 0 {
		receipt.cacheLife = r.Pricing.Cache(r.LongCache).Life
	}
	return receipt
}

// wantsCut reports whether the request is of a kind that may get a new cut.
func (r *Request) wantsCut() bool {
	switch r.Purpose {
	case transcript.Turn:
		return r.Rejected == transcript.NotRejected || r.Rejected.OfSize()
	case transcript.SideRequest:
		return r.Rejected.OfSize()
	}
	return false
}
