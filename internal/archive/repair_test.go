package archive

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// filled returns a closed archive with rows in every table, and the sessions that it holds.
func filled(t *testing.T) (*Archive, []*sample) {
	a, ctx := sure(Open(t.TempDir())), t.Context()
	sure(a.Keep(ctx, newSample("erased", 1000).added()))
	sure(a.Forget(ctx, Session{ID: "erased"}))
	var sessions []*sample
	for n := range 12 {
		s := newSample(fmt.Sprint("session", n), 1+n*30_000)
		in := s.snapshot()
		in.CopyID = fmt.Sprint("copy", n)
		in.Stamp = transcript.Stamp{byte(n + 1)}
		sure(a.Keep(ctx, in))
		cut := sure(a.AddCut(ctx, Cut{Conversation: Conversation{Session: s.id}}, s.doc(), s.originals[:1]))
		noError(t, a.ChangeState(ctx, cut.Conversation, time.Now(), to(strings.Repeat("state", n*300))))
		sessions = append(sessions, s)
	}
	noError(t, a.Close())
	return a, sessions
}

// dump gives every row of every table but stamps, which a repair drops.
func dump(t *testing.T, dir string) []string {
	a := sure(Open(dir))
	defer func() { noError(t, a.Close()) }()
	var rows []string
	for _, table := range sure(a.tables(t.Context())) {
		if table.name == "stamps" {
			continue
		}
		row := "'" + table.name + "'"
		for _, c := range table.columns {
			row += ` || ' ' || quote("` + c.name + `")`
		}
		rows = append(rows, sure(collect(t.Context(), a, scanOne[string], `SELECT `+row+` FROM `+table.name))...)
	}
	return rows
}

func withDatabase(t *testing.T, data []byte) (dir string) {
	dir = t.TempDir()
	noError(t, os.WriteFile(filepath.Join(dir, databaseName), data, 0o600))
	return dir
}

func TestRepairLeavesASoundArchiveAlone(t *testing.T) {
	t.Parallel()
	a, _ := filled(t)
	before := sure(os.ReadFile(a.Path()))
	r := sure(Repair(t.Context(), a.dir))
	if r.Rebuilt || len(r.SetAside) > 0 || r.Snapshots != 12 || !bytes.Equal(sure(os.ReadFile(a.Path())), before) {
		t.Errorf("repair gives %+v", r)
	}
}

func TestRepairSavesEveryRowIfOnlyTheFirstPageIsLost(t *testing.T) {
	t.Parallel()
	a, _ := filled(t)
	frozen := sure(sure(zstd.NewReader(nil)).DecodeAll(sure(os.ReadFile(frozenPath(1))), nil))
	for _, whole := range [][]byte{sure(os.ReadFile(a.Path())), frozen} {
		want := dump(t, withDatabase(t, whole))
		for _, lost := range []int{16, pageSize} {
			dir := withDatabase(t, slices.Concat(make([]byte, lost), whole[lost:]))
			noError(t, os.MkdirAll(filepath.Join(dir, draftName, "left by a kill"), 0o700))
			r := sure(Repair(t.Context(), dir))
			if got := dump(t, dir); !slices.Equal(got, want) || len(r.Problems) > 0 {
				t.Errorf("with %d bytes lost, %d of %d rows are saved, and repair gives %+v", lost, len(got), len(want), r)
			}
		}
	}
}

// repairedWithoutRoot overwrites the root page of a table in a copy of the archive, and repairs that.
func repairedWithoutRoot(t *testing.T, a *Archive, table string) *Archive {
	reader := sure(OpenReadOnly(a.dir))
	root := sure(collect(t.Context(), reader, scanOne[int], `SELECT rootpage FROM sqlite_schema WHERE name = ?`, table))[0]
	noError(t, reader.Close())
	data := sure(os.ReadFile(a.Path()))
	clear(data[(root-1)*pageSize : root*pageSize])
	dir := withDatabase(t, data)
	sure(Repair(t.Context(), dir))
	return openAt(t, dir)
}

func TestAfterALostPageMarkersStillResolveAndOutliveAPrune(t *testing.T) {
	t.Parallel()
	a, sessions := filled(t)
	for _, table := range []string{"chunks", "snapshots", "cuts", "uses"} {
		repaired := repairedWithoutRoot(t, a, table)
		wantWhole(t, repaired)
		if removed := sure(repaired.Prune(t.Context(), nothingSurvives())); removed.Bytes > 0 || removed.Cuts > 0 {
			t.Errorf("without the root of %s, prune removes %d cuts and %d bytes", table, removed.Cuts, removed.Bytes)
		}
		wantOutputs(t, repaired, sessions[11])
	}
}

func TestRepairSavesWhatComesBeforeTheCut(t *testing.T) {
	t.Parallel()
	a, sessions := filled(t)
	whole := sure(os.ReadFile(a.Path()))
	short := whole[:len(whole)*2/3]
	dir := withDatabase(t, short)
	_, err := Open(dir)
	if !errors.Is(err, ErrCorrupt) || !strings.Contains(err.Error(), databaseName) || !strings.Contains(err.Error(), "archive repair") {
		t.Errorf("opening gives %v", err)
	}
	r := sure(Repair(t.Context(), dir))
	if !r.Rebuilt || len(r.Tables) == 0 || len(r.LostSnapshots) == 0 || len(r.Orphans) != len(r.LostSnapshots) {
		t.Errorf("repair gives %+v", r)
	}
	repaired := openAt(t, dir)
	if !slices.Equal(repaired.Leftovers(), r.SetAside) || !bytes.Equal(sure(os.ReadFile(r.SetAside[0])), short) {
		t.Errorf("the damaged file was not kept as it was: %v", r.SetAside)
	}
	wantSource(t, repaired, sure(repaired.Find(t.Context(), "copy2")).ID, sessions[2].data)
	if len(sure(repaired.Stamped(t.Context()))) > 0 {
		t.Error("a session would be skipped when it is added again")
	}
	for _, s := range sessions {
		sure(repaired.Keep(t.Context(), s.added()))
		wantOutputs(t, repaired, s)
	}
}

func TestRepairGivesAWorkingArchiveAfterAnyDamage(t *testing.T) {
	t.Parallel()
	a, sessions := filled(t)
	whole := sure(os.ReadFile(a.Path()))
	source := rand.NewChaCha8([32]byte{7})
	random := rand.New(source)
	for round := range 30 {
		data := slices.Clone(whole)
		for range 1 + random.IntN(20) {
			at := pageSize * (1 + random.IntN(len(data)/pageSize-1))
			at += random.IntN(2) * random.IntN(pageSize) // half of them hit a page's header
			sure(source.Read(data[at:min(at+1+random.IntN(200), len(data))]))
		}
		if round%3 == 0 {
			data = data[:2+random.IntN(len(data)>>random.IntN(12))]
		}
		dir := withDatabase(t, data)
		if _, err := Repair(t.Context(), dir); err != nil {
			t.Fatalf("round %d: %v", round, err)
		}
		repaired := openAt(t, dir)
		if faults := sure(repaired.structuralFaults(t.Context())); len(faults) > 0 {
			t.Fatalf("round %d: SQLite finds %v", round, faults)
		}
		s := sessions[round%len(sessions)]
		wantSource(t, repaired, sure(repaired.Keep(t.Context(), s.added())), s.data)
		wantOutputs(t, repaired, s)
	}
}

func TestJunkInALockFileIsNamedAndSetAside(t *testing.T) {
	for _, name := range []string{lockName, upkeepName} {
		a := sure(Open(t.TempDir()))
		junk := bytes.Repeat([]byte("junk"), 100)
		noError(t, os.WriteFile(filepath.Join(a.dir, name), junk, 0o600))
		_, err := a.Prune(t.Context(), nothingSurvives())
		if err == nil || errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), name) || strings.Contains(err.Error(), databaseName) {
			t.Errorf("junk in %s gives %v", name, err)
		}
		noError(t, a.Close())
		r := sure(Repair(t.Context(), a.dir))
		if r.Rebuilt || len(r.SetAside) != 1 || !bytes.Equal(sure(os.ReadFile(r.SetAside[0])), junk) {
			t.Errorf("repair gives %+v", r)
		}
		sure(openAt(t, a.dir).Prune(t.Context(), nothingSurvives()))
	}
}
