package archive

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Originals that live only in memory are lost when the program restarts.
func TestOriginalsOutliveTheProcessThatKeptThem(t *testing.T) {
	dir, s := filepath.Join(t.TempDir(), "odd ?#% name"), newSample("one", 3<<20)
	if runtime.GOOS == "windows" {
		dir = strings.ReplaceAll(dir, "?", "")
	}
	a := sure(Open(dir))
	id := sure(a.Keep(t.Context(), s.snapshot()))
	noError(t, a.Close())

	reader := sure(OpenReadOnly(dir))
	defer func() { noError(t, reader.Close()) }()
	wantSource(t, reader, id, s.data)
	wantOutputs(t, reader, s)
	if _, err := reader.Output(t.Context(), "0123456789abcdef"); !errors.Is(err, ErrNotFound) {
		t.Errorf("an unknown ref gives %v", err)
	}
	if _, err := reader.Keep(t.Context(), s.snapshot()); err == nil {
		t.Error("a read-only archive took a snapshot")
	}
	for _, path := range append(sure(filepath.Glob(filepath.Join(filepath.Dir(dir), "*", "*"))), dir) {
		if mode := sure(os.Stat(path)).Mode(); mode&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", path, mode)
		}
	}
}

func TestAGrownSessionStoresOnlyItsGrowth(t *testing.T) {
	a, s := openAt(t, t.TempDir()), newSample("grows", 8<<20)
	first, short := sure(a.Keep(t.Context(), s.snapshot())), s.data
	if again := sure(a.Keep(t.Context(), s.snapshot())); again != first {
		t.Errorf("the same state is both %s and %s", first, again)
	}
	before, grown := sizeOf(a), s.grow(len(s.data)/100).snapshot()
	grown.Originals = nil
	second := sure(a.Keep(t.Context(), grown))
	if added := sizeOf(a) - before; added > int64(len(short))/100 {
		t.Errorf("1%% of %d bytes added %d", len(short), added)
	}
	wantSource(t, a, first, short)
	wantSource(t, a, second, s.data)
}

func TestFilesThatDifferAtTheStartShareTheRest(t *testing.T) {
	a, s := openAt(t, t.TempDir()), newSample("parent", 8<<20)
	sure(a.Keep(t.Context(), s.snapshot()))
	before, fork := sizeOf(a), newSample("fork", 1)
	fork.data = append(fork.data, s.data...)
	wantSource(t, a, sure(a.Keep(t.Context(), fork.snapshot())), fork.data)
	if added := sizeOf(a) - before; added > before/3 {
		t.Errorf("one more line at the start added %d bytes to %d", added, before)
	}
}

func TestDerivedDocumentsAndSideFiles(t *testing.T) {
	a, s := openAt(t, t.TempDir()), newSample("derived", 10_000)
	side := filepath.Join(t.TempDir(), "out.txt")
	oneLine := bytes.Repeat([]byte("no line feed "), 200_000)
	noError(t, os.WriteFile(side, oneLine, 0o600))
	in := s.snapshot()
	in.Source = transcript.FromBytes(nil)
	in.Derived = true
	in.Side = []transcript.SideFile{{Name: "id/out.txt", Path: side}, {Name: "id/gone.txt", Path: side + ".gone"}}
	id := sure(a.Keep(t.Context(), in))
	wantSource(t, a, id, nil)
	wantOutputs(t, a, s)
	kept := sure(a.Snapshot(t.Context(), id)).Side
	if len(kept) != 1 || kept[0].Name != "id/out.txt" || !bytes.Equal(sure(readAll(t, a, kept[0].File)), oneLine) {
		t.Errorf("the side files are %v", kept)
	}
}

func TestCutsComeBackInOrder(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	a := openAt(t, dir)
	other := openAt(t, dir)
	s := newSample("live", 50_000)
	c := Conversation{Client: "claude", Session: "live", Dir: "/project"}
	first := sure(a.AddCut(ctx, Cut{Conversation: c, Reason: "it pays", Withheld: [][]byte{{0xff, 0}}}, s.doc(), s.originals[:2]))
	second := sure(a.AddCut(ctx, Cut{Conversation: c}, s.doc(), s.originals[2:]))
	if got := sure(other.CutsAfter(ctx, 0)); !reflect.DeepEqual(got, []Cut{first, second}) || got[0].Results[1].Marker != "[gone call1]" {
		t.Errorf("the cuts are %+v", got)
	}
	if got := sure(other.CutsAfter(ctx, first.ID)); len(got) != 1 || got[0].ID != second.ID {
		t.Errorf("the later cuts are %+v", got)
	}
	wantOutputs(t, other, s)
	if state := sure(other.State(ctx, c)); state != nil {
		t.Errorf("a state that was never set is %q", state)
	}
	noError(t, a.ChangeState(ctx, c, time.Now(), to("state")))
	if state := sure(other.State(ctx, c)); string(state) != "state" {
		t.Errorf("the state is %q", state)
	}
}

func TestAChangeOfStateIsGivenTheStoredOneUnlessThatIsDamaged(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	a := openAt(t, t.TempDir())
	c := Conversation{Client: "claude", Session: "live"}
	grow := func(want string) {
		t.Helper()
		noError(t, a.ChangeState(ctx, c, time.Now(), func(stored []byte) ([]byte, error) { return append(stored, 'x'), nil }))
		if got := sure(a.State(ctx, c)); string(got) != want {
			t.Errorf("the state is %q, want %q", got, want)
		}
	}
	grow("x")
	grow("xx")
	sure(a.db.Exec(`UPDATE conversations SET state = zeroblob(40)`))
	grow("x")
}
