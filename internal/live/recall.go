package live

import (
	"bytes"
	"hash/maphash"
	"slices"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/client/wording"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// earlierCuts are the cuts that apply to one history, listed by what they change. Each list is by precedence.
type earlierCuts struct {
	all      []*knownCut
	markers  map[resultKey][]*cutResult
	restored map[resultKey][]restoration
	withheld map[thinkingKey]*knownCut
	seals    map[archive.Hash]*knownCut
}

// resultKey names a result within a history: by its call id, and by how many results before it have that id.
type resultKey struct {
	call   string
	repeat int
}

// anyRepeat is the repeat of the results of a cut without a position, which knows only their call ids.
const anyRepeat = -1

func keyOf(item *transcript.Item) resultKey { return resultKey{call: item.ID, repeat: item.Repeat()} }

// restoration is the output that a cut gave to a "file unchanged" result.
type restoration struct {
	cut  *knownCut
	hash archive.Hash
}

func newEarlierCuts() earlierCuts {
	return earlierCuts{
		markers: map[resultKey][]*cutResult{}, restored: map[resultKey][]restoration{},
		withheld: map[thinkingKey]*knownCut{}, seals: map[archive.Hash]*knownCut{},
	}
}

// reset empties the lists, and keeps their room.
func (e *earlierCuts) reset() {
	e.all = nil
	clear(e.markers)
	clear(e.restored)
	clear(e.withheld)
	clear(e.seals)
}

// add lists a cut after those that it has.
func (e *earlierCuts) add(cut *knownCut) {
	key := func(call string, repeat int) resultKey {
		if !cut.isPlaced() {
			repeat = anyRepeat
		}
		return resultKey{call: call, repeat: repeat}
	}
	e.all = append(e.all, cut)
	for i := range cut.results {
		r := &cut.results[i]
		k := key(r.Call, r.Repeat)
		e.markers[k] = append(e.markers[k], r)
	}
	for _, r := range cut.Restored {
		k := key(r.Call, r.Repeat)
		e.restored[k] = append(e.restored[k], restoration{cut: cut, hash: r.Hash})
	}
	for _, block := range cut.Withheld {
		if e.withheld[thinkingKey(block)] == nil {
			e.withheld[thinkingKey(block)] = cut
		}
	}
	if e.seals[cut.Seal] == nil {
		e.seals[cut.Seal] = cut
	}
}

// reaches reports whether a cut may have changed the item at position i: it can't have changed one that came after it.
func (h *history) reaches(cut *knownCut, i int) bool {
	return !cut.isPlaced() || i < h.path.endAt(cut.Position)
}

// spellingSeed is the seed of every [cutResult.spelling].
var spellingSeed = maphash.MakeSeed()

// recallMarker gives the result at position i the marker of an earlier cut, if it has had one.
func (h *history) recallMarker(i int) {
	entries := h.earlier.markers[keyOf(&h.items[i])]
	if unplaced := h.unplacedMarkers(i); len(unplaced) > 0 {
		entries = slices.Concat(unplaced, entries)
	}
	if len(entries) == 0 {
		return
	}
	spelling := maphash.Bytes(spellingSeed, h.raw(i).Raw)
	var hash archive.Hash
	if entries[0].spelling.Load() == spelling {
		hash = entries[0].Hash
	} else {
		hash = h.output(i).Hash()
	}
	for _, entry := range entries {
		if entry.Hash == hash && h.reaches(entry.cut, i) {
			entry.spelling.Store(spelling)
			h.addMarker(i, entry, entry.Marker)
			return
		}
	}
	h.recallWithOtherReminders(i, entries)
}

// recallWithOtherReminders finds a result that has changed only in its reminders, as each does in Claude Code when the
// model changes. Its marker is then followed by those that it has now.
func (h *history) recallWithOtherReminders(i int, entries []*cutResult) {
	output := h.output(i)
	bare := output.Bare()
	for _, entry := range entries {
		if entry.Bare == bare && h.reaches(entry.cut, i) {
			marker := bytes.TrimSuffix(wording.BeforeReminder([]byte(entry.Marker)), []byte("\n\n"))
			h.addMarker(i, entry, string(marker)+output.Reminders())
			return
		}
	}
}
