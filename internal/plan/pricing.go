package plan

import (
	"time"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// ModelPricing is one model's window and cache prices. Prices are multiples of the price of a plain input token.
type ModelPricing struct {
	// Window is the most tokens that a prompt may have, or 0 if that is not known.
	Window int64
	// Read is the price of a token that is found in the cache.
	Read float64
	// Short is the usual cache, and Long the one that a request can ask for.
	Short, Long Cache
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
	return float64(u.Cached)*m.Read + float64(u.Input-u.Cached)*m.Cache(u.LongCache).Write
}

// Near is the size from which a prompt is near the window. Clients compact at a little over four fifths of it.
func (m ModelPricing) Near() int64 { return m.Window - m.Window/5 }

// resend is what it costs to send these cached tokens once more.
func (m ModelPricing) resend(tokens int64) float64 { return float64(tokens) * m.Read }

// rewrite is the extra cost of writing these tokens to the cache again.
func (m ModelPricing) rewrite(tokens int64, cache Cache) float64 {
	return float64(tokens) * (cache.Write - m.Read)
}
