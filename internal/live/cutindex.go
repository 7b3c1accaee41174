package live

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/protocol"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// cutIndex holds the cuts of the histories that an editor has served. It asks the store about each position once, and
// after that only for what is new. So neither its start nor its memory grows with the archive.
type cutIndex struct {
	store Store
	// base, if any, holds cuts that count as made before all of these. Shadow mode has the real ones there.
	base *cutIndex

	mu sync.Mutex
	// news is the last that the store gave.
	news archive.News
	// round starts at 1, and moves on when what the store said before may no longer hold, as when it was replaced.
	round  int
	places recentMap[transcript.Position, place]
	// unplaced are the cuts without a position that have been read. calls gives the round in which each call id was asked about.
	unplaced []*knownCut
	calls    recentMap[string, int]
}

// place is what is known of the positions that have one stem.
type place struct {
	// cuts were made there.
	cuts []*knownCut
	// asked is the round in which the store was last asked about it.
	asked int
	// served is set if a request ended there, and passed if a history has had an answer after it.
	served, passed bool
}

func newCutIndex(store Store) *cutIndex { return &cutIndex{store: store, round: 1} }

// read brings the index up to date for a history, with the cuts that any proxy has stored. With an error, the cuts that
// were known before still apply.
func (x *cutIndex) read(ctx context.Context, h *history) error {
	since := x.enter(h)
	news, err := x.store.CutsSince(ctx, since)
	if err != nil {
		return err
	}
	query, round := x.questions(h, news)
	cuts, damage := x.store.FindCuts(ctx, query)
	if damage != nil && !errors.As(damage, new(archive.DamagedCutError)) {
		return damage
	}
	x.takeAnswers(query, round, cuts, since, news)
	return errors.Join(damage, x.markLost(ctx, x.own(h), len(cuts) > 0))
}

// enter gives each of a history's positions a place, so that from now on any request which hears of a cut there reads it.
// It returns the last news.
func (x *cutIndex) enter(h *history) archive.News {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, s := range h.path.steps {
		x.places.use(s.position.Stem())
	}
	return x.news
}

// questions says what to ask the store, and in which round.
func (x *cutIndex) questions(h *history, news archive.News) (query archive.CutQuery, round int) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if news.Afresh {
		x.round++
	}
	for _, s := range h.path.steps {
		if stem := s.position.Stem(); x.places.use(stem).asked != x.round {
			query.Positions = append(query.Positions, stem)
		}
	}
	for _, position := range news.Positions {
		if x.places.find(position) != nil {
			query.Positions = append(query.Positions, position)
		}
	}
	if !news.HasUnplaced {
		return query, x.round
	}
	for _, call := range h.unplacedKeys() {
		if *x.calls.use(call) != x.round {
			query.Keys = append(query.Keys, call)
		}
	}
	return query, x.round
}

// takeAnswers takes in the cuts that a query found. The news that it was made for replaces the one before it.
func (x *cutIndex) takeAnswers(query archive.CutQuery, round int, cuts []archive.Cut, before, news archive.News) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, cut := range cuts {
		x.insert(cut).lost.Store(false)
	}
	for _, position := range query.Positions {
		x.places.use(position).asked = round
	}
	for _, call := range query.Keys {
		*x.calls.use(call) = round
	}
	if x.news.Newest == before.Newest { // otherwise another request has brought later news
		x.news = news
	}
}

// markLost asks the store which of these cuts it no longer holds. The search is thorough when any has just been read.
func (x *cutIndex) markLost(ctx context.Context, cuts []*knownCut, thorough bool) error {
	protocol.Step("live.markLost")
	var held []*archive.Cut
	for _, cut := range cuts {
		if !cut.lost.Load() {
			held = append(held, &cut.Cut)
		}
	}
	lost, err := x.store.LostCuts(ctx, held, thorough)
	for _, cut := range cuts {
		if slices.Contains(lost, cut.Ref()) {
			cut.lost.Store(true)
		}
	}
	return err
}

// add takes in a cut, which it may have already.
func (x *cutIndex) add(cut archive.Cut) *knownCut {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.insert(cut)
}

func (x *cutIndex) insert(cut archive.Cut) *knownCut {
	list := &x.unplaced
	if cut.Position != (transcript.Position{}) {
		list = &x.places.use(cut.Position.Stem()).cuts
	}
	for _, known := range *list {
		if known.Name == cut.Name && known.Ref() == cut.Ref() {
			return known
		}
		keepMarkersOf(known, &cut)
	}
	known := newKnownCut(cut)
	if n := slices.IndexFunc(*list, func(other *knownCut) bool { return other.Name == cut.Name }); n >= 0 {
		known.acceptedBy = (*list)[n].acceptedBy
	}
	*list = append(*list, known)
	return known
}

// own returns the cuts that were made on a history's way, and those without a position.
func (x *cutIndex) own(h *history) []*knownCut {
	x.mu.Lock()
	defer x.mu.Unlock()
	cuts := slices.Clone(x.unplaced)
	for _, s := range h.path.steps {
		if place := x.places.find(s.position.Stem()); place != nil {
			cuts = append(cuts, place.cuts...)
		}
	}
	return slices.DeleteFunc(cuts, func(cut *knownCut) bool { return cut.isPlaced() && !h.path.goesOnFrom(cut.Position) })
}

// cutsFor returns the cuts that may apply to a history, by precedence.
func (x *cutIndex) cutsFor(h *history) []*knownCut {
	cuts := x.own(h)
	sortByPrecedence(cuts)
	if x.base != nil {
		return append(x.base.cutsFor(h), cuts...)
	}
	return cuts
}

// isStranger reports whether a history has come so far without this editor that another may have cut it.
func (x *cutIndex) isStranger(h *history) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	answered := afterLastAnswer(h.items)
	// unseen counts the results that earlier requests brought, since the last one that this editor served.
	unseen := 0
	for _, s := range slices.Backward(h.path.steps) {
		if place := x.places.find(s.position.Stem()); place != nil && place.served {
			break
		}
		if s.end < answered && h.items[s.end-1].Kind == transcript.Result {
			unseen++
		}
	}
	return unseen >= limits.MinKeepRecent
}

// serve notes that a history is being sent. It reports whether its request has had an answer before.
func (x *cutIndex) serve(h *history) (passed bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	answered := afterLastAnswer(h.items)
	for _, s := range h.path.steps {
		if s.end < answered && s.position != h.path.request {
			x.places.use(s.position.Stem()).passed = true
		}
	}
	request := x.places.use(h.path.request.Stem())
	request.served = true
	return request.passed
}

// pass notes that the provider has begun to answer a request, which had these positions since its last answer.
func (x *cutIndex) pass(positions []transcript.Position) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, position := range positions {
		x.places.use(position.Stem()).passed = true
	}
}

// original reads from the store the text of an output that was cut.
func (x *cutIndex) original(ctx context.Context, hash archive.Hash) (text []byte, found bool) {
	output, err := x.store.OutputByHash(ctx, hash)
	if err != nil && x.base != nil {
		return x.base.original(ctx, hash)
	}
	return output.Text, err == nil
}
