// Package admit holds every rule about what may be cut from a conversation.
//
// Plans come from the built-in strategies, from a script's file and from programs that use the library. None is
// trusted. Each goes through a [Gate], which refuses one that names a recent result, a person's decision, a protected
// file and so on. Only this package can make the [Plan] that splice writes, so there is no way round it.
package admit

import (
	"slices"

	"github.com/gobstopper/gobstopper/internal/admit/protect"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Rules are the settings that the gate goes by.
type Rules struct {
	// KeepRecent is how many of the newest results stay; fewer than the least allowed counts as that.
	KeepRecent int
	// Protect names the tools and the paths whose results stay.
	Protect []string
	// Dirs are the directories from which the calls' relative paths start. It is empty if they are not known.
	Dirs []string
}

// Gate checks plans against one history. It can be shown that history piece by piece, and then reads each piece once.
// It never changes the index.
type Gate struct {
	doc   transcript.Doc
	index *transcript.Index
	rules Rules

	// shown is the start of the index's history that the gate has been shown, and results are the positions of its results.
	shown   transcript.Segment
	results []int
	// byID holds the positions of the first mapped results.
	byID   map[string]int
	mapped int
	// kept holds, by position, the reasons to keep a result that the index does not know.
	kept    []transcript.Keep
	matcher *protect.Matcher
	reads   fileReads
}

// NewGate returns the gate for an indexed document. It has been shown none of the history yet.
func NewGate(doc transcript.Doc, index *transcript.Index, rules Rules) *Gate {
	return &Gate{
		doc: doc, index: index, rules: rules,
		results: make([]int, 0, countResults(index.Items)),
		kept:    make([]transcript.Keep, len(index.Items)), matcher: newMatcher(index.Items, rules),
	}
}

func countResults(items []transcript.Item) (results int) {
	for i := range items {
		if items[i].Kind == transcript.Result {
			results++
		}
	}
	return results
}

// Whole returns a gate that has been shown all of the history.
func Whole(doc transcript.Doc, index *transcript.Index, rules Rules) (*Gate, error) {
	g := NewGate(doc, index, rules)
	_, err := g.Grow(len(index.Items), index.Messages)
	return g, err
}

// Grow shows the gate the history's first items, which make this many messages. It returns the positions of the
// results that must stay from now on, although the index does not say so.
func (g *Gate) Grow(items, messages int) (kept []int, err error) {
	from := len(g.shown.Items)
	g.shown = transcript.Segment{Items: g.index.Items[:items], Messages: messages}
	keep := func(i int, reason transcript.Keep) {
		if g.Keep(i) == transcript.Eligible {
			g.kept[i] = reason
			kept = append(kept, i)
		}
	}
	for i := from; i < items; i++ {
		if g.shown.Items[i].Kind != transcript.Result {
			continue
		}
		g.results = append(g.results, i)
		protected, err := g.isProtected(i)
		if err != nil {
			return nil, err
		}
		if protected {
			keep(i, transcript.KeepProtected)
		}
		read, points, err := g.PointsAt(i)
		if err != nil {
			return nil, err
		}
		if points {
			keep(read, transcript.KeepPointedAt)
		}
	}
	return kept, nil
}

// NoteMarker tells the gate that the result at position i is sent as a marker.
func (g *Gate) NoteMarker(i int) { g.kept[i] = transcript.KeepMarker }

// NoteRestored tells the gate that a "file unchanged" result is sent as the text that it pointed at.
// Call it before the gate is shown that result.
func (g *Gate) NoteRestored(stub int) { g.kept[stub] = transcript.KeepRefetched }

// Keep returns the reason why the result at position i may not be elided, however old it is.
func (g *Gate) Keep(i int) transcript.Keep {
	if g.kept[i] != transcript.Eligible {
		return g.kept[i]
	}
	return g.index.Items[i].Keep
}

// History returns the index's history with the gate's reasons to keep in its items. A strategy that plans over
// it picks nothing that the gate refuses. The caller must not change it.
func (g *Gate) History() *transcript.Segment {
	history := g.index.Segment
	if !slices.ContainsFunc(g.kept, func(reason transcript.Keep) bool { return reason != transcript.Eligible }) {
		return &history
	}
	history.Items = slices.Clone(history.Items)
	for i := range history.Items {
		history.Items[i].Keep = g.Keep(i)
	}
	return &history
}
