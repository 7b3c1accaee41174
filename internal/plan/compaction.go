package plan

import (
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// ClientSize is what a client says of a prompt that it is about to compact. A size that it does not know is 0.
type ClientSize struct {
	// Tokens is the whole prompt, Fixed the part that is no message, and Threshold the size at which the client compacts.
	Tokens, Fixed, Threshold int64
	// Proxied is set if a proxy's cuts may have made the prompt smaller than the history.
	Proxied bool
}

// CompactionSize is the size of such a prompt, in the provider's tokens.
type CompactionSize struct {
	// Before is the prompt as it would be sent, and Whole as it would be with none of a proxy's cuts and no thinking.
	Before, Whole int64
	Rate          Rate

	fixed int64
	// full is the size at which the client takes its context to be full.
	full int64
}

// MeasureCompaction sizes a history that a client is about to compact. Of the rates that the client's figures and a
// proxy's state give, it takes the higher, so that a doubt lets the client go ahead.
func MeasureCompaction(items []transcript.Item, state *State, model string, client ClientSize) CompactionSize {
	z := sizeOf(items)
	implied := Rate(limits.Sub(client.Tokens, limits.Add(client.Fixed, z.Images))) / Rate(max(z.Results+z.Other, 1))
	size := CompactionSize{Rate: max(min(implied, highestRate), medianRate(state.rates(model))), fixed: client.Fixed}
	size.Whole = limits.Add(client.Fixed, z.tokens(size.Rate))
	size.Before = client.Tokens
	if !client.Proxied || client.Tokens == 0 { // the client's figure may date from a time when there was a proxy
		size.Before = max(client.Tokens, size.Whole)
	}
	size.full = size.Before
	if client.Threshold > 0 {
		size.full = min(size.full, client.Threshold)
	}
	return size
}

// Policy turns a policy into one that cuts the history's messages now, toward its floor or half of a full context,
// whichever is lower. The strategies count such a history at the plain rate.
func (s CompactionSize) Policy(p Policy) Policy {
	if p.Strategy != Elide {
		p.Strategy = Auto
	}
	p.Floor = s.plain(min(p.Floor, s.full/2))
	p.Ceiling = max(s.plain(s.roomy()), 1)
	p.Trigger = 0
	return p
}

// plain is what the messages of a prompt of this size come to at the plain rate.
func (s CompactionSize) plain(tokens int64) int64 {
	return int64(Rate(limits.Sub(tokens, s.fixed)) * PlainRate / s.Rate)
}

// roomy is the largest prompt that leaves a third of a full context free. With less, the client would
// soon compact again, and each time costs the cache and the model's thinking.
func (s CompactionSize) roomy() int64 { return s.full - s.full/3 }

// IsRoomy reports whether a prompt of this size leaves enough of a full context free.
func (s CompactionSize) IsRoomy(tokens int64) bool { return tokens <= s.roomy() }
