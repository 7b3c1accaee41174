package proxy

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/live"
	"github.com/gobstopper/gobstopper/internal/standin"
)

// deadMarkers counts the markers in an agent's last request that lead nowhere.
func (w *world) deadMarkers(a *agent) (dead int) {
	store := sure(archive.OpenReadOnly(w.dir))
	defer func() { _ = store.Close() }()
	for _, result := range a.last().Only(standin.ToolResult) {
		if ref := shownRef.FindStringSubmatch(result.Text); ref != nil {
			if output, err := store.Output(w.t.Context(), ref[1]); err != nil || string(output.Text) != a.outputOf(result.ID) {
				dead++
			}
		}
	}
	return dead
}

func (w *world) database() string { return filepath.Join(w.dir, "archive.db") }

// another is the database of an archive that has other cuts under the same IDs.
func another(t *testing.T) []byte {
	w := newWorld(t)
	a := w.agent(w.start(), "another")
	a.files = 1000
	a.read(40).via.stop()
	return sure(os.ReadFile(w.database()))
}

func TestLostOriginalsAreStoredAgainFromTheNextRequest(t *testing.T) {
	t.Parallel()
	needRemovableArchive(t)
	for name, lose := range map[string]func(*world) error{
		"deleted": func(w *world) error { return os.RemoveAll(w.dir) },
		"emptied": func(w *world) error { return os.Truncate(w.database(), 0) },
		"replaced": func(w *world) error {
			return errors.Join(os.WriteFile(w.database()+".new", another(t), 0o600), os.Rename(w.database()+".new", w.database()))
		},
		"overwritten": func(w *world) error { return os.WriteFile(w.database(), another(t), 0o600) },
		"repaired, with the list of outputs lost": func(w *world) error {
			if err := os.WriteFile(w.database()+".new", sure(os.ReadFile(w.database())), 0o600); err != nil {
				return err
			}
			db := sure(sql.Open("sqlite", w.database()+".new"))
			sure(db.Exec(`DELETE FROM outputs`))
			return errors.Join(db.Close(), os.Rename(w.database()+".new", w.database()))
		},
		"pruned": func(w *world) error {
			store := sure(archive.Open(w.dir))
			_, err := store.Prune(t.Context(), archive.Retention{Now: w.now().AddDate(1, 0, 0), Exists: func(_, _ string) bool { return false }})
			return errors.Join(err, store.Close())
		},
	} {
		w := newWorld(t)
		a := cutOnce(w, w.start())
		before := len(a.sent) - 1
		w.waitForSave(a)
		equal(t, name+": the error in losing it", lose(w), nil)
		equal(t, name+": dead markers", w.deadMarkers(a.read(1)), 0)
		equal(t, name+": records stored again", strings.Count(a.read(1).via.logged(), "that the archive lacked"), 1)
		a.via.stop()
		a.via = w.start().set(never)
		equal(t, name+": changes of the prefix", breaks(a.read(1).sent[before:]), 0)
	}
}

// waitForSave returns once the archive has all of an agent's requests, after which its proxy writes nothing.
func (w *world) waitForSave(a *agent) {
	store := sure(archive.OpenReadOnly(w.dir))
	defer func() { _ = store.Close() }()
	for {
		saved := sure(live.StoredSummaries(w.t.Context(), store, nil))
		if len(saved) > 0 && saved[0].Requests == len(a.sent) {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func TestWhatWasForgottenIsNotStoredAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := cutOnce(w, w.start())
	store := sure(archive.Open(w.dir))
	sure(store.Forget(t.Context(), archive.Session{ID: "main"}))
	equal(t, "the error in closing", store.Close(), nil)
	cut := markers(a.last())
	equal(t, "dead markers, which stay", w.deadMarkers(a.read(2)), cut)
	equal(t, "notices", strings.Count(a.via.logged(), "were erased"), 1)
}

// lock holds the archive as another program would.
func (w *world) lock() (unlock func()) {
	db := sure(sql.Open("sqlite", "file:"+filepath.ToSlash(w.database())+"?_txlock=exclusive&_pragma=busy_timeout(10000)"))
	tx := sure(db.Begin())
	return func() { equal(w.t, "the error in unlocking", errors.Join(tx.Rollback(), db.Close()), nil) }
}

func TestALockedArchivePutsOffNewCutsAndKeepsTheOldOnes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := cutOnce(w, w.start())
	cut := markers(a.last())
	a.via.set(never)
	a.read(10).via.set(func(s *config.Settings) { s.Policy.Trigger, s.Policy.Floor = 20_000, 2_000 })
	unlock := w.lock()
	equal(t, "markers while it is locked", markers(a.read(1).last()), cut)
	unlock()
	equal(t, "it is cut afterwards", markers(a.read(1).last()) > cut, true)
}

func TestOnlyARequestWhoseCutsCannotBeReadYetWaits(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := cutOnce(w, w.start())
	a.via.stop()
	unlock := w.lock()
	a.via = w.start()
	w.agent(a.via, "new").read(1)
	go func() {
		for !strings.Contains(a.via.logged(), "A request waits for its earlier cuts") {
			time.Sleep(10 * time.Millisecond)
		}
		unlock()
	}()
	equal(t, "changes of the prefix", breaks(a.read(1).sent), 1)
}

func needRemovableArchive(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows lets nobody delete or replace an archive that is open")
	}
}
