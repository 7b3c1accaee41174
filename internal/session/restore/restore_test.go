package restore

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// must panics, which fails the test, on an error.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// codexHome is a home of Codex's, and an archive.
type codexHome struct {
	t     *testing.T
	homes session.Homes
	store *archive.Archive
}

func newHome(t *testing.T) *codexHome {
	dir := t.TempDir()
	h := &codexHome{t, session.Homes{Claude: dir, Codex: dir, Devin: dir}, must(archive.Open(t.TempDir()))}
	t.Cleanup(func() { _ = h.store.Close() })
	return h
}

func rollout(c sample.Conversation) []byte {
	var data bytes.Buffer
	must(0, sample.WriteCodex(&data, c))
	return data.Bytes()
}

func (h *codexHome) write(id, suffix string, data []byte) string {
	path := filepath.Join(h.homes.Codex, "sessions", "2026", "03", "02", "rollout-2026-03-02T09-00-00-"+id+suffix)
	must(0, os.MkdirAll(filepath.Dir(path), 0o700))
	must(0, os.WriteFile(path, data, 0o600))
	return path
}

// archiveAndDelete returns the snapshot, and how many items the session had.
func (h *codexHome) archiveAndDelete(path string) (archive.Snapshot, int) {
	s := must(h.homes.Open(session.Entry{Path: path}, transcript.Options{}))
	id := must(s.Archive(h.t.Context(), h.store))
	s.Close()
	must(0, os.RemoveAll(filepath.Join(h.homes.Codex, "sessions")))
	return must(h.store.Snapshot(h.t.Context(), id)), len(s.Items)
}

func TestACompressedSessionComesBackCompressed(t *testing.T) {
	h, c := newHome(t), sample.Work(1, 5)
	packed := must(zstd.NewWriter(nil)).EncodeAll(rollout(c), nil)
	path := h.write(c.ID, ".jsonl.zst", packed)
	snapshot, _ := h.archiveAndDelete(path)
	r := must(Session(t.Context(), h.store, h.homes, snapshot))
	if r.Status != Restored || r.Resume == nil || !bytes.Equal(must(os.ReadFile(path)), packed) {
		t.Errorf("the result is %+v", r)
	}
}

func TestAForkWhoseParentIsGoneGetsItsHistoryBack(t *testing.T) {
	h := newHome(t)
	parent := sample.Work(1, 5)
	fork := sample.Work(2, 3)
	inherited := rollout(parent)
	base := fmt.Appendf(nil, `"payload":{"history_base":{"thread_id":%q,"end_byte_offset":%d},`, parent.ID, len(inherited))
	own := bytes.Replace(rollout(fork), []byte(`"payload":{`), base, 1)
	h.write(parent.ID, ".jsonl", inherited)
	path := h.write(fork.ID, ".jsonl", own)
	snapshot, items := h.archiveAndDelete(path)

	r := must(Session(t.Context(), h.store, h.homes, snapshot))
	s := must(h.homes.Open(session.Entry{Path: r.Path}, transcript.Options{}))
	defer s.Close()
	if r.Status != Copied || s.Meta.ID != r.SessionID || s.Meta.Base != nil || len(s.Items) != items || len(s.Findings) > 0 {
		t.Errorf("the result is %+v, with %d of %d items and the findings %v", r, len(s.Items), items, s.Findings)
	}
	if !bytes.Equal(must(os.ReadFile(path)), own) || must(h.store.Find(t.Context(), r.SessionID)).ID != snapshot.ID {
		t.Error("the original is not back, or the archive does not know its copy")
	}
}

func TestASideFileStaysInsideItsFolder(t *testing.T) {
	h, c := newHome(t), sample.Work(1, 1)
	snapshot, _ := h.archiveAndDelete(h.write(c.ID, ".jsonl", rollout(c)))
	snapshot.Side = []archive.SideFile{{Name: "../escaped", File: snapshot.Source}}
	if r, err := Session(t.Context(), h.store, h.homes, snapshot); err == nil {
		t.Errorf("the result is %+v", r)
	}
}

// After a rewind the old file is unchanged, but its id opens the new one.
func TestASessionThatWasRewoundSinceComesBackUnderAFreshID(t *testing.T) {
	h, c := newHome(t), sample.Work(1, 5)
	snapshot, _ := h.archiveAndDelete(h.write(c.ID, ".jsonl", rollout(c)))
	h.write(c.ID, ".jsonl", rollout(c))
	h.write(c.ID, "_01000000-0000-7000-8000-000000000001.jsonl", rollout(sample.Work(1, 2)))
	if r := must(Session(t.Context(), h.store, h.homes, snapshot)); r.Status != Copied || r.SessionID == c.ID {
		t.Errorf("the result is %+v", r)
	}
}
