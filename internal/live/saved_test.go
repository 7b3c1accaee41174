package live

import (
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// A client may save a prompt in another form than it sends, so that the file's positions are not the request's.
func TestACutIsPlacedInASavedSessionByItsPositionOrElseByItsTime(t *testing.T) {
	work := sample.Work(1, 40)
	format := formattest.All[0]
	saved := formattest.Load(t, format, format.Bytes(t, work))
	const prompted, answered = 32, 33 // requests that follow a person's prompt, and a result
	results := saved.Stale(0)
	justBefore := func(item int) time.Time { return time.UnixMilli(saved.Items[item].At - 1) }
	positionAt := func(items int) transcript.Position {
		h := &history{t: saved, path: path{byStem: map[transcript.Position]int{}}}
		h.extend(items)
		return h.path.request
	}
	atPrompt, atResult := saved.Requests[prompted].Items, saved.Requests[answered].Items
	elsewhere := transcript.Position{1}
	for name, c := range map[string]struct {
		position  transcript.Position
		at        time.Time
		used      bool
		takenBack bool
		// items is the size of the request that the cut is placed at, or 0 if it does not apply.
		items int
	}{
		"by position, in a fork":                {position: positionAt(atResult), at: time.Now(), items: atResult},
		"by time":                               {position: elsewhere, at: justBefore(atPrompt), used: true, items: atPrompt},
		"with no position":                      {at: justBefore(atResult), used: true, items: atResult},
		"of another session at the same time":   {position: elsewhere, at: justBefore(atPrompt)},
		"of a branch before the present prompt": {position: elsewhere, at: justBefore(atPrompt - 1), used: true},
		"of a branch after the last answer":     {position: elsewhere, at: time.Now(), used: true},
		"taken back":                            {position: positionAt(atResult), at: time.Now(), used: true, takenBack: true},
	} {
		t.Run(name, func(t *testing.T) {
			store := sure(archive.Open(t.TempDir()))
			defer func() { _ = store.Close() }()
			originals := []transcript.Original{{Item: &saved.Items[results[0]], Marker: "gone"}}
			stored := sure(store.AddCut(t.Context(), archive.Cut{Position: c.position, At: c.at}, saved.Doc, originals))
			if c.takenBack {
				refusal := archive.Cut{Position: c.position, Model: saved.Meta.Model, Refused: true, TakesBack: []archive.Hash{stored.Name}}
				sure(store.AddCut(t.Context(), refusal, transcript.Doc{}, nil))
			}
			var used []int64
			if c.used {
				used = append(used, stored.ID)
			}
			cuts := sure(SavedCuts(t.Context(), store, saved, used))
			equal(t, "the number of cuts", len(cuts), min(c.items, 1))
			for _, cut := range cuts {
				equal(t, "the request's items", cut.Items, c.items)
				equal(t, "the marker", cut.Markers[0], transcript.Replacement{Item: results[0], Text: "gone"})
			}
		})
	}
}
