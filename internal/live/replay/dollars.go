package replay

import (
	"encoding/json"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Dollars is an amount at list prices. In JSON it is a number, or null if no part of it has a known price.
type Dollars struct {
	Amount float64
	Known  bool
}

func (d *Dollars) add(other Dollars) {
	d.Amount += other.Amount
	d.Known = d.Known || other.Known
}

// MarshalJSON implements [json.Marshaler].
func (d Dollars) MarshalJSON() ([]byte, error) {
	if !d.Known {
		return []byte("null"), nil
	}
	return json.Marshal(d.Amount)
}

// dollars is the price of the request with this usage. What is not read from the cache is taken to be written to it.
func (r *request) dollars(usage transcript.Usage) Dollars {
	if !r.tariff.Known() {
		return Dollars{}
	}
	tokens := transcript.Tokens{Read: usage.Cached, Output: usage.Output}
	if usage.LongCache {
		tokens.WrittenLong = usage.Input - usage.Cached
	} else {
		tokens.Written = usage.Input - usage.Cached
	}
	return Dollars{Amount: r.tariff.Dollars(tokens, r.tariff.Step.IsPast(usage.Input)), Known: true}
}

// inputDollars is the price of this many plain input tokens of the request's model.
func (r *request) inputDollars(tokens int64) Dollars {
	if !r.tariff.Known() {
		return Dollars{}
	}
	return Dollars{Amount: r.tariff.InputDollars(float64(tokens)), Known: true}
}
