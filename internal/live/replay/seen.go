package replay

import (
	"slices"

	"github.com/gobstopper/gobstopper/internal/live"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// A fork and a copy repeat the requests of their source, which were sent only once.

// Seen holds the requests of the recordings that have been counted so far. The zero value is empty.
type Seen struct{ requests map[requestName]bool }

// requestName is a request's answer and, where other sessions may have the same, its time.
type requestName struct {
	answer transcript.Position
	at     int64
}

// selection says which of a recording's requests count, by their position in an outcome. Nil selects them all.
type selection []bool

func (s selection) has(request int) bool { return s == nil || s[request] }

// take adds a recording's requests, and selects those that were not there yet.
func (seen *Seen) take(r *Recording) (selection, error) {
	var names []requestName
	var known []bool
	for _, s := range r.segments {
		own, err := s.requestNames()
		if err != nil {
			return nil, err
		}
		names = append(names, own...)
		// Histories part and never join, so all that leads up to a known request is known, whatever times a fork gave it.
		repeated := len(own)
		for repeated > 0 && !seen.requests[own[repeated-1]] {
			repeated--
		}
		for n := range own {
			known = append(known, n < repeated)
		}
	}
	if seen.requests == nil {
		seen.requests = map[requestName]bool{}
	}
	unseen := make(selection, len(names))
	for n, name := range names {
		seen.requests[name] = true
		unseen[n] = !known[n]
	}
	if !slices.Contains(known, true) {
		return nil, nil
	}
	return unseen, nil
}

func (s *segment) requestNames() ([]requestName, error) {
	starts := make([]int, len(s.requests))
	for n := range s.requests {
		starts[n] = s.requests[n].Items
	}
	answers, err := live.NameAnswers(s.whole, starts)
	names := make([]requestName, len(answers))
	for n, answer := range answers {
		names[n].answer = answer.Position
		if !answer.Random {
			names[n].at = s.requests[n].At
		}
	}
	return names, err
}

// HasMarkers reports whether a recording holds outputs that were cut, as a copy does. Its source tells better what was sent.
func (r *Recording) HasMarkers() bool {
	isMarker := func(item transcript.Item) bool { return item.Keep == transcript.KeepMarker }
	return slices.ContainsFunc(r.segments, func(s *segment) bool { return slices.ContainsFunc(s.whole.Items, isMarker) })
}
