package admit

import (
	"cmp"
	"slices"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Request is a plan that asks to be admitted.
type Request struct {
	Edits []transcript.Edit
	// Markers returns the text for each of the results, given by ascending position, that the edits elide.
	Markers func(items []int) ([]string, error)
	// Cache holds the thresholds that a request is given if the plan is a cache edit. The gate adds the tools to exclude.
	Cache *transcript.CacheEdit
}

// Prior holds the edits that a history gets whatever the plan.
type Prior struct {
	// Earlier are markers that a provider has already seen. They apply however recent their results are.
	Earlier []transcript.Replacement
	// Restored give "file unchanged" results the text that they point at.
	Restored []transcript.Replacement
	// Withhold holds the positions of thinking to leave out.
	Withhold []int
}

// Selection is a request that keeps every rule about items. It is not yet bytes.
type Selection struct {
	gate    *Gate
	elided  []transcript.Replacement
	change  transcript.Change
	control transcript.Op
}

// Select checks a request against the history that the gate has been shown. A refusal is a *Refusal.
func (g *Gate) Select(r Request) (*Selection, error) {
	s := &Selection{gate: g}
	named, err := s.readEdits(r.Edits)
	if err != nil {
		return nil, err
	}
	s.elided, err = markersFor(g.shown.Items, named, r.Markers)
	if err != nil {
		return nil, err
	}
	if s.control == transcript.OpCacheEdit && r.Cache != nil {
		s.change.Cache = g.limitCacheEdit(*r.Cache)
	}
	s.change.Replace = s.elided
	return s, nil
}

// With returns the selection together with the edits that its history got before, once those are checked too.
func (s *Selection) With(prior Prior) (*Selection, error) {
	items := s.gate.shown.Items
	if err := checkPrior(items, prior); err != nil {
		return nil, err
	}
	replace := slices.Concat(s.elided, prior.Earlier, prior.Restored)
	slices.SortFunc(replace, func(a, b transcript.Replacement) int { return cmp.Compare(a.Item, b.Item) })
	for i := 1; i < len(replace); i++ {
		if item := replace[i].Item; item == replace[i-1].Item {
			return nil, refuse(NamedOnce, "result %q is replaced twice", items[item].ID)
		}
	}
	with := *s
	with.change.Replace = replace
	with.change.Withhold = slices.Compact(slices.Sorted(slices.Values(prior.Withhold)))
	return &with, nil
}

// Elided returns the markers that the edits add, by ascending position.
func (s *Selection) Elided() []transcript.Replacement { return slices.Clone(s.elided) }

// Keep returns the reason why the gate would refuse to elide the result at position i, however old it is.
func (s *Selection) Keep(i int) transcript.Keep { return s.gate.Keep(i) }

// Summary returns the text of the plan's summary, if it has one.
func (s *Selection) Summary() string { return s.change.Summary }

// Control returns the plan's op if it is a provider control or a cache edit, and otherwise "".
func (s *Selection) Control() transcript.Op { return s.control }

var kinds = map[transcript.Op]limits.EditKind{
	transcript.OpElide:           limits.Elide,
	transcript.OpSummary:         limits.Summary,
	transcript.OpProviderCompact: limits.ProviderControl,
	transcript.OpCacheEdit:       limits.CacheEdit,
}

// readEdits checks each edit and returns the positions of the results to elide.
func (s *Selection) readEdits(edits []transcript.Edit) ([]int, error) {
	if !limits.PlanFits(0, len(s.gate.shown.Items)) {
		return nil, refuse(ItemLimit, "%v", transcript.ErrTooManyItems)
	}
	var tally limits.Tally
	for n, edit := range edits {
		if err := checkShape(n+1, edit); err != nil {
			return nil, err
		}
		var verdict limits.Verdict
		tally, verdict = tally.Add(kinds[edit.Op], int64(len(edit.Text)))
		if verdict != limits.Accepted {
			return nil, refuseEdit(verdict, edits, n)
		}
		if edit.Op == transcript.OpSummary {
			s.change.Summary = edit.Text
		}
		if tally.Control {
			s.control = edit.Op
		}
	}
	named, err := s.gate.resolve(edits)
	if s.control != "" { // a cache edit's calls are advice to the provider
		return nil, err
	}
	return named, err
}

func markersFor(items []transcript.Item, named []int, write func([]int) ([]string, error)) ([]transcript.Replacement, error) {
	if len(named) == 0 {
		return nil, nil
	}
	texts, err := write(named)
	if err != nil {
		return nil, err
	}
	elided := make([]transcript.Replacement, len(named))
	for n, i := range named {
		item, text := &items[i], texts[n]
		if bare := marker.Bare(item.Bytes); len(text) < len(bare) || text[:len(bare)] != bare {
			return nil, refuse(MarkerText, "the text for result %q is not its marker", item.ID)
		}
		if item.ImageTokens == 0 && int64(len(text)) >= item.Sent {
			return nil, refuse(Smaller, "result %q, of %d bytes, is no larger than its marker", item.ID, item.Sent)
		}
		elided[n] = transcript.Replacement{Item: i, Text: text}
	}
	return elided, nil
}

// checkPrior checks that each prior edit is of its own kind of item.
func checkPrior(items []transcript.Item, prior Prior) error {
	is := func(i int, kind transcript.Kind) bool { return i >= 0 && i < len(items) && items[i].Kind == kind }
	for _, earlier := range prior.Earlier {
		if !is(earlier.Item, transcript.Result) || !marker.Starts([]byte(earlier.Text)) {
			return refuse(OnlyOutput, "an earlier cut at item %d is not a marker on a result", earlier.Item)
		}
	}
	for _, restored := range prior.Restored {
		if !is(restored.Item, transcript.Result) || !items[restored.Item].Unchanged {
			return refuse(OnlyOutput, `item %d is not a "file unchanged" result`, restored.Item)
		}
	}
	for _, i := range prior.Withhold {
		if !is(i, transcript.Thinking) {
			return refuse(OnlyOutput, "item %d is withheld but is not thinking", i)
		}
	}
	return nil
}
