package gobstopper_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/gobstopper/gobstopper"
	"github.com/gobstopper/gobstopper/archive"
	internal "github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/sample"
)

func TestCompactKeepsEveryByteInTheArchive(t *testing.T) {
	t.Setenv("CLAUDE_CONFIG_DIR", t.TempDir())
	path := writeSession(t.TempDir())
	original := must(os.ReadFile(path))
	store := must(archive.Open(""))
	defer func() { check(store.Close()) }()
	plan := must(gobstopper.PlanSession(t.Context(), path, gobstopper.DefaultSettings()))
	made := must(gobstopper.Compact(t.Context(), plan, store, ""))

	if again := must(gobstopper.PlanSession(t.Context(), made.SessionID, plan.Settings)); again.Session != made.Path || again.TokensBefore >= plan.TokensBefore {
		t.Errorf("by its id the copy is %s, of %d tokens; the source has %d", again.Session, again.TokensBefore, plan.TokensBefore)
	}
	var restored bytes.Buffer
	check(store.Restore(t.Context(), made.Snapshot, &restored))
	if !bytes.Equal(restored.Bytes(), original) || !bytes.Equal(must(os.ReadFile(path)), original) {
		t.Error("the source changed, or what was restored differs from it")
	}
	expectFirstOutput(t, store, plan, made)
	if _, err := store.Output(t.Context(), "0123456789abcdef"); !errors.Is(err, archive.ErrNotFound) {
		t.Errorf("an unknown ref: %v", err)
	}
}

// expectFirstOutput follows the first marker of a copy of writeSession's session.
func expectFirstOutput(t *testing.T, store *archive.Archive, plan gobstopper.Plan, made gobstopper.Copy) {
	t.Helper()
	ref := regexp.MustCompile(`gobstopper show (\w+)`).FindSubmatch(must(os.ReadFile(made.Path)))[1]
	calls := sample.Work(1, 80).Results()
	first := calls[slices.IndexFunc(calls, func(c sample.Call) bool { return c.ID == plan.Edits[0].Calls[0] })]
	if got := must(store.Output(t.Context(), string(ref))); got != first.Output {
		t.Errorf("the first marker's ref gives %.80q", got)
	}
}

// prunedArchive prunes everything that it may between keeping an original and the publication of its copy.
type prunedArchive struct {
	*archive.Archive
	pruner *internal.Archive
}

func (a prunedArchive) Keep(ctx context.Context, snapshot gobstopper.Snapshot) (string, error) {
	id, err := a.Archive.Keep(ctx, snapshot)
	ctx, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
	defer cancel()
	_, _ = a.pruner.Prune(ctx, allButCopies()) // it should give up
	return id, err
}

func allButCopies() internal.Retention {
	exists := func(_, path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	return internal.Retention{Before: time.Now().AddDate(1, 0, 0), Exists: exists}
}

func TestAPruneCannotComeBetweenAnOriginalAndItsCopy(t *testing.T) {
	dir := t.TempDir()
	plan := must(gobstopper.PlanSession(t.Context(), writeSession(dir), gobstopper.DefaultSettings()))
	store := prunedArchive{must(archive.Open(dir)), must(internal.Open(dir))}
	defer func() { check(errors.Join(store.Close(), store.pruner.Close())) }()
	made := must(gobstopper.Compact(t.Context(), plan, store, filepath.Join(dir, "copy.jsonl")))
	must(store.pruner.Prune(t.Context(), allButCopies()))
	expectFirstOutput(t, store.Archive, plan, made)
}

// ownArchive is a host's own.
type ownArchive struct {
	kept []byte
	err  error
}

func (a *ownArchive) Keep(_ context.Context, snapshot gobstopper.Snapshot) (string, error) {
	a.kept = must(io.ReadAll(snapshot.Source))
	return snapshot.Client + "-1", a.err
}

func TestNoCopyUnlessAHostsArchiveHasTheOriginal(t *testing.T) {
	dir := t.TempDir()
	path := writeSession(dir)
	out := filepath.Join(dir, "copy.jsonl")
	plan := must(gobstopper.PlanSession(t.Context(), path, gobstopper.DefaultSettings()))
	store := &ownArchive{err: errors.New("disk full")}
	if _, err := gobstopper.Compact(t.Context(), plan, store, out); !errors.Is(err, store.err) || len(must(os.ReadDir(dir))) != 1 {
		t.Errorf("with a failing archive: %v, and the folder holds %v", err, must(os.ReadDir(dir)))
	}
	store.err = nil
	if made := must(gobstopper.Compact(t.Context(), plan, store, out)); made.Snapshot != "claude-1" || made.Path != out || !bytes.Equal(store.kept, must(os.ReadFile(path))) {
		t.Errorf("made %+v, and the archive has %d bytes", made, len(store.kept))
	}
}

func TestPlansThatMakeNoCopy(t *testing.T) {
	path := writeSession(t.TempDir())
	settings := gobstopper.DefaultSettings()
	settings.Strategy = "native"
	plan := must(gobstopper.PlanSession(t.Context(), path, settings))
	if made := must(gobstopper.Compact(t.Context(), plan, new(ownArchive), "")); made.Path != "" || made.Snapshot == "" || !slices.Contains(made.Resume, "/compact") {
		t.Errorf("a control made %+v", made)
	}
	plan.Settings.Enabled = false
	if made := must(gobstopper.Compact(t.Context(), plan, new(ownArchive), "")); made.Snapshot != "" {
		t.Errorf("while disabled, it made %+v", made)
	}
	if edits := must(gobstopper.PlanSession(t.Context(), path, plan.Settings)).Edits; len(edits) > 0 {
		t.Errorf("while disabled, it planned %v", edits)
	}
}

// wrappingArchive is a host's decorator: it changes the snapshot's Source or the context, and hands both on.
type wrappingArchive struct {
	*archive.Archive
	wrap func(io.Reader) io.Reader
	// detach replaces the context by one that does not derive from it.
	detach bool
}

func (a wrappingArchive) Keep(ctx context.Context, snapshot gobstopper.Snapshot) (string, error) {
	if a.detach {
		ctx = context.Background()
	}
	snapshot.Source = a.wrap(snapshot.Source)
	return a.Archive.Keep(ctx, snapshot)
}

func TestAWrappedSourceSeesEveryByteAndLosesNothing(t *testing.T) {
	dir := t.TempDir()
	path := writeSession(dir)
	sideFile := filepath.Join(dir, "session", "tool-results", "large.txt")
	check(os.MkdirAll(filepath.Dir(sideFile), 0o700))
	check(os.WriteFile(sideFile, []byte("a large output"), 0o600))
	plan := must(gobstopper.PlanSession(t.Context(), path, gobstopper.DefaultSettings()))
	store := must(archive.Open(t.TempDir()))
	defer func() { check(store.Close()) }()

	var seen bytes.Buffer
	tee := wrappingArchive{Archive: store, wrap: func(r io.Reader) io.Reader { return io.TeeReader(r, &seen) }}
	made := must(gobstopper.Compact(t.Context(), plan, tee, filepath.Join(dir, "copy.jsonl")))
	var restored bytes.Buffer
	check(store.Restore(t.Context(), made.Path, &restored))
	if original := must(os.ReadFile(path)); !bytes.Equal(seen.Bytes(), original) || !bytes.Equal(restored.Bytes(), original) {
		t.Errorf("of %d bytes, the wrapper saw %d and %d were restored", len(original), seen.Len(), restored.Len())
	}
	expectFirstOutput(t, store, plan, made)

	// A snapshot's id is a hash of all that it holds, side files included.
	detached := wrappingArchive{Archive: store, wrap: func(r io.Reader) io.Reader { return r }, detach: true}
	if plain := must(gobstopper.Compact(t.Context(), plan, detached, filepath.Join(dir, "plain.jsonl"))); plain.Snapshot != made.Snapshot {
		t.Errorf("the snapshot is %s with a wrapper, and %s without", made.Snapshot, plain.Snapshot)
	}
	check(os.Remove(sideFile))
	if bare := must(gobstopper.Compact(t.Context(), plan, tee, filepath.Join(dir, "bare.jsonl"))); bare.Snapshot == made.Snapshot {
		t.Error("the snapshot does not hold the side file")
	}
}

func TestASourceWithOtherBytesIsRefused(t *testing.T) {
	dir := t.TempDir()
	plan := must(gobstopper.PlanSession(t.Context(), writeSession(dir), gobstopper.DefaultSettings()))
	store := must(archive.Open(t.TempDir()))
	defer func() { check(store.Close()) }()
	for want, decorator := range map[string]wrappingArchive{
		"differ from the session's": {wrap: func(r io.Reader) io.Reader { return bytes.NewReader(bytes.ToUpper(must(io.ReadAll(r)))) }},
		"it ends after 100 of":      {wrap: func(r io.Reader) io.Reader { return io.LimitReader(r, 100) }},
		"it has more than":          {wrap: func(r io.Reader) io.Reader { return io.MultiReader(r, strings.NewReader("\n")) }},
		"the wrapper broke":         {wrap: func(io.Reader) io.Reader { return iotest.ErrReader(errors.New("the wrapper broke")) }},
		"the one that Compact gave": {wrap: func(io.Reader) io.Reader { return nil }},
		"with Compact's context":    {wrap: iotest.HalfReader, detach: true},
	} {
		decorator.Archive = store
		_, err := gobstopper.Compact(t.Context(), plan, decorator, filepath.Join(dir, "copy.jsonl"))
		if err == nil || !strings.Contains(err.Error(), "Snapshot.Source") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if files := must(os.ReadDir(dir)); len(files) != 1 {
		t.Errorf("the session's folder holds %v", files)
	}
	if err := store.Restore(t.Context(), plan.Session, io.Discard); !errors.Is(err, archive.ErrNotFound) {
		t.Errorf("restoring the session: %v", err)
	}
}
