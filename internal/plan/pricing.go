package plan

import (
	"time"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// ModelPricing is one model's window and cache prices. Prices are multiples of the price of a plain input token.
type ModelPricing struct {
	// Window is the most tokens that a prompt may have, or 0 if that is not known.
	Window int64
	// Reserve is how far below the window the client compacts, if that is known.
	Reserve int64
	// Read is the price of a token that is found in the cache.
	Read float64
	// Short is the usual cache, and Long the one that a request can ask for.
	Short, Long Cache
	Step        Step
}

// Step is a rise in price: a prompt of more than Above tokens costs Multiple times as much, all of it. The zero value is none.
type Step struct {
	Above    int64
	Multiple float64
}

// IsPast reports whether a prompt of this size is past the step.
func (s Step) IsPast(tokens int64) bool { return s.Above > 0 && tokens > s.Above }

// at is what a prompt of this size multiplies the prices by.
func (s Step) at(tokens int64) float64 {
	if !s.IsPast(tokens) {
		return 1
	}
	return max(s.Multiple, 1)
}

// Cache is a prompt cache that keeps a prefix for Life after its last use, and charges Write for a token that it lacks.
type Cache struct {
	Life  time.Duration
	Write float64
}

// Cache returns the long cache or the usual one.
func (m ModelPricing) Cache(long bool) Cache {
	if long {
		return m.Long
	}
	return m.Short
}

// Cost is the price of a request's input, in plain input tokens.
func (m ModelPricing) Cost(u transcript.Usage) float64 {
	cost := float64(u.Cached)*m.Read + float64(u.Input-u.Cached)*m.Cache(u.LongCache).Write
	return cost * m.Step.at(u.Input)
}

// Near is the size from which a prompt is near the window. Clients compact at a little over four fifths of it.
func (m ModelPricing) Near() int64 {
	reserve := min(m.Reserve, m.Window/2)
	return m.Window - max(m.Window/5, reserve)
}

// rent is how much more it costs to send a cached prompt once at the size before than at the size after.
func (m ModelPricing) rent(before, after int64) float64 {
	return m.Read * (float64(before)*m.Step.at(before) - float64(after)*m.Step.at(after))
}

// rewrite is the extra cost of writing these tokens, of a prompt of this size, to the cache again.
func (m ModelPricing) rewrite(tokens, prompt int64, cache Cache) float64 {
	return float64(tokens) * (cache.Write - m.Read) * m.Step.at(prompt)
}
