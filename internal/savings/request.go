package savings

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/plan/prices"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Request is one request that a model answered.
type Request struct {
	// Model is the one that was asked for, or "" if the request could not be read.
	Model  string
	SignIn transcript.SignIn
	// Region is set if its upstream serves a fixed region.
	Region bool
	// Prices says which models are known, and where their prices rise. An answer may name other models than its request.
	Prices prices.Table
	// Side is set if the client made it for itself, and CacheEdit if it asks the provider to clear old results.
	Side, CacheEdit bool
	// Shadowed is set if it was sent in shadow mode.
	Shadowed bool
	// Wasted is set for a try that failed, and that would not have been made without cuts.
	Wasted bool

	// Usage is that of the prompt, and Bill that of all the rounds that the provider made of it.
	Usage transcript.Usage
	Bill  transcript.Bill
	// Baseline is nil for a request that went as it came.
	Baseline *plan.Baseline
}

// longestName bounds the name of a model, which a client or a provider may have made up.
const longestName = 128

// Account is the account of this request alone.
func (r Request) Account() Account {
	account := Account{Counts: r.counts()}
	answer := slices.IndexFunc(r.Bill.Charges, func(c transcript.Charge) bool { return !c.Aside })
	for i, charge := range r.Bill.Charges {
		prompt := charge.Input()
		if i == answer && r.Usage.Input > 0 { // its tokens may be the sum of several rounds
			prompt = min(prompt, r.Usage.Input)
		}
		terms := r.terms(charge, prompt)
		account.addLine(Line{Terms: terms, Paid: charge.Tokens})
		switch {
		case r.Wasted:
		case i != answer || r.Baseline == nil || r.Usage.Input == 0:
			account.addLine(Line{Terms: terms, Baseline: charge.Tokens})
		default:
			account.Add(Account{Lines: r.baselineOf(charge, prompt)})
		}
	}
	return account
}

func (r Request) counts() Counts {
	counts := Counts{Requests: 1, SideRequests: count(r.Side), Unreported: count(len(r.Bill.Charges) == 0), ProviderCleared: count(r.CacheEdit)}
	counts.Shadowed = count(r.Shadowed)
	if b := r.Baseline; b != nil {
		counts.Refetched = b.Fetches
		counts.FetchRequests = count(b.Extra)
		counts.CompactionsAvoided = count(b.Summary.Input > 0)
		counts.Misses = Misses{
			Ours: count(b.Miss == plan.MissedByCut), Expiry: count(b.Miss == plan.MissedByExpiry), Other: count(b.Miss == plan.MissedOtherwise),
		}
	}
	return counts
}

func count(happened bool) int {
	if happened {
		return 1
	}
	return 0
}

// terms are those of a charge, for a prompt of this size.
func (r Request) terms(charge transcript.Charge, prompt int64) Terms {
	model := cmp.Or(charge.Model, r.answeringModel())
	model = strings.ToValidUTF8(model[:min(len(model), longestName)], "")
	terms := Terms{Model: model, Service: r.Bill.Service, SignIn: r.SignIn, PastStep: r.Prices.For(prices.Use{Model: model}).Step.IsPast(prompt)}
	terms.Region = terms.Region || r.Region
	if charge.Aside && charge.Model != "" { // an advisor is not run in fast mode
		terms.Fast = false
	}
	return terms
}

// answeringModel is the model that the answer names, since a gateway may route a request or know it by an alias.
// It is the request's if the settings have a table for that, or if only that has a price.
func (r Request) answeringModel() string {
	if r.Model == "" || r.Bill.Model != r.Model && !r.Prices.Names(r.Model) && r.Prices.HasDollars(r.Bill.Model) {
		return r.Bill.Model
	}
	return r.Model
}

// baselineOf is what the answer's charge would have been without cuts. Its prompt has this many tokens.
func (r Request) baselineOf(charge transcript.Charge, prompt int64) []Line {
	b := r.Baseline
	if b.Extra { // its answer would have come at the request before, in the place of the fetch
		return []Line{{Terms: r.terms(charge, b.Input), Baseline: transcript.Tokens{Output: charge.Output}, FetchOutput: b.FetchOutput}}
	}
	larger := b.Input - r.Usage.Input
	read := max(charge.Read+b.Cached-r.Usage.Cached, 0)
	tokens := likeCharge(charge.Tokens, transcript.Usage{Input: max(charge.Input()+larger, read), Cached: read, Output: charge.Output})
	lines := []Line{{Terms: r.terms(charge, prompt+larger), Baseline: tokens}}
	if b.Summary.Input > 0 {
		lines = append(lines, Line{Terms: r.terms(charge, b.Summary.Input), Baseline: likeCharge(charge.Tokens, b.Summary)})
	}
	return lines
}

// likeCharge sorts a usage by price as a real charge was sorted: what is not read from the cache is written to it, if that wrote any.
func likeCharge(paid transcript.Tokens, usage transcript.Usage) transcript.Tokens {
	uncached := limits.Sub(usage.Input, usage.Cached)
	tokens := transcript.Tokens{Plain: uncached, Read: usage.Cached, Output: usage.Output}
	written := limits.Add(paid.Written, paid.WrittenLong)
	if written == 0 {
		return tokens
	}
	tokens.Plain = min(paid.Plain, uncached)
	rest := uncached - tokens.Plain
	tokens.WrittenLong = min(int64(math.Round(float64(rest)*float64(paid.WrittenLong)/float64(written))), rest)
	tokens.Written = rest - tokens.WrittenLong
	return tokens
}
