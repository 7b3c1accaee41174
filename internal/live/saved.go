package live

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// A client saves its history whole, so its file shows nothing of the cuts that a proxy made. They are found as the proxy
// finds them, by the history's positions. But a file is not the request: a client may save a prompt or a long output in
// another form than it sends. So a cut that the session is known to have used is also placed by its time.

// SavedCuts returns the cuts that a proxy has made in the live history of a saved session, oldest first.
// used are the IDs of the cuts that the session's requests have had, on any of its branches.
func SavedCuts(ctx context.Context, store *archive.Archive, t *engine.Transcript, used []int64) ([]transcript.LiveCut, error) {
	h := &history{t: t, path: path{byStem: map[transcript.Position]int{}}}
	h.extend(len(t.Items))
	if h.err != nil {
		return nil, h.err
	}
	stored, err := h.storedCuts(ctx, store, used)
	if err != nil {
		return nil, err
	}
	copied := 0 // how many items the history had when it became a copy
	if n := t.LastRewritten(); n >= 0 {
		copied = t.Requests[n].Items
	}
	var placed []placedCut
	for i := range stored {
		cut := &stored[i]
		isUsed := slices.Contains(used, cut.ID)
		items := h.path.endAt(cut.Position)
		if items == 0 && isUsed {
			items = itemsSentAt(t.Items, cut.At)
		}
		// The cuts of a copy's source are not the copy's until it goes through a proxy itself.
		if items > copied || items > 0 && isUsed {
			placed = append(placed, placedCut{cut, items})
		}
	}
	return withMarkers(t.Items, withoutTakenBack(placed, t.Meta.Model)), nil
}

// placedCut is a stored cut, with the number of items that its request held.
type placedCut struct {
	*archive.Cut
	items int
}

// storedCuts reads the cuts that were made on the history's way, and those with these IDs. It leaves out any that is damaged.
func (h *history) storedCuts(ctx context.Context, store *archive.Archive, ids []int64) ([]archive.Cut, error) {
	var query archive.CutQuery
	for _, s := range h.path.steps {
		query.Positions = append(query.Positions, s.position.Stem())
	}
	cuts, err := store.FindCuts(ctx, query)
	if err != nil && !errors.As(err, new(archive.DamagedCutError)) {
		return nil, err
	}
	isRead := func(id int64) bool {
		return slices.ContainsFunc(cuts, func(cut archive.Cut) bool { return cut.ID == id })
	}
	others, err := store.CutsByID(ctx, slices.DeleteFunc(slices.Clone(ids), isRead))
	if err != nil && !errors.As(err, new(archive.DamagedCutError)) {
		return nil, err
	}
	return append(cuts, others...), nil
}

// itemsSentAt is how many items the request held that was waiting for its answer at this time, or 0 if none was.
// At the time of a request on a rewound branch, the history that was kept was waiting for a prompt instead.
func itemsSentAt(items []transcript.Item, at time.Time) int {
	waiting := false
	for i := range items {
		item := &items[i]
		switch {
		case item.Kind == transcript.Context:
		case item.At <= at.UnixMilli():
			waiting = !item.Kind.Answer()
		case waiting && item.Kind.Answer():
			return i
		default:
			return 0
		}
	}
	return 0
}

func withoutTakenBack(cuts []placedCut, model string) []placedCut {
	var takenBack []archive.Hash
	for _, cut := range cuts {
		if cut.Refused && cut.Model == model {
			takenBack = append(takenBack, cut.TakesBack...)
		}
	}
	return slices.DeleteFunc(cuts, func(cut placedCut) bool { return slices.Contains(takenBack, cut.Name) })
}

// withMarkers finds each cut's results among the items, and leaves out the cuts that have none there.
// It goes by their call ids, since the output in a file may be longer than the one that was sent.
func withMarkers(items []transcript.Item, cuts []placedCut) []transcript.LiveCut {
	whole := map[resultKey]int{}
	for i := range items {
		if items[i].Kind == transcript.Result && items[i].Keep != transcript.KeepMarker {
			whole[keyOf(&items[i])] = i
		}
	}
	slices.SortFunc(cuts, func(a, b placedCut) int { return cmp.Or(cmp.Compare(a.items, b.items), cmp.Compare(a.ID, b.ID)) })
	var found []transcript.LiveCut
	for _, cut := range cuts {
		var markers []transcript.Replacement
		for _, result := range cut.Results {
			key := resultKey{call: result.Call, repeat: result.Repeat}
			if i, isWhole := whole[key]; isWhole && i < cut.items {
				markers = append(markers, transcript.Replacement{Item: i, Text: result.Marker})
				delete(whole, key)
			}
		}
		if len(markers) > 0 {
			found = append(found, transcript.LiveCut{At: cut.At, Items: cut.items, Markers: markers})
		}
	}
	return found
}
