// Package admit is the one gate between a plan and its bytes. Whoever made the
// plan, it is checked here, and only this package can make the Plan that
// splice accepts.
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
	// KeepRecent is how many of the newest results stay; fewer than the least allowed counts as that.
	KeepRecent int
	// Markers returns the text for each of the results, given by ascending position, that the edits elide.
	Markers func(items []int) ([]string, error)
	// Earlier are replacements that a provider has already seen. They apply however recent their results are.
	Earlier []transcript.Replacement
	// Restored give "file unchanged" results the text that they point at.
	Restored []transcript.Replacement
	// Withhold holds the positions of thinking to leave out.
	Withhold []int
	// Cache holds the thresholds that a request is given if the plan is a cache edit.
	Cache *transcript.CacheEdit
}

// Selection is a request that keeps every rule about items. It is not yet bytes.
type Selection struct {
	index   *transcript.Index
	elided  []transcript.Replacement
	change  transcript.Change
	control transcript.Op
}

// Select checks a request against the index. A refusal is a *Refusal.
func Select(index *transcript.Index, r Request) (*Selection, error) {
	s := &Selection{index: index}
	named, err := s.readEdits(r)
	if err != nil {
		return nil, err
	}
	if s.elided, err = markersFor(index.Items, named, r.Markers); err != nil {
		return nil, err
	}
	if err := checkCarried(index.Items, r); err != nil {
		return nil, err
	}
	if s.control == transcript.OpCacheEdit && r.Cache != nil {
		cache := *r.Cache
		cache.KeepRecent, s.change.Cache = max(cache.KeepRecent, limits.MinKeepRecent), &cache
	}
	s.change.Withhold = slices.Compact(slices.Sorted(slices.Values(r.Withhold)))
	s.change.Replace = slices.Concat(s.elided, r.Earlier, r.Restored)
	slices.SortFunc(s.change.Replace, func(a, b transcript.Replacement) int { return cmp.Compare(a.Item, b.Item) })
	for i := 1; i < len(s.change.Replace); i++ {
		if item := s.change.Replace[i].Item; item == s.change.Replace[i-1].Item {
			return nil, refuse(NamedOnce, "result %q is replaced twice", index.Items[item].ID)
		}
	}
	return s, nil
}

// Elided returns the markers that the edits add, by ascending position.
func (s *Selection) Elided() []transcript.Replacement { return slices.Clone(s.elided) }

// Keep returns the reason why the gate would refuse to elide the result at position i, however old it is.
func (s *Selection) Keep(i int) transcript.Keep { return s.index.Items[i].Keep }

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
func (s *Selection) readEdits(r Request) ([]int, error) {
	if !limits.PlanFits(0, len(s.index.Items)) {
		return nil, refuse(ItemLimit, "%v", transcript.ErrTooManyItems)
	}
	var tally limits.Tally
	for n, edit := range r.Edits {
		if err := checkShape(n+1, edit); err != nil {
			return nil, err
		}
		var verdict limits.Verdict
		if tally, verdict = tally.Add(kinds[edit.Op], int64(len(edit.Text))); verdict != limits.Accepted {
			return nil, refuseEdit(verdict, r.Edits, n)
		}
		if edit.Op == transcript.OpSummary {
			s.change.Summary = edit.Text
		}
		if tally.Control {
			s.control = edit.Op
		}
	}
	named, err := resolve(s.index, r.Edits, r.KeepRecent)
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

// checkCarried checks the parts of a request that come from earlier decisions and not from its edits.
func checkCarried(items []transcript.Item, r Request) error {
	is := func(i int, kind transcript.Kind) bool { return i >= 0 && i < len(items) && items[i].Kind == kind }
	for _, earlier := range r.Earlier {
		if !is(earlier.Item, transcript.Result) || !marker.Starts([]byte(earlier.Text)) {
			return refuse(OnlyOutput, "an earlier cut at item %d is not a marker on a result", earlier.Item)
		}
	}
	for _, restored := range r.Restored {
		if !is(restored.Item, transcript.Result) || !items[restored.Item].Unchanged {
			return refuse(OnlyOutput, `item %d is not a "file unchanged" result`, restored.Item)
		}
	}
	for _, i := range r.Withhold {
		if !is(i, transcript.Thinking) {
			return refuse(OnlyOutput, "item %d is withheld but is not thinking", i)
		}
	}
	return nil
}
