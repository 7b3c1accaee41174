package transcript

import "github.com/gobstopper/gobstopper/internal/limits"

// Tokens are the tokens of one or more requests, sorted by their price.
type Tokens struct {
	// Plain is the input that was neither read from the cache nor written to it.
	Plain int64 `json:"plain,omitzero"`
	Read  int64 `json:"read,omitzero"`
	// Written is the input that was written to the usual cache, and WrittenLong to the longer-lived one.
	Written     int64 `json:"written,omitzero"`
	WrittenLong int64 `json:"written_long,omitzero"`
	Output      int64 `json:"output,omitzero"`
}

// Input is the sum of the four kinds of input.
func (t Tokens) Input() int64 {
	return limits.Add(limits.Add(t.Plain, t.Read), limits.Add(t.Written, t.WrittenLong))
}

// Add adds other tokens to these.
func (t *Tokens) Add(other Tokens) {
	t.Plain = limits.Add(t.Plain, other.Plain)
	t.Read = limits.Add(t.Read, other.Read)
	t.Written = limits.Add(t.Written, other.Written)
	t.WrittenLong = limits.Add(t.WrittenLong, other.WrittenLong)
	t.Output = limits.Add(t.Output, other.Output)
}

// Service is what, beside the model, sets the price of a request.
type Service struct {
	// Fast is Anthropic's fast mode or OpenAI's priority tier, and Slow the batch or flex tier.
	Fast bool `json:"fast,omitzero"`
	Slow bool `json:"slow,omitzero"`
	// Region is set if the request had to be served in a fixed region.
	Region bool `json:"region,omitzero"`
}

// Charge is one run of a model, as its provider bills it.
type Charge struct {
	// Model is "" for the one that the request names.
	Model string
	// Aside is set for a run that is not the answer, such as an advisor's or a compaction's.
	Aside bool
	Tokens
}

// Bill is what a provider reported that it charges for one request.
type Bill struct {
	// Model is the one that the answer names.
	Model   string
	Service Service
	// Charges is empty if the provider reported no usage.
	Charges []Charge
}

// SignIn names a subscription that requests are paid by. The zero value stands for an API key.
type SignIn string

// The subscriptions that are told apart.
const (
	ClaudeSignIn  SignIn = "claude"
	ChatGPTSignIn SignIn = "chatgpt"
)
