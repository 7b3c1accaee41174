package live

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gobstopper/gobstopper/internal/archive"
)

// unstored is the ID of a cut that the store could not take.
const unstored = 0

// cutIndex holds every cut in the store, of every conversation, so that a fork finds its parent's, and so
// that they still apply if the store fails.
type cutIndex struct {
	store *timedStore
	// base, if any, holds cuts that count as made before all of these. Shadow mode has the real ones there.
	base *cutIndex
	// tried is set once the store has been asked for its cuts.
	tried atomic.Bool

	mu sync.RWMutex
	// loaded is the ID of the last cut that was read from the store.
	loaded int64
	// markers and restored are by call id, oldest cut first. A list is never changed, only replaced.
	markers, restored map[string][]*cutResult
	// withheld and seals give the ID of the cut that each thinking key and each seal is from.
	withheld map[thinkingKey]int64
	seals    map[archive.Hash]int64
}

// origin says which history a request, or a cut, belongs to.
type origin struct {
	session     string
	firstPrompt archive.Hash
}

// cutResult is what a cut decided for one result.
type cutResult struct {
	cut    int64
	origin origin
	// hash is that of the output that the marker stands for, or that a "file unchanged" result is given.
	hash   archive.Hash
	marker string
	// spelling is a quick hash of a JSON value that is known to hold the output. It saves decoding it again.
	spelling atomic.Uint64
	// sent is set once this editor has sent the marker.
	sent atomic.Bool
}

func newCutIndex(store *timedStore) *cutIndex {
	return &cutIndex{
		store:   store,
		markers: map[string][]*cutResult{}, restored: map[string][]*cutResult{},
		withheld: map[thinkingKey]int64{}, seals: map[archive.Hash]int64{},
	}
}

// refresh takes in the cuts that any proxy has stored since the last time.
func (x *cutIndex) refresh() error {
	x.mu.RLock()
	loaded := x.loaded
	x.mu.RUnlock()
	timeout := x.store.timeouts.Read
	if !x.tried.Load() {
		timeout = x.store.timeouts.FirstRead
	}
	cuts, err := within(x.store, timeout, &x.store.lateReads, func(ctx context.Context, store Store) ([]archive.Cut, error) {
		return store.CutsAfter(ctx, loaded)
	})
	x.tried.Store(true)
	if len(cuts) == 0 || err != nil && !errors.Is(err, archive.ErrDamaged) {
		return err
	}
	for _, cut := range cuts {
		x.add(cut)
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.loaded = max(x.loaded, cuts[len(cuts)-1].ID)
	return err
}

// add takes in a cut, which it may have already. It returns the entry of each of the cut's results.
func (x *cutIndex) add(cut archive.Cut) []*cutResult {
	x.mu.Lock()
	defer x.mu.Unlock()
	from := origin{session: cut.Conversation.Session, firstPrompt: cut.Opening}
	entries := make([]*cutResult, len(cut.Results))
	for i, r := range cut.Results {
		entries[i] = insert(x.markers, r.Call, &cutResult{cut: cut.ID, origin: from, hash: r.Hash, marker: r.Marker})
	}
	for _, r := range cut.Restored {
		insert(x.restored, r.Call, &cutResult{cut: cut.ID, hash: r.Hash})
	}
	for _, key := range cut.Withheld {
		x.withheld[thinkingKey(key)] = cut.ID
	}
	if cut.Seal != (archive.Hash{}) {
		x.seals[cut.Seal] = cut.ID
	}
	return entries
}

// insert adds an entry to a call's list, unless that has one of the same cut, and returns the one that it holds.
// The list is in the store's order, so that where two proxies cut one result at once, all then use the same marker.
func insert(byCall map[string][]*cutResult, call string, entry *cutResult) *cutResult {
	list := byCall[call]
	i, found := slices.BinarySearchFunc(list, entry.cut, func(r *cutResult, cut int64) int { return cmp.Compare(r.cut, cut) })
	if found {
		return list[i]
	}
	byCall[call] = slices.Insert(slices.Clone(list), i, entry)
	return entry
}

// markersOf returns the cuts of results with this call id, oldest first. The caller must not change the list.
func (x *cutIndex) markersOf(call string) []*cutResult {
	x.mu.RLock()
	defer x.mu.RUnlock()
	if x.base != nil {
		return slices.Concat(x.base.markersOf(call), x.markers[call])
	}
	return x.markers[call]
}

// restorationsOf returns what "file unchanged" results with this call id were given.
func (x *cutIndex) restorationsOf(call string) []*cutResult {
	x.mu.RLock()
	defer x.mu.RUnlock()
	if x.base != nil {
		return slices.Concat(x.base.restorationsOf(call), x.restored[call])
	}
	return x.restored[call]
}

// withholdsAny reports whether any cut has withheld thinking.
func (x *cutIndex) withholdsAny() bool {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return len(x.withheld) > 0 || x.base != nil && x.base.withholdsAny()
}

// withheldBy returns the cut that withheld a thinking block.
func (x *cutIndex) withheldBy(key thinkingKey) (cut int64, found bool) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	cut, found = x.withheld[key]
	if !found && x.base != nil {
		return x.base.withheldBy(key)
	}
	return cut, found
}

// sealedBy returns the cut that left a seal.
func (x *cutIndex) sealedBy(seal archive.Hash) (cut int64, found bool) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	cut, found = x.seals[seal]
	if !found && x.base != nil {
		return x.base.sealedBy(seal)
	}
	return cut, found
}

// original reads from the store the text of an output that was cut.
func (x *cutIndex) original(hash archive.Hash) (text []byte, found bool) {
	output, err := read(x.store, func(ctx context.Context, store Store) (archive.Output, error) { return store.OutputByHash(ctx, hash) })
	if err != nil && x.base != nil {
		return x.base.original(hash)
	}
	return output.Text, err == nil
}
