package admit

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// checkShape refuses an edit whose fields do not suit its op. Edits are numbered from 1.
func checkShape(n int, edit transcript.Edit) error {
	_, known := kinds[edit.Op]
	takesCalls := edit.Op == transcript.OpElide || edit.Op == transcript.OpCacheEdit
	takesText := edit.Op == transcript.OpSummary
	switch {
	case !known:
		return refuse(Shape, "edit %d has the op %q; the ops are elide, summary, provider_compact and cache_edit", n, edit.Op)
	case edit.Op == transcript.OpElide && len(edit.Calls) == 0:
		return refuse(Shape, "edit %d elides nothing: it needs calls", n)
	case !takesCalls && len(edit.Calls) > 0:
		return refuse(Shape, "edit %d: %s takes no calls", n, edit.Op)
	case takesText && strings.TrimSpace(edit.Text) == "":
		return refuse(Shape, "edit %d: the summary is empty", n)
	case takesText && !utf8.ValidString(edit.Text):
		return refuse(Shape, "edit %d: the summary is not UTF-8", n)
	case !takesText && edit.Text != "":
		return refuse(Shape, "edit %d: %s takes no text", n, edit.Op)
	}
	return nil
}

// resolve returns the ascending positions of the results that the edits name, if each of them may be elided.
func (g *Gate) resolve(edits []transcript.Edit) ([]int, error) {
	lastStale := -1
	if stale := g.shown.StaleAmong(g.results, g.rules.KeepRecent); len(stale) > 0 {
		lastStale = stale[len(stale)-1]
	}
	var named []int
	seen := map[int]bool{}
	for _, edit := range edits {
		for _, id := range edit.Calls {
			i, live := g.resultWithID(id)
			switch {
			case !live && wasRecorded(g.index, id):
				return nil, refuse(Live, "result %q is no longer sent: it was compacted away or is on an abandoned branch", id)
			case !live:
				return nil, refuse(Known, "no live result has the call id %q", id)
			case g.shown.Items[i].Name() != id && g.Keep(i) == transcript.Eligible:
				return nil, refuse(Eligible, "several results have the call id %q; name one by its number, as in %q", id, g.shown.Items[i].Name())
			case seen[i]:
				return nil, refuse(NamedOnce, "result %q is named twice", id)
			case g.Keep(i) == transcript.KeepProtected:
				return nil, refuse(Protected, "result %q stays because %v", id, g.Keep(i))
			case g.Keep(i) != transcript.Eligible:
				return nil, refuse(Eligible, "result %q stays because %v", id, g.Keep(i))
			case i > lastStale:
				return nil, refuse(Recent, "result %q is protected: it is among the newest results or in the last messages", id)
			}
			seen[i] = true
			named = append(named, i)
		}
	}
	slices.Sort(named)
	return named, nil
}

// resultWithID finds a result by its name, or the last one with this call id.
// Most live requests name none, so the map is filled only when it is asked.
func (g *Gate) resultWithID(id string) (position int, found bool) {
	if g.byID == nil {
		g.byID = make(map[string]int, len(g.results))
	}
	for _, i := range g.results[g.mapped:] {
		item := &g.shown.Items[i]
		g.byID[item.ID] = i
		if item.Occurrence > 0 && item.Keep != transcript.KeepSharedID {
			g.byID[item.Name()] = i
		}
	}
	g.mapped = len(g.results)
	position, found = g.byID[id]
	return position, found
}

func wasRecorded(index *transcript.Index, id string) bool {
	match := func(item transcript.Item) bool { return item.Kind == transcript.Result && item.ID == id }
	return slices.ContainsFunc(index.Abandoned, match) ||
		slices.ContainsFunc(index.Earlier, func(s transcript.Segment) bool { return slices.ContainsFunc(s.Items, match) })
}
