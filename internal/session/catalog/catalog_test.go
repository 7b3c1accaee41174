package catalog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// fixture is a home with sessions in it, and a query for all of them.
type fixture struct {
	testing.TB
	homes session.Homes
	query Query
	clock time.Time
}

func newFixture(t testing.TB) *fixture {
	dir := t.TempDir()
	for _, variable := range []string{"HOME", "USERPROFILE", "XDG_DATA_HOME", "DEVIN_DATA_DIR"} {
		t.Setenv(variable, dir)
	}
	return &fixture{
		TB: t, clock: time.Now().Add(-time.Hour).Truncate(time.Second),
		homes: session.Homes{Claude: filepath.Join(dir, "claude"), Codex: filepath.Join(dir, "codex")},
		query: Query{Cache: filepath.Join(dir, "cache", "file"), Policy: func(string) (plan.Policy, error) { return plan.Default(), nil }},
	}
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// put writes a file that is newer than all before it.
func (f *fixture) put(path string, data []byte) string {
	f.clock = f.clock.Add(time.Second)
	f.check(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600), os.Chtimes(path, f.clock, f.clock)))
	return path
}

func (f *fixture) written(write func(io.Writer, sample.Conversation) error, c sample.Conversation) []byte {
	var data bytes.Buffer
	f.check(write(&data, c))
	return data.Bytes()
}

func (f *fixture) claudePath(dir string, seed uint64) string {
	return filepath.Join(f.homes.Claude, "projects", strings.ReplaceAll(dir, "/", "-"), sample.Work(seed, 0).ID+".jsonl")
}

func (f *fixture) claude(dir string, seed uint64, steps int) string {
	c := sample.Work(seed, steps)
	c.Dir = dir
	return f.put(f.claudePath(dir, seed), f.written(sample.WriteClaude, c))
}

func (f *fixture) codex(seed uint64, source string) string {
	c := sample.Work(seed, 4)
	data := bytes.Replace(f.written(sample.WriteCodex, c), []byte(`"source":"cli"`), []byte(`"source":`+source), 1)
	return f.put(filepath.Join(f.homes.Codex, "sessions", "rollout-2026-"+c.ID+".jsonl"), data)
}

func (f *fixture) list() *Listing {
	f.Helper()
	listing, err := List(context.Background(), f.homes, f.query)
	f.check(err)
	return listing
}

func (f *fixture) expect(omitted Omitted, paths ...string) []Summary {
	f.Helper()
	listing := f.list()
	if listing.Omitted != omitted || !slices.EqualFunc(listing.Sessions, paths, func(s Summary, path string) bool { return s.Path == path }) {
		f.Fatalf("listed %+v\nwant %v and %+v", listing, paths, omitted)
	}
	return listing.Sessions
}

func TestQueriesChooseTheNewestOfADirectory(t *testing.T) {
	f := newFixture(t)
	old := f.claude("/work/shop", 1, 4)
	other := f.claude("/work/blog", 2, 4)
	subagent := f.codex(3, `{"subagent":"review"}`)
	newest := f.codex(4, `"cli"`)
	f.expect(Omitted{Subagents: 1}, newest, other, old)
	f.query.Dir = "/work/shop"
	f.expect(Omitted{Elsewhere: 1, Subagents: 1}, newest, old)
	f.query.Subagents = true
	f.query.Limit = 2
	f.expect(Omitted{Elsewhere: 1, Older: 1}, newest, subagent)
}

func TestOnlyListedSessionsAreReadWhole(t *testing.T) {
	f := newFixture(t)
	f.query.Dir = "/work/shop"
	f.claude("/work/blog", 2, 40)
	f.expect(Omitted{Elsewhere: 1}, f.claude("/work/shop", 1, 40))
	known := loadCache(f.query.Cache).known
	for _, k := range known {
		if whole := k.Tokens > 0; whole != (k.Dir == "/work/shop") {
			t.Errorf("%s: read whole is %v", k.Dir, whole)
		}
	}
	if len(known) != 2 {
		t.Errorf("the cache knows %d sessions, want 2", len(known))
	}
}

func TestAnUnreadableFileIsARowOfItsOwnProject(t *testing.T) {
	f := newFixture(t)
	f.query.Dir = "/work/shop"
	good := f.claude("/work/shop", 1, 4)
	empty := f.put(f.claudePath("/work/shop", 2), nil)
	junk := f.put(f.claudePath("/work/shop", 3), []byte("\x00\x01"))
	hollow := f.put(f.claudePath("/work/shop", 4), []byte(`{"type":"summary","leafUuid":"a"}`+"\n"))
	f.put(f.claudePath("/work/blog", 5), nil)
	for range 2 {
		for i, s := range f.expect(Omitted{Elsewhere: 1}, hollow, junk, empty, good) {
			want := []string{"no conversation", "not a session", "empty", ""}[i]
			if !strings.Contains(s.Error, want) || (s.Error == "") != (want == "") {
				t.Errorf("row %d has the error %q, want %q", i, s.Error, want)
			}
		}
	}
}

func TestCodexTitlesComeFromItsIndexEvenWhenCached(t *testing.T) {
	f := newFixture(t)
	f.codex(1, `"cli"`)
	first := f.list().Sessions[0]
	line := `{"id":"` + first.ID + `","thread_name":"%s"}` + "\r\n"
	f.put(filepath.Join(f.homes.Codex, "session_index.jsonl"), fmt.Appendf(nil, line+"{\n"+line+`{"id`, "Old", "New"))
	if second := f.list().Sessions[0]; !strings.HasPrefix(first.Title, "Refunds") || second.Title != "New" {
		t.Errorf("the titles are %q and then %q", first.Title, second.Title)
	}
}

func TestShortIDsStartNoOtherID(t *testing.T) {
	want := map[string]string{
		"019d0000-1111-7000-8000-000000000000": "019d0000-11",
		"019d0000-1211-7000-8000-000000000000": "019d0000-12",
		"019d0000-2111-7000-8000-000000000000": "019d0000-2",
		"019d0001-1111-7000-8000-000000000000": "019d0001",
		"patient-marmalade":                    "patient-marmalade",
	}
	var entries []session.Entry
	for id := range want {
		entries = append(entries, session.Entry{ID: id})
	}
	if got := shortIDs(entries); !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestASummaryLastsUntilItsFileOrTheSettingsChange(t *testing.T) {
	f := newFixture(t)
	path := f.claude("/work/shop", 1, 100)
	first := f.list().Sessions[0]
	if first.Saving <= 0 || first.Saving >= first.Tokens {
		t.Fatalf("it saves %d of %d", first.Saving, first.Tokens)
	}
	f.query.Policy = func(string) (plan.Policy, error) {
		p := plan.Default()
		p.Floor = first.Tokens
		return p, nil
	}
	second := f.list().Sessions[0]
	if second.Saving != 0 {
		t.Errorf("within the floor, it saves %d", second.Saving)
	}
	f.check(errors.Join(os.WriteFile(path, make([]byte, first.Bytes), 0o600), os.Chtimes(path, f.clock, f.clock)))
	if got := f.list().Sessions[0]; got != second {
		t.Errorf("a file of the same size and time was read again: %+v", got)
	}
	f.put(path, make([]byte, first.Bytes))
	if got := f.list().Sessions[0]; got.Error == "" || got.Tokens != 0 {
		t.Errorf("a newer file was not read again: %+v", got)
	}
}

func TestABrokenCacheChangesNothing(t *testing.T) {
	f := newFixture(t)
	path := f.claude("/work/shop", 1, 4)
	want := f.list().Sessions
	good, err := os.ReadFile(f.query.Cache)
	f.check(err)
	for _, damaged := range [][]byte{nil, good[:len(good)/2], bytes.Replace(good, []byte("Refunds"), []byte("Refuses"), 1)} {
		f.put(f.query.Cache, damaged)
		if got := f.list().Sessions; !slices.Equal(got, want) {
			t.Errorf("with a damaged cache: %+v", got)
		}
	}
	for _, f.query.Cache = range []string{"", filepath.Join(path, "under", "a", "file")} {
		if got := f.list().Sessions; !slices.Equal(got, want) {
			t.Errorf("with the cache at %q: %+v", f.query.Cache, got)
		}
	}
}

func TestTheCacheIsPrivateAndForgetsWhatIsGone(t *testing.T) {
	f := newFixture(t)
	stays := f.claude("/work/shop", 1, 4)
	goes := f.claude("/work/secret", 2, 4)
	f.list()
	f.check(os.Remove(goes))
	f.list()
	info, err := os.Stat(f.query.Cache)
	f.check(err)
	if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("its mode is %v", info.Mode())
	}
	if data, _ := os.ReadFile(f.query.Cache); bytes.Contains(data, []byte("/work/secret")) || !bytes.Contains(data, []byte("/work/shop")) {
		t.Errorf("it holds %q", data)
	}
	f.check(os.Remove(stays))
	f.list()
	if _, err := os.Stat(f.query.Cache); err == nil {
		t.Error("it outlives the last session")
	}
}

func TestForgetLeavesTheOtherSummaries(t *testing.T) {
	f := newFixture(t)
	f.claude("/work/shop", 1, 4)
	secret := f.claude("/work/secret", 2, 4)
	f.list()
	isSecret := func(_, path string) bool { return path == secret }
	f.check(Forget(f.query.Cache, isSecret))
	if data, _ := os.ReadFile(f.query.Cache); bytes.Contains(data, []byte("/work/secret")) || len(loadCache(f.query.Cache).known) != 1 {
		t.Errorf("the cache holds %q", data)
	}
	f.put(f.query.Cache, []byte("another build's, with /work/secret in it"))
	f.check(errors.Join(Forget(f.query.Cache, isSecret), Forget(f.query.Cache, isSecret), Forget("", isSecret)))
	if _, err := os.Stat(f.query.Cache); err == nil {
		t.Error("a cache that can't be read was left")
	}
}

// store is Devin's, with one session of one prompt.
type store struct {
	meta   transcript.Meta
	prompt string
}

func (s *store) Sessions(string) ([]transcript.Meta, error) { return []transcript.Meta{s.meta}, nil }

func (s *store) Rows(w io.Writer, _, _ string) error {
	_, err := fmt.Fprintf(w, `{"devin_table":"sessions","id":"calm-otter","main_chain_id":0}`+"\n"+
		`{"devin_table":"message_nodes","node_id":0,"chat_message":{"role":"user","content":%q}}`+"\n", s.prompt)
	return err
}

func TestADevinSessionIsRememberedOnlyOnceItsTimeHasSettled(t *testing.T) {
	for at, remembered := range map[time.Time]bool{time.Now().Add(time.Hour): false, time.Unix(0, 0): false, time.Now().Add(-time.Hour): true} {
		f := newFixture(t)
		s := &store{transcript.Meta{ID: "calm-otter", Updated: at}, "Short"}
		f.homes.DevinReader = s
		f.put(filepath.Join(os.Getenv("DEVIN_DATA_DIR"), "sessions.db"), nil)
		first := f.list().Sessions[0]
		s.prompt = strings.Repeat("longer ", 100)
		s.meta.Title = "Renamed"
		if second := f.list().Sessions[0]; (second.Tokens == first.Tokens) != remembered || remembered && second.Title != "Renamed" {
			t.Errorf("last active at %v: %+v, and then %+v", at, first, second)
		}
	}
}

// BenchmarkList lists 2,000 sessions of about 200 kB, and for comparison has cat read them.
func BenchmarkList(b *testing.B) {
	f := newFixture(b)
	var paths []string
	for seed := range uint64(2000) {
		paths = append(paths, f.claude(fmt.Sprint("/work/", seed%40), seed, 24))
	}
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			_ = os.Remove(f.query.Cache)
			f.list()
		}
	})
	b.Run("second", func(b *testing.B) {
		f.list()
		for b.Loop() {
			f.list()
		}
	})
	b.Run("cat", func(b *testing.B) {
		for b.Loop() {
			if err := exec.Command("cat", paths...).Run(); err != nil {
				b.Skip("cat:", err)
			}
		}
	})
}

func TestAPlanThatApplyWouldRefuseIsListedWithItsRefusal(t *testing.T) {
	f := newFixture(t)
	f.query.Subagents = true
	policy := plan.Default()
	policy.Strategy = plan.Native
	f.query.Policy = func(string) (plan.Policy, error) { return policy, nil }
	subagent := f.codex(1, `{"subagent":"review"}`)
	resumable := f.codex(2, `"cli"`)
	for _, from := range []string{"the files", "the cache"} {
		sessions := f.expect(Omitted{}, resumable, subagent)
		if s := sessions[0]; s.Refused || s.Error != "" {
			t.Errorf("from %s, a session that can be resumed is %+v", from, s)
		}
		if s := sessions[1]; !s.Refused || !strings.HasPrefix(s.Error, "plan refused (resumable-session)") || s.Tokens == 0 || s.Saving != 0 {
			t.Errorf("from %s, a subagent's transcript is %+v", from, s)
		}
	}
	policy.Strategy = plan.Auto
	if s := f.list().Sessions[1]; s.Refused || s.Error != "" {
		t.Errorf("under another strategy it is still %+v", s)
	}
}
