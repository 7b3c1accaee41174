package live

import (
	"cmp"
	"crypto/rand"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// knownCut is a cut in an editor's memory, from where it applies whatever happens to the store.
type knownCut struct {
	archive.Cut
	// results has an entry for each of Cut.Results.
	results []cutResult
	// lost is set while the store lacks the cut or its originals. erased is set once the store has refused it as erased,
	// and erasedOutputs has, as its keys, the hashes of the originals that it was refused with.
	lost, erased  atomic.Bool
	erasedOutputs sync.Map
	// acceptedBy has the models that have answered a request with the cut, as its keys. All records of one cut share it.
	acceptedBy *sync.Map
}

// cutResult is what a cut decided for one result.
type cutResult struct {
	*archive.CutResult
	cut *knownCut
	// spelling is a quick hash of a JSON value that is known to hold the output. It saves decoding it again.
	spelling atomic.Uint64
	// sent is set once this editor has sent the marker.
	sent atomic.Bool
}

// newKnownCut takes a cut from the store, or one that could not be stored and so has no ID.
func newKnownCut(cut archive.Cut) *knownCut {
	known := &knownCut{Cut: cut, results: make([]cutResult, len(cut.Results)), acceptedBy: new(sync.Map)}
	for i := range known.results {
		known.results[i].CutResult = &known.Results[i]
		known.results[i].cut = known
	}
	known.lost.Store(cut.ID == 0)
	return known
}

// unstored names a record that the store could not take.
func unstored(record archive.Cut, originals []transcript.Original) archive.Cut {
	for _, o := range originals {
		record.Results = append(record.Results, archive.ResultOf(o))
	}
	rand.Read(record.Name[:])
	return record
}

// isPlaced reports whether the cut has a position. One from archive format 1 has none.
func (c *knownCut) isPlaced() bool { return c.Position != transcript.Position{} }

func (c *knownCut) wasAcceptedBy(model string) bool {
	_, found := c.acceptedBy.Load(model)
	return found
}

// noteErased notes that the store has refused the cut with these originals, since the user has erased them.
func (c *knownCut) noteErased(originals []transcript.Original) {
	for _, o := range originals {
		c.erasedOutputs.Store(o.Hash, struct{}{})
	}
	c.erased.Store(true)
}

// isErased reports whether the store is known to refuse the cut with these originals.
// It may have other ones by now, if a later record that held those was lost too.
func (c *knownCut) isErased(originals []transcript.Original) bool {
	return c.erased.Load() && !slices.ContainsFunc(originals, func(o transcript.Original) bool {
		_, erased := c.erasedOutputs.Load(o.Hash)
		return !erased
	})
}

// sortByPrecedence puts first the cut whose marker is sent if several have one for a result. That is the store's order,
// so where two proxies cut one result at once, all then use the same marker.
func sortByPrecedence(cuts []*knownCut) {
	var held, lost []*knownCut
	slices.SortStableFunc(cuts, func(a, b *knownCut) int { return cmp.Compare(a.ID, b.ID) })
	for _, cut := range cuts {
		if cut.lost.Load() {
			lost = append(lost, cut)
		} else {
			held = append(held, cut)
		}
	}
	copy(cuts, slices.Concat(held, lost))
}
