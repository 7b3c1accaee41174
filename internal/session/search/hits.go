package search

import (
	"bytes"
	"hash/maphash"
	"math"
	"slices"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/session/page"
)

// A session says many things more than once. The client repeats output in records for its screen and its logs, the agent reads
// a file twice or fetches an output that was cut, and the archive holds all that in each state, copy and cut of the session.
// This file keeps one hit of each such group.

// identity is the same wherever a hit is stored: in any state of a session, in its copies, and in a cut.
type identity struct {
	hash archive.Hash
	call string
	at   int64
}

// hit is a match with what it takes to tell it from others.
type hit struct {
	Match
	identity
	// lines are those of the excerpt and its context.
	lines page.Lines
	// lineKeys stand for the text of its matching lines.
	lineKeys []uint64
	// readsArchive marks a call of gobstopper's own show or search, and its result.
	readsArchive bool
}

// sameText is shared by the hits of a session that are of one kind and have one text.
type sameText struct {
	session string
	kind    Kind
	hash    archive.Hash
}

// spareHits is how far a search goes beyond its limit for the sake of records, most of which turn out to repeat an older hit.
const spareHits = 1000

// hitSet collects the hits of a search, roughly from the newest to the oldest.
type hitSet struct {
	limit int
	// own are the hits that repeat no other. What records and archiveReads repeat may be older, so they wait until the end.
	own, records, archiveReads []hit

	identities map[identity]bool
	texts      map[sameText]bool
	// itemLines and recordLines hold the keys of the matching lines so far.
	itemLines, recordLines map[uint64]bool
}

func newHitSet(limit int) *hitSet {
	return &hitSet{
		limit: min(limit, math.MaxInt-spareHits), identities: map[identity]bool{}, texts: map[sameText]bool{},
		itemLines: map[uint64]bool{}, recordLines: map[uint64]bool{},
	}
}

var lineSeed = maphash.MakeSeed()

// lineKey is the same for a line of a file whether it is read with its number, printed, or shown in a diff.
func lineKey(line []byte) uint64 {
	line = bytes.TrimSpace(line)
	if rest := bytes.TrimLeft(line, "0123456789"); bytes.HasPrefix(rest, []byte("\t")) || bytes.HasPrefix(rest, []byte("→")) {
		line = bytes.TrimPrefix(rest, []byte("→"))
	}
	return maphash.Bytes(lineSeed, bytes.TrimLeft(line, "+- \t"))
}

func hasAll(set map[uint64]bool, keys []uint64) bool {
	return len(keys) > 0 && !slices.ContainsFunc(keys, func(key uint64) bool { return !set[key] })
}

// noteLines remembers the matching lines of an item or a side file, even one that the query does not want.
func (s *hitSet) noteLines(h hit) {
	for _, key := range h.lineKeys {
		s.itemLines[key] = true
	}
}

// add keeps a hit unless it is known to be a repeat. It reports whether the hit counts towards the limit.
func (s *hitSet) add(h hit) bool {
	if h.readsArchive {
		if !s.identities[h.identity] {
			s.archiveReads = append(s.archiveReads, h)
		}
		s.identities[h.identity] = true
		return false
	}
	text := sameText{h.Session, h.Kind, h.hash}
	isRepeat := s.identities[h.identity] || s.texts[text] || h.Kind == Record && hasAll(s.recordLines, h.lineKeys)
	s.identities[h.identity] = true
	s.texts[text] = true
	switch {
	case isRepeat:
		return false
	case h.Kind == Record:
		for _, key := range h.lineKeys {
			s.recordLines[key] = true
		}
		s.records = append(s.records, h)
	default:
		h.lineKeys = nil
		s.own = append(s.own, h)
	}
	return true
}

func (s *hitSet) repeatsAnItem(record hit) bool { return hasAll(s.itemLines, record.lineKeys) }

// enough reports whether a file that has given so many hits, and so many more in records, need not be read further back.
func (s *hitSet) enough(count, recordCount int) bool {
	switch {
	case s.limit == 0:
		return false
	case count+recordCount >= s.limit+spareHits:
		return true
	}
	mayRepeatOlder := func(record hit) bool { return !s.repeatsAnItem(record) }
	return count > s.limit && !slices.ContainsFunc(s.records, mayRepeatOlder)
}

// dropPreview removes the hit in a result that is only the start of a side file.
func (s *hitSet) dropPreview(call string) {
	s.own = slices.DeleteFunc(s.own, func(h hit) bool { return h.Kind == Result && h.call == call })
}

func sortNewestFirst(hits []hit) {
	slices.SortStableFunc(hits, func(a, b hit) int { return b.Time.Compare(a.Time) })
}

// filledBefore reports whether the hits fill the limit, so that no target as old as this could displace one.
func (s *hitSet) filledBefore(latest time.Time) bool {
	if s.limit == 0 {
		return false
	}
	s.own = keepNewest(s.own, s.limit+1) // one more shows that there are others
	s.records = keepNewest(s.records, s.limit+spareHits)
	fills := func(hits []hit, count int) bool { return len(hits) == count && !hits[count-2].Time.Before(latest) }
	return fills(s.own, s.limit+1) || fills(s.records, s.limit+spareHits)
}

// keepNewest sorts hits if there are at least count, and keeps so many.
func keepNewest(hits []hit, count int) []hit {
	if len(hits) < count {
		return hits
	}
	sortNewestFirst(hits)
	return hits[:count]
}

// newest gives the hits up to the limit, and whether there are more.
// What the agent read from the archive is given only if nothing else holds the text, as after an erasure.
func (s *hitSet) newest() (hits []hit, more bool) {
	hits = slices.Concat(s.own, slices.DeleteFunc(s.records, s.repeatsAnItem))
	if len(hits) == 0 {
		hits = s.archiveReads
	}
	sortNewestFirst(hits)
	if s.limit > 0 && len(hits) > s.limit {
		return hits[:s.limit], true
	}
	return hits, false
}
