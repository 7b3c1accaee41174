package search

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// desk is an archive with the clients' folders and a project.
type desk struct {
	shelf
	homes session.Homes
	dir   string
}

func newDesk(t *testing.T) desk {
	home := t.TempDir()
	return desk{newShelf(t), session.Homes{Claude: home, Codex: home, Devin: home}, t.TempDir()}
}

// save writes a conversation where Claude Code keeps it, without archiving it.
func (d desk) save(c sample.Conversation) string {
	c.Dir = d.dir
	path := filepath.Join(d.homes.Claude, "projects", "p", c.ID+".jsonl")
	must(0, os.MkdirAll(filepath.Dir(path), 0o700))
	must(0, os.WriteFile(path, written(d.t, "claude", c), 0o600))
	return path
}

// cut stores the output of a call as the proxy does.
func (d desk) cut(c archive.Conversation, at time.Time, call sample.Call) archive.Cut {
	value := jsonspan.Quote(call.Output)
	doc := transcript.FromBytes(value)
	original := transcript.Original{Hash: content.Decode(value).Hash(), Item: &transcript.Item{ID: call.ID, Tool: call.Tool, Span: doc.Whole()}}
	return must(d.AddCut(d.t.Context(), archive.Cut{Conversation: c, At: at}, doc, []transcript.Original{original}))
}

// expect wants these excerpts, in any order, from a search for "needle" in the session of this name.
func (d desk) expect(name string, want ...string) []Match {
	d.t.Helper()
	scope := must(FindScope(d.t.Context(), d.Archive, d.homes, name, d.dir))
	matches := d.run(Query{Pattern: literal("needle"), Scope: scope, Homes: &d.homes})
	var got []string
	for _, m := range matches {
		got = append(got, m.Excerpt)
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		d.t.Errorf("%s has %q, want %q", name, got, want)
	}
	return matches
}

func TestACopyHasWhatItsSourceHadThen(t *testing.T) {
	d := newDesk(t)
	keepWithCopy := func(c sample.Conversation, id string) {
		snapshot := snapshotOf("claude", written(t, "claude", c))
		snapshot.CopyID = id
		snapshot.CopyPath = filepath.Join(d.dir, id+".jsonl")
		must(d.Keep(t.Context(), snapshot))
	}
	first := saying(2, "needle of the copy")
	keepWithCopy(saying(1, "needle of the source"), first.ID)
	keepWithCopy(first, "second-copy")
	d.keep("claude", written(t, "claude", saying(1, "needle of the source", "needle that came later")))
	for _, name := range []string{first.ID, "second-copy", "seco", filepath.Join(d.dir, "second-copy.jsonl")} {
		d.expect(name, "needle of the copy", "needle of the source")
	}
	if _, err := FindScope(t.Context(), d.Archive, d.homes, "third", d.dir); !errors.Is(err, archive.ErrNotFound) {
		t.Errorf("an unknown name gives %v", err)
	}
}

func TestAForkHasWhatItsMarkersAndItsCutsStandFor(t *testing.T) {
	d, parent := newDesk(t), saying(1, "needle behind a marker", "needle that was cut", "needle of the parent alone")
	var cuts []archive.Cut
	for _, step := range parent.Steps {
		cuts = append(cuts, d.cut(archive.Conversation{Session: parent.ID}, time.Now(), step.Calls[0]))
	}
	fork := saying(2, marker.WithRef(22, cuts[0].Results[0].Hash))
	fork.Steps[0].Calls[0].ID = parent.Steps[0].Calls[0].ID
	d.save(fork)
	d.expect(fork.ID, "needle behind a marker")

	unchanged := func(state []byte) ([]byte, error) { return state, nil }
	must(0, d.ChangeState(t.Context(), archive.Conversation{Session: fork.ID}, time.Now(), unchanged, cuts[1].ID))
	d.expect(fork.ID, "needle behind a marker", "needle that was cut")
}

func TestLatestIsTheNewestSessionWhereverItIsKept(t *testing.T) {
	d, now := newDesk(t), time.Now()
	if _, err := FindScope(t.Context(), d.Archive, d.homes, "latest", d.dir); !errors.Is(err, session.ErrNotFound) {
		t.Errorf("with no session, latest gives %v", err)
	}
	d.cut(archive.Conversation{Session: "nowhere"}, now.Add(time.Hour), sample.Call{Output: "needle of no directory"})
	d.cut(archive.Conversation{Session: "other", Dir: t.TempDir()}, now.Add(time.Hour), sample.Call{Output: "needle of another"})
	d.expect("latest", "needle of no directory")

	d.cut(archive.Conversation{Session: "fileless", Dir: d.dir}, now.Add(-time.Hour), sample.Call{Output: "needle without a file"})
	d.expect("latest", "needle without a file")

	c := running("make test", "needle of the newest")
	path := d.save(c)
	d.expect("latest")

	d.cut(archive.Conversation{Session: c.ID}, now, c.Steps[0].Calls[0])
	if got := subjects(d.expect("latest", "needle of the newest")); got != "make test" {
		t.Errorf("by the saved file, the cut output is of %q", got)
	}
	d.keep("claude", must(os.ReadFile(path)))
	must(0, os.Remove(path))
	if got := subjects(d.expect(c.ID, "needle of the newest")); got != "make test" {
		t.Errorf("by the snapshot, the cut output is of %q", got)
	}
}
