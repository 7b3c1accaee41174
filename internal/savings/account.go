// Package savings keeps the account of proxied requests, and says what they cost and what the cuts saved.
//
// An account holds tokens, not money: those that the provider reported, and an estimate of those that the same work
// would have taken without cuts. They are priced when they are read, so a price that is set later covers the past too.
package savings

import (
	"slices"
	"time"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Period is how much time one stored account of a session covers. Every time zone's days are made of whole periods.
const Period = 15 * time.Minute

// Account sums up some requests. Its JSON is what is stored, and holds no content.
type Account struct {
	Counts
	Lines []Line `json:"lines,omitzero"`
}

// Counts are the events in an account.
type Counts struct {
	// Requests counts all that a model answered, and SideRequests those of them that the client made for itself.
	Requests     int `json:"requests"`
	SideRequests int `json:"side_requests"`
	// Unreported counts those whose answer gave no usage, and so are in no sum.
	Unreported int `json:"unreported_requests"`
	// ProviderCleared counts those that asked the provider to clear old results. What that saved is not estimated.
	ProviderCleared int `json:"provider_cleared_requests"`
	// Shadowed counts those that shadow mode kept from getting a new cut.
	Shadowed int `json:"shadow_requests"`
	Cuts     int `json:"cuts"`
	// Refetched counts the times that the agent fetched a cut output, and FetchRequests the requests that only did that.
	Refetched     int    `json:"refetched"`
	FetchRequests int    `json:"fetch_requests"`
	Misses        Misses `json:"cache_misses"`
	// CompactionsReplaced counts the client's compactions at which it took a cut in the place of a summary.
	CompactionsReplaced int `json:"compactions_replaced"`
	// CompactionsAvoided estimates how many more it would have needed without cuts.
	CompactionsAvoided int `json:"compactions_avoided"`
}

// Misses count the requests that did not find their history in the cache, by cause.
type Misses struct {
	Ours   int `json:"ours"`
	Expiry int `json:"expiry"`
	Other  int `json:"other"`
}

// All is their sum.
func (m Misses) All() int { return m.Ours + m.Expiry + m.Other }

// Line is the tokens that have one set of prices.
type Line struct {
	Terms
	// Paid is as the provider reported, and Baseline the estimate without cuts.
	Paid     transcript.Tokens `json:"paid,omitzero"`
	Baseline transcript.Tokens `json:"baseline,omitzero"`
	// FetchOutput is the part of the baseline's output that turned out only to fetch cut outputs, and so is no part of it.
	FetchOutput int64 `json:"fetch_output,omitzero"`
}

// Terms are all that the price of a token depends on, besides its day and its kind.
type Terms struct {
	Model string `json:"model"`
	transcript.Service
	SignIn transcript.SignIn `json:"sign_in,omitzero"`
	// PastStep is set for prompts that are long enough to cost more.
	PastStep bool `json:"past_step,omitzero"`
}

// Add joins another account to this one.
func (a *Account) Add(other Account) {
	a.addCounts(other.Counts)
	for _, line := range other.Lines {
		a.addLine(line)
	}
}

func (a *Account) addLine(line Line) {
	i := slices.IndexFunc(a.Lines, func(l Line) bool { return l.Terms == line.Terms })
	if i < 0 {
		a.Lines = append(a.Lines, line)
		return
	}
	sum := &a.Lines[i]
	sum.Paid.Add(line.Paid)
	sum.Baseline.Add(line.Baseline)
	sum.FetchOutput = limits.Add(sum.FetchOutput, line.FetchOutput)
}

func (c *Counts) addCounts(more Counts) {
	c.Requests += more.Requests
	c.SideRequests += more.SideRequests
	c.Unreported += more.Unreported
	c.ProviderCleared += more.ProviderCleared
	c.Shadowed += more.Shadowed
	c.Cuts += more.Cuts
	c.Refetched += more.Refetched
	c.FetchRequests += more.FetchRequests
	c.Misses.Ours += more.Misses.Ours
	c.Misses.Expiry += more.Misses.Expiry
	c.Misses.Other += more.Misses.Other
	c.CompactionsReplaced += more.CompactionsReplaced
	c.CompactionsAvoided += more.CompactionsAvoided
}
