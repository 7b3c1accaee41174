package archive

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

var freeze = flag.Bool("freeze", false, "write the frozen archive of the current version, if there is none")

// What a frozen archive holds. None of it may change.
var (
	frozenSession      = []byte(`{"output":"caf\u00e9\n"}` + "\n")
	frozenSide         = bytes.Repeat([]byte("so large that it is stored as S2\n"), 1<<20)
	frozenOutput       = []byte(`[{"type":"text","text":"a"},{"type":"image","source":{"media_type":"image/png","data":"AA=="}}]`)
	frozenOutputHash   = sha256.Sum256([]byte("a\xffimage image/png 4\nAA=="))
	frozenTime         = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	frozenConversation = Conversation{Client: "codex", Session: "live", Dir: "/work/shop"}
	frozenAccount      = AccountKey{Client: "codex", Session: "live", Start: frozenTime.UnixMilli()}
)

func frozenPath(version int) string { return fmt.Sprintf("testdata/version%d.db.zst", version) }

func writeFrozen(t *testing.T) {
	ctx := t.Context()
	a := openAt(t, t.TempDir())
	side := filepath.Join(t.TempDir(), "side")
	noError(t, os.WriteFile(side, frozenSide, 0o600))
	sure(a.Keep(ctx, transcript.Snapshot{
		Client: "claude", Format: "claude", Path: "/sessions/saved.jsonl", CopyID: "copy", CopyPath: "/sessions/copy.jsonl",
		Meta:   transcript.Meta{ID: "saved", Title: "Frozen", Dir: "/work/shop", Model: "model", Updated: frozenTime},
		Source: transcript.FromBytes([]byte("source")), Doc: transcript.FromBytes(frozenSession), Derived: true,
		Side:      []transcript.SideFile{{Name: "saved/side.txt", Path: side}},
		Originals: []transcript.Original{{Hash: sha256.Sum256([]byte("café\n")), Item: &transcript.Item{Span: transcript.Span{Off: 10, Len: 13}}}},
	}))
	request := transcript.FromBytes(frozenOutput)
	cut := Cut{Conversation: frozenConversation, At: frozenTime, Reason: "it pays", Withheld: [][]byte{{1, 2}}}
	sure(a.AddCut(ctx, cut, request, []transcript.Original{{Hash: frozenOutputHash, Marker: "marker", Item: &transcript.Item{ID: "call", Span: request.Whole()}}}))
	sure(a.AddCut(ctx, Cut{Conversation: frozenConversation, Position: transcript.Position{7}, Model: "model", Refused: true, TakesBack: []Hash{{8}}}, request, nil))
	noError(t, a.ChangeState(ctx, frozenConversation, frozenTime, to("state")))
	noError(t, a.ChangeAccounts(ctx, []AccountKey{frozenAccount}, appending("account")))
	sure(a.Forget(ctx, Session{ID: "forgotten"}))
	sure(a.Erase(ctx, OutputBar(content.Output{Text: []byte("erased")}.Bare()), func() (*Erasure, error) { return &Erasure{}, nil }))
	file := sure(os.OpenFile(frozenPath(len(migrations)), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o644))
	sure(file.Write(sure(zstd.NewWriter(nil)).EncodeAll(sure(os.ReadFile(a.Path())), nil)))
	noError(t, file.Close())
}

func TestEveryReleasedVersionOpens(t *testing.T) {
	if *freeze {
		writeFrozen(t)
	}
	schema := func(a *Archive) []string {
		return sure(collect(t.Context(), a, scanOne[string], `SELECT sql FROM sqlite_schema WHERE sql NOT NULL ORDER BY name`))
	}
	for version := 1; version <= len(migrations); version++ {
		dir := t.TempDir()
		frozen, err := os.ReadFile(frozenPath(version))
		if err != nil {
			t.Fatalf("%v; -freeze writes it", err)
		}
		database := sure(sure(zstd.NewReader(nil)).DecodeAll(frozen, nil))
		noError(t, os.WriteFile(filepath.Join(dir, databaseName), database, 0o600))
		reader := sure(OpenReadOnly(dir))
		wantFrozen(t, reader)
		if _, err := reader.Output(t.Context(), "0000"); !errors.Is(err, ErrNotFound) {
			t.Errorf("in version %d an unknown ref gives %v", version, err)
		}
		want := ""
		if version >= formatWithAccounts {
			want = "account"
		}
		wantAccounts(t, reader, map[AccountKey]string{frozenAccount: want})
		sure(reader.Prunable(t.Context(), nothingSurvives()))
		noError(t, reader.Close())
		if !bytes.Equal(sure(os.ReadFile(reader.Path())), database) {
			t.Errorf("reading version %d changed it", version)
		}

		migrated := openAt(t, dir)
		sure(migrated.Keep(t.Context(), newSample("new", 1000).snapshot()))
		wantFrozen(t, migrated)
		if placed := sure(migrated.FindCuts(t.Context(), CutQuery{Positions: []transcript.Position{{7}}})); version >= formatWithPositions {
			if len(placed) != 1 || !placed[0].Refused || placed[0].Model != "model" || !slices.Equal(placed[0].TakesBack, []Hash{{8}}) {
				t.Errorf("the position finds %+v", placed)
			}
		}
		noError(t, migrated.ChangeAccounts(t.Context(), []AccountKey{frozenAccount}, appending(" and more")))
		wantAccounts(t, migrated, map[AccountKey]string{frozenAccount: want + " and more"})
		bars := sure(migrated.Bars(t.Context()))
		if barred := bars.HasSession("forgotten", "") && bars.HasOutput("", content.Output{Text: []byte("erased")}); barred != (version >= formatWithBars) {
			t.Errorf("version %d has %d bars", version, len(bars))
		}
		if !slices.Equal(schema(migrated), schema(openAt(t, t.TempDir()))) {
			t.Errorf("version %d migrates to other tables than a new archive has", version)
		}
	}
}

func wantFrozen(t *testing.T, a *Archive) {
	ctx := t.Context()
	wantWhole(t, a)
	s := sure(a.Find(ctx, "copy"))
	wantSource(t, a, s.ID, []byte("source"))
	if s.Session != "saved" || s.Title != "Frozen" || s.Dir != "/work/shop" || s.Path != "/sessions/saved.jsonl" || !s.Updated.Equal(frozenTime) {
		t.Errorf("the snapshot is %+v", s)
	}
	if s.Side[0].Name != "saved/side.txt" || !bytes.Equal(sure(readAll(t, a, s.Side[0].File)), frozenSide) {
		t.Error("the side file differs")
	}
	for ref, want := range map[string]string{
		Hash(sha256.Sum256([]byte("café\n"))).String(): "café\n", Hash(frozenOutputHash).String(): "a",
		s.Doc.Hash.String() + ":10+13": "café\n", s.Doc.Hash.String() + "@1+8": `"output"`,
	} {
		if got := sure(a.Resolve(ctx, ref)); string(got.Text) != want {
			t.Errorf("%s gives %q", ref, got.Text)
		}
	}
	cut := sure(a.CutsAfter(ctx, 0))[0]
	if r := cut.Results[0]; r.Call != "call" || r.Marker != "marker" || r.Hash != frozenOutputHash ||
		cut.Conversation != frozenConversation || cut.Reason != "it pays" || !bytes.Equal(cut.Withheld[0], []byte{1, 2}) {
		t.Errorf("the cut is %+v", cut)
	}
	if found := sure(a.FindCuts(ctx, CutQuery{Keys: []string{"call"}})); len(found) == 0 || found[0].Ref() != cut.Ref() {
		t.Errorf("its call id finds %+v", found)
	}
	if state := sure(a.State(ctx, frozenConversation)); string(state) != "state" {
		t.Errorf("the state is %q", state)
	}
}
