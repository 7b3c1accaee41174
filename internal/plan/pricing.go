package plan

import "time"

// ModelPricing are what a provider offers for one model. Prices are multiples of the price of a plain input token.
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
func (t ModelPricing) Cache(long bool) Cache {
	if long {
		return t.Long
	}
	return t.Short
}

// Cost is the price of a request's input, in plain input tokens.
func (t ModelPricing) Cost(u Usage) float64 {
	return float64(u.Cached)*t.Read + float64(u.Input-u.Cached)*t.Cache(u.LongCache).Write
}

// Near is the size from which a prompt is near the window. Clients compact at a little over four fifths of it.
func (t ModelPricing) Near() int64 { return t.Window - t.Window/5 }

// carry is what it costs to send these cached tokens once more.
func (t ModelPricing) carry(tokens int64) float64 { return float64(tokens) * t.Read }

// rewrite is the extra cost of writing these tokens to the cache again.
func (t ModelPricing) rewrite(tokens int64, cache Cache) float64 {
	return float64(tokens) * (cache.Write - t.Read)
}
