package live

import (
	"context"
	"slices"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// What the user has had erased from the archive is never stored again, so it gets no new marker. Earlier ones stay,
// since the history was built on them.

const (
	erasedMarkers = "Some markers stand for outputs that were erased from the archive, and can't be followed."
	erasedSession = "A session that was erased from the archive gets no new cuts; `gobstopper archive add SESSION` allows them again."
)

// withoutErased takes out of a choice the results that were erased.
func withoutErased(t *engine.Transcript, bars archive.Bars, choice plan.Choice) (_ plan.Choice, err error) {
	if len(bars) == 0 {
		return choice, nil
	}
	choice.Picks = slices.DeleteFunc(slices.Clone(choice.Picks), func(pick plan.Pick) bool {
		output, readErr := t.Read(pick.Item)
		if readErr != nil {
			err = readErr
		}
		return bars.HasOutput(t.Items[pick.Item].ID, output)
	})
	return choice, err
}

// obeyBars returns what may be cut of a choice. An erased session is cut only where it could not go on otherwise,
// with markers that offer no way back, since that cut is not stored.
func (e *requestEdit) obeyBars(ctx context.Context, choice plan.Choice) (plan.Choice, error) {
	if len(choice.Picks) == 0 && e.Rejected != transcript.StaleThinking { // that may be because an erased session's cuts are gone
		return choice, nil
	}
	editor := e.conversation.editor
	bars, err := editor.store.Bars(ctx)
	if err != nil {
		return plan.Choice{}, err
	}
	e.isErased = bars.HasSession(e.conversation.name.Session, "")
	switch {
	case !e.isErased:
		return withoutErased(e.history.t, bars, choice)
	case !e.Rejected.OfSize():
		editor.notice(erasedSession)
		choice.Picks = nil
	default:
		e.history.cutter.UseBareMarkers()
	}
	return choice, nil
}

// keepMarkersOf gives a record that an erasure has rewritten the markers of the one before it, which are still being sent.
func keepMarkersOf(old *knownCut, cut *archive.Cut) {
	if old.Name != cut.Name || len(old.Results) != len(cut.Results) {
		return
	}
	for n := range cut.Results {
		if r := &cut.Results[n]; r.Erased && r.Hash == old.Results[n].Hash {
			r.Marker = old.Results[n].Marker
		}
	}
}
