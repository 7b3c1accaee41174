package live

import (
	"context"
	"errors"
	"slices"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// An archive can be deleted, replaced, repaired or pruned under a running proxy. The markers must stay as they are, and
// must still lead to their originals. Each request carries those, so they are stored again from it.

// storeLostCuts stores again the history's cuts that the store has lost, unless the user had it forget them.
func (e *requestEdit) storeLostCuts(ctx context.Context) {
	h, c := e.history, e.conversation
	for _, cut := range h.earlier.all {
		if !cut.lost.Load() {
			continue
		}
		originals := h.originalsOf(cut)
		if cut.isErased(originals) || len(originals) == 0 && !h.needsRecordOf(cut) {
			continue
		}
		stored, err := e.storeAgain(ctx, cut, originals)
		switch {
		case errors.Is(err, archive.ErrErased):
			cut.noteErased(originals)
			c.editor.notice(erasedMarkers)
		case err != nil:
			c.editor.notice("The archive lacks a cut that still applies, and it could not be stored: %v", err)
			return
		default:
			h.replaceCut(cut, h.index.add(stored))
			c.Logf("A cut that the archive lacked was stored, with %d outputs.", len(stored.Results))
		}
	}
}

// storeAgain stores a lost cut with those of its originals that were not erased. If there are none, it fails with [archive.ErrErased].
func (e *requestEdit) storeAgain(ctx context.Context, cut *knownCut, originals []transcript.Original) (archive.Cut, error) {
	store := e.conversation.editor.store
	bars, err := store.Bars(ctx)
	if err != nil {
		return archive.Cut{}, err
	}
	allowed := slices.DeleteFunc(slices.Clone(originals), func(o transcript.Original) bool {
		output, _ := content.Read(e.history.t.Doc, o.Item) // it has just been read
		return bars.HasOutput(o.Item.ID, output)
	})
	if len(allowed) == 0 && len(originals) > 0 {
		return archive.Cut{}, archive.ErrErased
	}
	return store.AddCut(ctx, cut.Cut, e.history.t.Doc, allowed)
}

// originalsOf returns the outputs for which the history is sent with a cut's markers, if it has them as they were cut.
func (h *history) originalsOf(cut *knownCut) []transcript.Original {
	var originals []transcript.Original
	for n, entry := range h.marked {
		i := h.edits.Earlier[n].Item
		if entry.cut == cut && !entry.Erased && h.output(i).Hash() == entry.Hash {
			originals = append(originals, transcript.Original{Hash: entry.Hash, Bare: entry.Bare, Subject: entry.Subject, Item: &h.items[i], Marker: entry.Marker})
		}
	}
	return originals
}

// needsRecordOf reports whether the history depends on a lost cut of which the store has no other record.
func (h *history) needsRecordOf(cut *knownCut) bool {
	stored := slices.ContainsFunc(h.earlier.all, func(other *knownCut) bool { return other.Name == cut.Name && !other.lost.Load() })
	return h.reliedOn[cut] && !stored
}

// replaceCut has the history rely on the record that was stored from the originals of a lost cut.
func (h *history) replaceCut(lost, stored *knownCut) {
	next := 0
	for n, entry := range h.marked {
		if entry.cut == lost && next < len(stored.results) && stored.results[next].Hash == entry.Hash {
			h.marked[n] = &stored.results[next]
			h.marked[n].sent.Store(entry.sent.Load())
			next++
		}
	}
	delete(h.reliedOn, lost)
	h.reliedOn[stored] = true
}
