package archive

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestAFlippedByteIsNeverReturnedAsGood(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	s := newSample("saved", 20_000)
	live := newSample("live", 6_000)
	a := sure(Open(t.TempDir()))
	id := sure(a.Keep(ctx, s.snapshot()))
	cut := sure(a.AddCut(ctx, Cut{Conversation: Conversation{Session: "live"}}, live.doc(), live.originals))
	noError(t, a.ChangeState(ctx, cut.Conversation, time.Now(), to("state")))
	snapshot := sure(a.Snapshot(ctx, id))
	noError(t, a.Close())

	// Each read reports whether what it got is right, or else an error.
	reads := []func(*Archive) (bool, error){
		func(a *Archive) (bool, error) {
			got, err := a.Snapshot(ctx, id)
			return got.Title == snapshot.Title && got.Source == snapshot.Source, err
		},
		func(a *Archive) (bool, error) {
			got, err := readAll(t, a, snapshot.Source)
			return bytes.Equal(got, s.data), err
		},
		func(a *Archive) (bool, error) {
			got, err := a.CutsAfter(ctx, 0)
			return len(got) == 0 || reflect.DeepEqual(got[0].Results, cut.Results), err
		},
		func(a *Archive) (bool, error) {
			got, err := a.State(ctx, cut.Conversation)
			return got == nil || string(got) == "state", err
		},
	}
	for i, original := range s.originals {
		reads = append(reads, func(a *Archive) (bool, error) {
			got, err := a.OutputByHash(ctx, original.Hash)
			return string(got.Text) == s.texts[i], err
		})
	}

	whole := sure(os.ReadFile(a.Path()))
	random := rand.New(rand.NewPCG(3, 4))
	noticed := 0
	for flips := 0; flips < 100; {
		at := random.IntN(len(whole))
		if whole[at] == 0 { // most of a small database is empty
			continue
		}
		flips++
		flipped := slices.Clone(whole)
		flipped[at] ^= 1 << random.IntN(8)
		noError(t, os.WriteFile(a.Path(), flipped, 0o600))
		reader, err := OpenReadOnly(a.dir)
		if err != nil {
			continue
		}
		report, err := reader.Check(ctx)
		reported := err != nil || len(report.Problems) > 0
		for n, read := range reads {
			if right, err := read(reader); err == nil && !right || err != nil && !reported {
				t.Errorf("byte %d: read %d is right: %v, with the error %v; check reported damage: %v", at, n, right, err, reported)
			}
		}
		noError(t, reader.Close())
		if reported {
			noticed++
		}
	}
	if noticed < 30 {
		t.Errorf("only %d flips were reported, so the test misses the data", noticed)
	}
}

func TestCheckNamesTheSnapshotsAndAddingAgainMendsThem(t *testing.T) {
	a := openAt(t, t.TempDir())
	ctx := t.Context()
	s := newSample("hurt", 50_000)
	first := sure(a.Keep(ctx, s.snapshot()))
	second := sure(a.Keep(ctx, s.grow(50_000).snapshot()))
	sure(a.Keep(ctx, newSample("spared", 1000).snapshot()))
	sure(a.db.Exec(`UPDATE chunks SET data = substr(data, 1, length(data) - 1) WHERE rowid = 1`))

	problems := sure(a.Check(ctx)).Problems
	if len(problems) != 1 || !strings.Contains(problems[0].Message, "chunk") || !slices.Equal(problems[0].Snapshots, []string{second, first}) {
		t.Fatalf("check finds %+v", problems)
	}
	if _, err := a.OutputByHash(ctx, s.originals[0].Hash); !errors.Is(err, ErrDamaged) {
		t.Errorf("an output in the damaged chunk gives %v", err)
	}
	sure(a.Keep(ctx, s.snapshot()))
	wantWhole(t, a)
}

func TestEitherCompressionNoticesAnyFlip(t *testing.T) {
	data, into := newSample("small", 1).data, new(buffer)
	for _, compress := range []compressor{compressZstd, compressS2} {
		stored := compress.pack(data)
		if got, ok := decompress(stored, into); !ok || !bytes.Equal(got, data) {
			t.Fatal("a chunk does not come back")
		}
		for i := range stored {
			stored[i] ^= 0x10
			if got, ok := decompress(stored, into); ok && !bytes.Equal(got, data) {
				t.Errorf("a flip at %d gives other bytes", i)
			}
			stored[i] ^= 0x10
		}
	}
}

func TestWhatIsNotOursIsRefusedUntouched(t *testing.T) {
	for change, want := range map[string]string{
		`PRAGMA user_version = 999`:                            "newer gobstopper",
		`PRAGMA user_version = 999; PRAGMA journal_mode = wal`: "newer gobstopper",
		`PRAGMA application_id = 7`:                            "not a gobstopper archive",
	} {
		a := sure(Open(t.TempDir()))
		sure(a.db.Exec(change))
		noError(t, a.Close())
		before := sure(os.ReadFile(a.Path()))
		for _, open := range []func(string) (*Archive, error){Open, OpenReadOnly} {
			if _, err := open(a.dir); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("after %s, opening gives %v", change, err)
			}
		}
		if files := sure(filepath.Glob(filepath.Join(a.dir, "*"))); len(files) != 3 || !bytes.Equal(sure(os.ReadFile(a.Path())), before) {
			t.Errorf("after %s, opening changed the archive: %v", change, files)
		}
	}
}
