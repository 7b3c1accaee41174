package live

import (
	"hash/maphash"
	"math/bits"
	"slices"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// spellingSeed is the seed of every [cutResult.spelling].
var spellingSeed = maphash.MakeSeed()

// recallMarker gives the result at position i the marker of an earlier cut, if it has had one.
func (h *history) recallMarker(i int) {
	entry := h.earlierCut(i)
	if entry == nil {
		return
	}
	// A result that repeats both the id and the output of one that was cut is a new fetch of it.
	if h.items[i].Keep == transcript.KeepSharedID && slices.Contains(h.marked, entry) {
		return
	}
	h.addMarker(i, entry)
}

// earlierCut finds the oldest cut of the result at position i, by its call id and its output. It may be nil.
func (h *history) earlierCut(i int) *cutResult {
	id := h.items[i].ID
	entries := h.index.markersOf(id)
	unrelated := func(entry *cutResult) bool {
		return entry.origin.session != h.origin.session && entry.origin.firstPrompt != h.origin.firstPrompt
	}
	if slices.ContainsFunc(entries, unrelated) && !isRandom(id) {
		entries = slices.DeleteFunc(slices.Clone(entries), unrelated)
	}
	if len(entries) == 0 {
		return nil
	}
	spelling := maphash.Bytes(spellingSeed, h.raw(i).Raw)
	if entries[0].spelling.Load() == spelling {
		return entries[0]
	}
	hash := h.output(i).Hash()
	for _, entry := range entries {
		if entry.hash == hash {
			entry.spelling.Store(spelling)
			return entry
		}
	}
	return nil
}

// isRandom reports whether a call id has a long and varied word in it. Some servers just count their calls,
// so that unrelated sessions have the same ids, and may well read the same file under one of them.
func isRandom(id string) bool {
	const longWord, fewestKinds = 16, 7
	var length int
	var kinds uint64
	for _, r := range id {
		if r == '_' || r == '.' || r == ':' {
			length = 0
			kinds = 0
			continue
		}
		length++
		kinds |= 1 << (r % 64)
		if length >= longWord && bits.OnesCount64(kinds) >= fewestKinds {
			return true
		}
	}
	return false
}
