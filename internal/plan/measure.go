package plan

import (
	"slices"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// A saved history's usage does not always describe its items. In a copy, the older requests counted outputs that are now
// markers. Through a proxy, the newer requests counted markers where the file has the outputs. This file allows for both,
// so that a text has the same size in a session and in its copy.

// MeasureRate is the median rate over the requests that grew mostly by tool output.
func MeasureRate(s *transcript.Segment) Rate { return medianRate(growthRates(s.Items, s.Requests)) }

// growthRates returns the rate of each request that grew mostly by tool output.
func growthRates(items []transcript.Item, requests []transcript.Request) []Rate {
	var rates []Rate
	for n := 1; n < len(requests); n++ {
		before, after := requests[n-1], requests[n]
		if before.Rewritten || after.Rewritten {
			continue
		}
		growth := sizeWhenNew(items[before.Items:max(after.Items, before.Items)])
		if before.ThinkingWithheld {
			growth.Thoughts++
		}
		if rate, ok := growth.rate(after.Input-before.Input, before.Output); ok {
			rates = append(rates, rate)
		}
	}
	return rates
}

// sizeWhenNew is the size that items had when they were first sent, which is before any of them became a marker.
func sizeWhenNew(items []transcript.Item) size {
	z := sizeOf(items)
	z.Results += replacedBytes(items)
	return z
}

// replacedBytes is how many bytes the markers among these items have taken out.
func replacedBytes(items []transcript.Item) (bytes int64) {
	for i := range items {
		bytes += limits.Sub(int64(items[i].Replaced), items[i].Sent)
	}
	return bytes
}

// savedRate is [MeasureRate] without the last request, if the others give a rate. A copy no longer has that usage.
func savedRate(s *transcript.Segment) Rate {
	rates := growthRates(s.Items, s.Requests[:max(len(s.Requests)-1, 0)])
	if len(rates) == 0 {
		return MeasureRate(s)
	}
	return medianRate(rates)
}

// Count is the size of the next prompt of a saved session.
type Count struct {
	Tokens int64
	Rate   Rate
	// Reported is set if Tokens rests on the provider's usage and not on an estimate alone.
	Reported bool
	// Unreported is the part of Tokens that came after the last reported request.
	Unreported int64
	// Withheld is the part of Tokens that any cut takes with it. See [Count.LessThinking].
	Withheld int64
}

// Measure counts a history as the file holds it: its last reported usage, what a proxy is known to have kept out of that,
// and an estimate of what came after. Where the history is plainly larger, as after a cut that is not known, the estimate
// of the whole is used.
func Measure(s *transcript.Segment) Count {
	rate := savedRate(s)
	if len(s.Requests) == 0 {
		return Count{Tokens: limits.Add(rate.Items(s.Items), Unlisted(s, rate)), Rate: rate}
	}
	requests := uncutRequests(s)
	// A copy's usage has allowed for all that happened before it.
	sinceCopy := requests[max(s.LastRewritten(), 0):]
	base, last := sinceCopy[0], requests[len(requests)-1]
	estimate := limits.Add(base.Input, rate.Items(s.Items[base.Items:max(last.Items, base.Items)]))
	count := Count{Tokens: withoutReplaced(s, last, estimate, rate), Rate: rate, Reported: true}
	if usageFell(sinceCopy) && Fell(estimate, count.Tokens) {
		count.Tokens = estimate
		count.Reported = false
	}
	count.Rate = min(rate, fittingRate(s, rate, count.Tokens))
	count.Unreported = count.Rate.Items(s.Items[last.Items:])
	count.Tokens = limits.Add(count.Tokens, count.Unreported)
	if least := min(count.Rate, PlainRate).Items(s.Items); least > count.Tokens {
		count.Tokens = least
		count.Reported = false
	}
	return count
}

// uncutRequests returns the requests with the usage that they would have had without a proxy's markers.
func uncutRequests(s *transcript.Segment) []transcript.Request {
	if !slices.ContainsFunc(s.Requests, func(r transcript.Request) bool { return r.Removed > 0 }) {
		return s.Requests
	}
	requests := slices.Clone(s.Requests)
	for n := range requests {
		requests[n].Input = limits.Add(requests[n].Input, requests[n].Removed)
	}
	return requests
}

// withoutReplaced is the size of the last request's items. Its usage is more than that if it counted outputs that are now
// markers, as in a copy that was rewound to before it was made. The estimate of that size tells whether it did.
func withoutReplaced(s *transcript.Segment, last transcript.Request, estimate int64, rate Rate) int64 {
	if s.LastRewritten() >= 0 {
		return last.Input
	}
	replaced := rate.Text(replacedBytes(s.Items[min(s.Requests[0].Items, last.Items):last.Items]))
	if last.Input-estimate > replaced/2 {
		return max(last.Input-replaced, min(estimate, last.Input))
	}
	return last.Input
}

// fittingRate is the highest rate at which all that the history has grown by fits in a last request of this many tokens.
func fittingRate(s *transcript.Segment, rate Rate, tokens int64) Rate {
	first, last := s.Requests[0], s.Requests[len(s.Requests)-1]
	grown := sizeOf(s.Items[first.Items:max(last.Items, first.Items)])
	bytes := grown.Results + grown.Other
	if bytes <= enoughBytes {
		return rate
	}
	room := tokens - grown.Images - firstSize(s, rate)
	return max(Rate(room)/Rate(bytes), lowestRate)
}

// firstSize is the size of the first request's items. A copy may have put markers among those that a compaction preserved.
// If the usage has no room for their outputs, they were markers already, as after a cut in the place of a summary.
func firstSize(s *transcript.Segment, rate Rate) int64 {
	first := s.Requests[0]
	tokens := limits.Add(first.Input, first.Removed)
	held := s.Items[:first.Items]
	if first.Rewritten || sizeWhenNew(held).tokens(rate) > tokens {
		return tokens
	}
	return tokens - rate.Text(replacedBytes(held))
}

// LessThinking is the count of a history whose copy will send none of its thinking.
func (c Count) LessThinking(s *transcript.Segment) Count {
	if c.Reported { // an estimate has no thinking in it
		c.Withheld = carriedThinking(&transcript.Segment{Items: s.Items, Requests: uncutRequests(s)}, c.Rate)
	}
	return c
}

// Unlisted is the part of the fixed prompt that a history's items do not hold. Just after a client's
// compaction no usage says so, and it is taken to be as it was when the session began.
func Unlisted(s *transcript.Segment, rate Rate) int64 {
	if len(s.Requests) > 0 {
		return limits.Sub(firstSize(s, rate), rate.Items(s.Items[:s.Requests[0].Items]))
	}
	fixed := s.Fixed
	for i := range s.Items {
		if s.Items[i].Kind == transcript.Context {
			fixed = limits.Sub(fixed, rate.Item(&s.Items[i]))
		}
	}
	return fixed
}

// Fell reports whether a prompt is more than a tenth smaller than the one before it, which growth can't explain.
func Fell(before, after int64) bool { return after < before-before/10 }

func usageFell(requests []transcript.Request) bool {
	for i := 1; i < len(requests); i++ {
		if Fell(requests[i-1].Input, requests[i].Input) {
			return true
		}
	}
	return false
}
