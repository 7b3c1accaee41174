package replay

import "slices"

// An edit is blind if the agent could see its old text when it made it, and after the cuts could not have. The agent would
// have had to fetch that text again, at the cost of a request. It may fetch more, so this is the least that cuts cost.

const (
	// fetchOutput is the price of the answer that makes such a fetch, in plain input tokens.
	fetchOutput = 500
	// carriedFor is how many requests are taken to carry what was fetched.
	carriedFor = 30
)

// blindness is how many edits were blind, and what their fetches cost, in plain input tokens and in dollars.
type blindness struct {
	edits   int
	cost    int64
	dollars Dollars
}

func (o *Outcome) blindEdits(counted selection) (total blindness, err error) {
	for cuts := o.placed; len(cuts) > 0; {
		own := 1
		for own < len(cuts) && cuts[own].segment == cuts[0].segment {
			own++
		}
		if err := o.addBlindEdits(&total, cuts[:own], counted); err != nil {
			return blindness{}, err
		}
		cuts = cuts[own:]
	}
	return total, nil
}

// addBlindEdits follows the cuts of one segment.
func (o *Outcome) addBlindEdits(total *blindness, cuts []placed, counted selection) error {
	s, first := cuts[0].segment, cuts[0].first
	edits, err := s.edits()
	gone := map[int]bool{}
	for _, e := range edits {
		for ; len(cuts) > 0 && cuts[0].items <= e.at; cuts = cuts[1:] {
			for _, m := range cuts[0].markers {
				gone[m.Item] = true
			}
		}
		source, isBlind := e.source(gone)
		if !isBlind {
			continue
		}
		delete(gone, source)
		n := s.requestAnsweredBy(e.at)
		if !counted.has(first + n) {
			continue
		}
		r := &s.requests[n]
		pricing := r.live.Pricing
		fetched := float64(s.rate.Item(&s.whole.Items[source]))
		request := float64(o.Requests[first+n].Sent)*pricing.Read + fetchOutput
		cost := int64(request + fetched*(pricing.Cache(r.HourCache).Write+carriedFor*pricing.Read))
		total.edits++
		total.cost += cost
		total.dollars.add(r.inputDollars(cost))
	}
	return err
}

// source returns the result that the agent would fetch for an edit: of those that are gone, the newest with most of its lost lines.
func (e edit) source(gone map[int]bool) (source int, isBlind bool) {
	lost := map[int]int{}
	for _, results := range e.lines {
		if slices.ContainsFunc(results, func(i int) bool { return !gone[i] }) {
			continue
		}
		for _, i := range results {
			lost[i]++
			if !isBlind || lost[i] > lost[source] || lost[i] == lost[source] && i > source {
				source = i
			}
			isBlind = true
		}
	}
	return source, isBlind
}
