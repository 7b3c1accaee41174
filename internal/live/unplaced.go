package live

import (
	"encoding/hex"
	"slices"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// A cut in archive format 1 has no position. It applies to any history that has a result with the same call id and output.

// unplacedKeys are the keys under which the store may have such cuts for the history: its call ids, and the hash of its
// first prompt for the records that hold only thinking.
func (h *history) unplacedKeys() []string {
	keys := []string{hex.EncodeToString(h.firstPrompt[:])}
	for i := range h.items {
		if h.items[i].Kind == transcript.Result {
			keys = append(keys, h.items[i].ID)
		}
	}
	return keys
}

// unplacedMarkers returns the markers that such cuts have for the call id of the result at position i.
func (h *history) unplacedMarkers(i int) []*cutResult {
	item := &h.items[i]
	entries := h.earlier.markers[resultKey{call: item.ID, repeat: anyRepeat}]
	if len(entries) == 0 || item.Repeat() == 0 && isRandom(item.ID) {
		return entries
	}
	return slices.DeleteFunc(slices.Clone(entries), func(entry *cutResult) bool {
		related := entry.cut.Conversation.Session == h.session || entry.cut.Opening == h.firstPrompt
		// A result that repeats both the id and the output of one that was cut is a new fetch of it.
		used := item.Repeat() > 0 && slices.ContainsFunc(h.marked, func(old *cutResult) bool { return old.Call == entry.Call && old.Hash == entry.Hash })
		return used || !related && !isRandom(item.ID)
	})
}
