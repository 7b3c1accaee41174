package archive

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func ids(snapshots []Snapshot) (all []string) {
	for _, s := range snapshots {
		all = append(all, s.ID)
	}
	return all
}

// everythingOld is a prune ten years from now of all that is older than that, at which only these sessions are on disk.
func everythingOld(onDisk ...string) Retention {
	later := time.Now().AddDate(10, 0, 0)
	return Retention{Now: later, Before: later, Exists: func(id, _ string) bool { return slices.Contains(onDisk, id) }}
}

func keepCopy(t *testing.T, a *Archive, s *sample, copyID string) string {
	in := s.snapshot()
	in.CopyID = copyID
	in.CopyPath = copyID + ".jsonl"
	return sure(a.Keep(t.Context(), in))
}

// An original that expires with time leaves its marker pointing at nothing.
func TestTimeAloneRemovesNoByteOfASnapshot(t *testing.T) {
	a := openAt(t, t.TempDir())
	ctx := t.Context()
	s := newSample("grows", 20_000)
	early, first := *s, keepCopy(t, a, s, "deleted copy")
	grown := s.grow(20_000).snapshot()
	grown.Originals = nil
	last := sure(a.Keep(ctx, grown))
	rewritten := newSample("other", 5_000)
	rewritten.id = "grows"
	other := sure(a.Keep(ctx, rewritten.snapshot()))

	keep := everythingOld()
	keep.Before = time.Time{}
	if preview := sure(a.Prunable(ctx, keep)); !slices.Equal(ids(preview.Snapshots), []string{first}) || len(sure(a.Snapshots(ctx))) != 3 {
		t.Fatalf("the preview would remove %v", ids(preview.Snapshots))
	}
	sure(a.Prune(ctx, keep))
	if left := ids(sure(a.Snapshots(ctx))); !slices.Equal(left, []string{other, last}) {
		t.Errorf("%v are left", left)
	}
	wantOutputs(t, a, &early)
	wantWhole(t, a)
}

func TestPruneKeepsWhatACopyOfACopyPointsAt(t *testing.T) {
	a := openAt(t, t.TempDir())
	ctx := t.Context()
	empty := sizeOf(openAt(t, t.TempDir()))
	source, copied := newSample("source", 2<<20), newSample("first copy", 20_000)
	keepCopy(t, a, source, "first copy")
	keepCopy(t, a, copied, "second copy")
	unrelated := keepCopy(t, a, newSample("unrelated", 20_000), "deleted copy")

	if removed := sure(a.Prune(ctx, everythingOld("second copy"))); !slices.Equal(ids(removed.Snapshots), []string{unrelated}) || removed.Bytes == 0 {
		t.Fatalf("prune removed %v and %d bytes", ids(removed.Snapshots), removed.Bytes)
	}
	wantOutputs(t, a, source)
	wantOutputs(t, a, copied)
	wantWhole(t, a)

	sure(a.Prune(ctx, everythingOld()))
	if _, err := a.OutputByHash(ctx, source.originals[0].Hash); !errors.Is(err, ErrNotFound) || sizeOf(a) != empty {
		t.Errorf("with no copy left, an output gives %v and the archive has %d bytes, not %d", err, sizeOf(a), empty)
	}
}

func TestPruneKeepsTheCutsOfConversationsThatLive(t *testing.T) {
	a := openAt(t, t.TempDir())
	ctx := t.Context()
	keep := everythingOld("on disk")
	recently, longAgo := keep.Now.AddDate(0, 0, -89), keep.Now.AddDate(0, 0, -91)
	cut := func(name string, at time.Time) int64 {
		s := newSample(name, 5_000)
		return sure(a.AddCut(ctx, Cut{Conversation: Conversation{Session: name}, At: at}, s.doc(), s.originals)).ID
	}
	cut("on disk", longAgo)
	cut("recent", recently)
	cut("ended", longAgo)
	noError(t, a.ChangeState(ctx, Conversation{Session: "fork"}, recently, to(""), cut("forked", longAgo)))

	if removed := sure(a.Prune(ctx, keep)); removed.Cuts != 1 {
		t.Errorf("prune removed %d cuts", removed.Cuts)
	}
	for _, name := range []string{"on disk", "recent", "forked"} {
		wantOutputs(t, a, newSample(name, 5_000))
	}
	wantWhole(t, a)
}

func TestPruneWaitsForAWriterAndAProxyDoesNotWaitForPrune(t *testing.T) {
	a, s := openAt(t, t.TempDir()), newSample("live", 5_000)
	release := sure(a.Hold(t.Context()))
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := a.Prune(ctx, everythingOld()); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("prune under a writer gives %v", err)
	}
	release()
	noError(t, a.unheld(func() error { return errorOf(a.AddCut(t.Context(), Cut{}, s.doc(), s.originals)) }))
}

func TestPruneSparesWhatADamagedRecordMayName(t *testing.T) {
	a, s := openAt(t, t.TempDir()), newSample("hurt", 5_000)
	sure(a.Keep(t.Context(), s.snapshot()))
	sure(a.db.Exec(`UPDATE snapshots SET record = x'00'`))
	sure(a.Prune(t.Context(), everythingOld()))
	wantOutputs(t, a, s)
	sure(a.Forget(t.Context(), sure(a.FindSession(t.Context(), "hurt"))))
	wantWhole(t, a)
}

func TestForgetLeavesNoTrace(t *testing.T) {
	a, ctx := openAt(t, t.TempDir()), t.Context()
	secret, other := newSample("secret-session", 600_000), newSample("other", 600_000)
	keepCopy(t, a, secret, "its copy")
	kept := sure(a.Keep(ctx, other.snapshot()))
	sure(a.Keep(ctx, secret.grow(10_000).snapshot()))
	sure(a.AddCut(ctx, Cut{Conversation: Conversation{Session: secret.id}}, secret.doc(), secret.originals[:3]))
	traces := [][]byte{[]byte(secret.id)}
	for _, c := range sure(a.chunksOf(ctx, sure(a.Find(ctx, secret.id)).Source.Hash)) {
		traces = append(traces, sure(collect(ctx, a, scanOne[[]byte], `SELECT substr(data, 300, 24) FROM chunks WHERE hash = ?`, c.hash[:]))...)
	}
	copyState := sure(a.Keep(ctx, newSample("its copy", 1000).snapshot()))
	stored := func() (n int) {
		for _, path := range sure(filepath.Glob(filepath.Join(a.dir, "*.db*"))) {
			for _, trace := range traces {
				n += min(bytes.Count(sure(os.ReadFile(path)), trace), 1)
			}
		}
		return n
	}
	if stored() != len(traces) {
		t.Fatal("the traces are not in the file to begin with")
	}

	f := sure(a.Forget(ctx, sure(a.FindSession(ctx, "secret-s"))))
	if len(f.Snapshots) != 2 || f.Cuts != 1 || len(f.Copies) != 1 || !slices.Equal(ids(f.Related), []string{copyState}) {
		t.Errorf("forget gives %d snapshots, %d cuts, the copies %v and the related %v", len(f.Snapshots), f.Cuts, f.Copies, ids(f.Related))
	}
	if n := stored(); n > 0 {
		t.Errorf("%d traces are left", n)
	}
	wantSource(t, a, kept, other.data)
	wantWhole(t, a)
}

func TestFind(t *testing.T) {
	a := openAt(t, t.TempDir())
	ctx := t.Context()
	s := newSample("session-a", 1000)
	first := keepCopy(t, a, s, "session-copy")
	in := s.grow(1000).snapshot()
	in.Path = "a.jsonl"
	last := sure(a.Keep(ctx, in))
	in.Path = "agent.jsonl"
	in.Meta.Subagent = true
	subagent := sure(a.Keep(ctx, in))
	sure(a.Keep(ctx, newSample("session-copy", 1000).snapshot()))
	for name, want := range map[string]string{
		first: first, last[:8]: last, "session-a": last, "./a.jsonl": last, "agent.jsonl": subagent,
		"session-c": first, "session-copy.jsonl": first,
	} {
		if got, err := a.Find(ctx, name); err != nil || got.ID != want {
			t.Errorf("%s gives %s, %v; want %s", name, got.ID, err, want)
		}
	}
	if _, err := a.Find(ctx, "session-"); err == nil || !strings.Contains(err.Error(), "session session-a\n  copy session-copy") {
		t.Errorf("an ambiguous name gives %v", err)
	}
	for _, name := range []string{"", "nothing"} {
		if _, err := a.Find(ctx, name); !errors.Is(err, ErrNotFound) {
			t.Errorf("%q gives %v", name, err)
		}
	}
}
