package session

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

func TestAStampChangesWithWhateverASnapshotHolds(t *testing.T) {
	const id = "5a3b1e00-0000-4000-8000-000000000001"
	h := scratchHomes(t)
	folder := filepath.Join(h.Claude, "projects", "p")
	entry := Entry{Client: "claude", ID: id, Path: write(t, filepath.Join(folder, id+".jsonl"), []byte("one"))}
	side := filepath.Join(folder, id, "tool-results", "large.txt")
	later := time.Now().Add(time.Hour)
	if h.Stamp(entry, must(os.Stat(entry.Path)).ModTime()) != (transcript.Stamp{}) {
		t.Error("a file that is being written has a stamp")
	}
	seen := map[transcript.Stamp]string{{}: "no stamp"}
	expectNew := func(state string) {
		stamp := h.Stamp(entry, later)
		if same, found := seen[stamp]; found || h.Stamp(entry, later) != stamp {
			t.Errorf("the stamp for %s is not steady, or is the same as for %s", state, same)
		}
		seen[stamp] = state
	}
	expectNew("the start")
	write(t, side, []byte("side"))
	expectNew("a new side file")
	write(t, side, []byte("side, longer"))
	expectNew("a longer side file")
	write(t, h.codex().titleIndex(), []byte(`{"id":"`+id+`","thread_name":"Named"}`))
	expectNew("a new title")
	if runtime.GOOS != "windows" {
		modified := must(os.Stat(entry.Path)).ModTime()
		time.Sleep(20 * time.Millisecond)
		if err := os.Chtimes(write(t, entry.Path, []byte("two")), modified, modified); err != nil {
			t.Fatal(err)
		}
		expectNew("other bytes of the same size and time")
	}
}
