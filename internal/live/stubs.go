package live

import (
	"cmp"
	"context"
	"slices"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// A client that does not know of our cuts may answer a repeated read with a stub: "file unchanged, see the earlier
// read". While that read is whole, the gate keeps it so. If it has already been cut, the stub is given its text instead.

// recallRestored gives the result at position i the text that it was given before, and reports whether there is one.
func (h *history) recallRestored(ctx context.Context, i int) bool {
	item := &h.items[i]
	if !item.Unchanged {
		return false
	}
	unplaced := h.earlier.restored[resultKey{call: item.ID, repeat: anyRepeat}]
	for _, entry := range slices.Concat(unplaced, h.earlier.restored[keyOf(item)]) {
		if !h.reaches(entry.cut, i) {
			continue
		}
		if text, found := h.originalText(ctx, entry.hash); found {
			h.restore(i, text)
			h.reliedOn[entry.cut] = true
			return true
		}
	}
	return false
}

// originalText returns an output that was cut. The history has it, unless the client has since compacted it away.
func (h *history) originalText(ctx context.Context, hash archive.Hash) (text []byte, found bool) {
	for n, entry := range h.marked {
		if entry.Hash == hash {
			return h.output(h.edits.Earlier[n].Item).Text, true
		}
	}
	return h.index.original(ctx, hash)
}

// restoreNewStubs gives their text to the stubs, from a position on, that are being sent for the first time and point
// at a result that is cut. One that the model has already seen stays as it was.
func (h *history) restoreNewStubs(from int) []archive.Restoration {
	var restorations []archive.Restoration
	for i := max(from, afterLastAnswer(h.items)); i < len(h.items); i++ {
		if h.editOf[i].made {
			continue
		}
		read, points, err := h.cutter.PointsAt(i)
		h.err = cmp.Or(h.err, err)
		if !points || !h.isCut(read) || h.items[read].ImageTokens > 0 {
			continue
		}
		original := h.output(read)
		h.restore(i, original.Text)
		restorations = append(restorations, archive.Restoration{Call: h.items[i].ID, Repeat: h.items[i].Repeat(), Hash: original.Hash()})
	}
	return restorations
}

// isCut reports whether one of our edits has put a marker in the place of the result at position i.
func (h *history) isCut(i int) bool {
	return h.editOf[i].made && h.cutter.Keep(i) == transcript.KeepMarker
}

// restore replaces a stub by a text. The stub's own reminders stay.
func (h *history) restore(stub int, text []byte) {
	r := transcript.Replacement{Item: stub, Text: string(text) + h.output(stub).Reminders()}
	h.edits.Restored = append(h.edits.Restored, r)
	h.editOf[stub] = itemEdit{made: true, text: r.Text}
	h.cutter.NoteRestored(r)
}
