package replay

import (
	"path/filepath"
	"testing"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// realSessions opens the sessions of one client in ../shared/corpus.
func realSessions(t testing.TB, client string) []*Recording {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join("../../../../shared/corpus", client, "*.jsonl"))
	if len(paths) == 0 {
		t.Skip("there are no real sessions in ../shared/corpus")
	}
	var recordings []*Recording
	for _, path := range paths {
		s, err := session.Homes{Claude: t.TempDir(), Codex: t.TempDir()}.Open(session.Entry{Path: path}, transcript.Options{Past: true})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(s.Close)
		recordings = append(recordings, New(s.Transcript, nil))
	}
	return recordings
}

// fullCuts sums up cuts of everything stale, with outlines and with bare markers.
type fullCuts struct {
	outlined, bare           Recall
	outlinedSaves, bareSaves int64
}

func (f *fullCuts) add(t *testing.T, s *segment, r *request) {
	policy, prefix := plan.Default(), s.whole.Over(transcript.Segment{Items: s.whole.Items[:r.Items], Messages: r.messages})
	policy.Floor = limits.MinFloor
	choice := plan.Saved(&prefix.Segment, plan.Measure(&prefix.Segment), policy)
	cut, err := prefix.Admit(engine.Request{Edits: prefix.Edits(choice, policy), Policy: policy})
	if err != nil {
		t.Fatal(err)
	}
	outlined, bare := cut.Elided(), cut.Elided()
	for n, m := range outlined {
		item := &prefix.Items[m.Item]
		bare[n].Text = marker.Bare(item.Bytes)
		f.outlinedSaves += item.Sent - int64(len(m.Text))
		f.bareSaves += item.Sent - int64(len(bare[n].Text)) - item.Reminders
	}
	for total, markers := range map[*Recall][]transcript.Replacement{&f.outlined: outlined, &f.bare: bare} {
		recall, err := (&Outcome{placed: []placed{{segment: s, items: r.Items, markers: markers}}}).recall(nil)
		if err != nil {
			t.Fatal(err)
		}
		total.Add(recall)
	}
}

func TestOutlinesKeepWhatIsNeededLaterAndMostOfTheSaving(t *testing.T) {
	for _, client := range []string{"claude", "codex"} {
		t.Run(client, func(t *testing.T) {
			var f fullCuts
			for _, recording := range realSessions(t, client) {
				for _, s := range recording.segments {
					for n := recallSteps; n < len(s.requests); n += recallSteps {
						f.add(t, s, &s.requests[n])
					}
				}
			}
			share := func(r Recall) float64 { return float64(r.Visible) / float64(r.Needed) }
			kept := float64(f.outlinedSaves) / float64(f.bareSaves)
			t.Logf("recall of %d identifiers: %.1f%% with outlines, %.1f%% bare; %.1f%% of the bare markers' saving",
				f.outlined.Needed, 100*share(f.outlined), 100*share(f.bare), 100*kept)
			if !(share(f.outlined) >= 0.9 && kept >= 0.9) {
				t.Error("want at least 90% recall and 90% of the saving")
			}
		})
	}
}
