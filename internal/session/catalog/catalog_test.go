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

// desk is a home with sessions in it, and a query for all of them.
type desk struct {
	testing.TB
	homes session.Homes
	query Query
	clock time.Time
}

func newDesk(t testing.TB) *desk {
	dir := t.TempDir()
	for _, variable := range []string{"HOME", "USERPROFILE", "XDG_DATA_HOME", "DEVIN_DATA_DIR"} {
		t.Setenv(variable, dir)
	}
	return &desk{
		TB: t, clock: time.Now().Add(-time.Hour).Truncate(time.Second),
		homes: session.Homes{Claude: filepath.Join(dir, "claude"), Codex: filepath.Join(dir, "codex")},
		query: Query{Cache: filepath.Join(dir, "cache", "file"), Policy: func(string) (plan.Policy, error) { return plan.Default(), nil }},
	}
}

func (d *desk) check(err error) {
	if d.Helper(); err != nil {
		d.Fatal(err)
	}
}

// put writes a file that is newer than all before it.
func (d *desk) put(path string, data []byte) string {
	d.clock = d.clock.Add(time.Second)
	d.check(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600), os.Chtimes(path, d.clock, d.clock)))
	return path
}

func (d *desk) written(write func(io.Writer, sample.Conversation) error, c sample.Conversation) []byte {
	var data bytes.Buffer
	d.check(write(&data, c))
	return data.Bytes()
}

func (d *desk) claudePath(dir string, seed uint64) string {
	return filepath.Join(d.homes.Claude, "projects", strings.ReplaceAll(dir, "/", "-"), sample.Work(seed, 0).ID+".jsonl")
}

func (d *desk) claude(dir string, seed uint64, steps int) string {
	c := sample.Work(seed, steps)
	c.Dir = dir
	return d.put(d.claudePath(dir, seed), d.written(sample.WriteClaude, c))
}

func (d *desk) codex(seed uint64, source string) string {
	c := sample.Work(seed, 4)
	data := bytes.Replace(d.written(sample.WriteCodex, c), []byte(`"source":"cli"`), []byte(`"source":`+source), 1)
	return d.put(filepath.Join(d.homes.Codex, "sessions", "rollout-2026-"+c.ID+".jsonl"), data)
}

func (d *desk) list() *Listing {
	d.Helper()
	listing, err := List(context.Background(), d.homes, d.query)
	d.check(err)
	return listing
}

func (d *desk) expect(omitted Omitted, paths ...string) []Summary {
	d.Helper()
	listing := d.list()
	if listing.Omitted != omitted || !slices.EqualFunc(listing.Sessions, paths, func(s Summary, path string) bool { return s.Path == path }) {
		d.Fatalf("listed %+v\nwant %v and %+v", listing, paths, omitted)
	}
	return listing.Sessions
}

func TestQueriesChooseTheNewestOfADirectory(t *testing.T) {
	d := newDesk(t)
	old, other := d.claude("/work/shop", 1, 4), d.claude("/work/blog", 2, 4)
	subagent, newest := d.codex(3, `{"subagent":"review"}`), d.codex(4, `"cli"`)
	d.expect(Omitted{Subagents: 1}, newest, other, old)
	d.query.Dir = "/work/shop"
	d.expect(Omitted{Elsewhere: 1, Subagents: 1}, newest, old)
	d.query.Subagents, d.query.Limit = true, 2
	d.expect(Omitted{Elsewhere: 1, Older: 1}, newest, subagent)
}

func TestOnlyListedSessionsAreReadWhole(t *testing.T) {
	d := newDesk(t)
	d.query.Dir = "/work/shop"
	d.claude("/work/blog", 2, 40)
	d.expect(Omitted{Elsewhere: 1}, d.claude("/work/shop", 1, 40))
	known := loadCache(d.query.Cache).known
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
	d := newDesk(t)
	d.query.Dir = "/work/shop"
	good, empty := d.claude("/work/shop", 1, 4), d.put(d.claudePath("/work/shop", 2), nil)
	junk := d.put(d.claudePath("/work/shop", 3), []byte("\x00\x01"))
	hollow := d.put(d.claudePath("/work/shop", 4), []byte(`{"type":"summary","leafUuid":"a"}`+"\n"))
	d.put(d.claudePath("/work/blog", 5), nil)
	for range 2 {
		for i, s := range d.expect(Omitted{Elsewhere: 1}, hollow, junk, empty, good) {
			want := []string{"no conversation", "not a session", "empty", ""}[i]
			if !strings.Contains(s.Error, want) || (s.Error == "") != (want == "") {
				t.Errorf("row %d has the error %q, want %q", i, s.Error, want)
			}
		}
	}
}

func TestCodexTitlesComeFromItsIndexEvenWhenCached(t *testing.T) {
	d := newDesk(t)
	d.codex(1, `"cli"`)
	first := d.list().Sessions[0]
	line := `{"id":"` + first.ID + `","thread_name":"%s"}` + "\r\n"
	d.put(filepath.Join(d.homes.Codex, "session_index.jsonl"), fmt.Appendf(nil, line+"{\n"+line+`{"id`, "Old", "New"))
	if second := d.list().Sessions[0]; !strings.HasPrefix(first.Title, "Refunds") || second.Title != "New" {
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
	d := newDesk(t)
	path := d.claude("/work/shop", 1, 100)
	first := d.list().Sessions[0]
	if first.Saving <= 0 || first.Saving >= first.Tokens {
		t.Fatalf("it saves %d of %d", first.Saving, first.Tokens)
	}
	d.query.Policy = func(string) (plan.Policy, error) {
		p := plan.Default()
		p.Floor = first.Tokens
		return p, nil
	}
	second := d.list().Sessions[0]
	if second.Saving != 0 {
		t.Errorf("within the floor, it saves %d", second.Saving)
	}
	d.check(errors.Join(os.WriteFile(path, make([]byte, first.Bytes), 0o600), os.Chtimes(path, d.clock, d.clock)))
	if got := d.list().Sessions[0]; got != second {
		t.Errorf("a file of the same size and time was read again: %+v", got)
	}
	d.put(path, make([]byte, first.Bytes))
	if got := d.list().Sessions[0]; got.Error == "" || got.Tokens != 0 {
		t.Errorf("a newer file was not read again: %+v", got)
	}
}

func TestABrokenCacheChangesNothing(t *testing.T) {
	d := newDesk(t)
	path := d.claude("/work/shop", 1, 4)
	want := d.list().Sessions
	good, err := os.ReadFile(d.query.Cache)
	d.check(err)
	for _, damaged := range [][]byte{nil, good[:len(good)/2], bytes.Replace(good, []byte("Refunds"), []byte("Refuses"), 1)} {
		d.put(d.query.Cache, damaged)
		if got := d.list().Sessions; !slices.Equal(got, want) {
			t.Errorf("with a damaged cache: %+v", got)
		}
	}
	for _, d.query.Cache = range []string{"", filepath.Join(path, "under", "a", "file")} {
		if got := d.list().Sessions; !slices.Equal(got, want) {
			t.Errorf("with the cache at %q: %+v", d.query.Cache, got)
		}
	}
}

func TestTheCacheIsPrivateAndForgetsWhatIsGone(t *testing.T) {
	d := newDesk(t)
	stays, goes := d.claude("/work/shop", 1, 4), d.claude("/work/secret", 2, 4)
	d.list()
	d.check(os.Remove(goes))
	d.list()
	info, err := os.Stat(d.query.Cache)
	if d.check(err); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("its mode is %v", info.Mode())
	}
	if data, _ := os.ReadFile(d.query.Cache); bytes.Contains(data, []byte("/work/secret")) || !bytes.Contains(data, []byte("/work/shop")) {
		t.Errorf("it holds %q", data)
	}
	d.check(os.Remove(stays))
	d.list()
	if _, err := os.Stat(d.query.Cache); err == nil {
		t.Error("it outlives the last session")
	}
}

func TestForgetLeavesTheOtherSummaries(t *testing.T) {
	d := newDesk(t)
	d.claude("/work/shop", 1, 4)
	secret := d.claude("/work/secret", 2, 4)
	d.list()
	isSecret := func(_, path string) bool { return path == secret }
	d.check(Forget(d.query.Cache, isSecret))
	if data, _ := os.ReadFile(d.query.Cache); bytes.Contains(data, []byte("/work/secret")) || len(loadCache(d.query.Cache).known) != 1 {
		t.Errorf("the cache holds %q", data)
	}
	d.put(d.query.Cache, []byte("another build's, with /work/secret in it"))
	d.check(errors.Join(Forget(d.query.Cache, isSecret), Forget(d.query.Cache, isSecret), Forget("", isSecret)))
	if _, err := os.Stat(d.query.Cache); err == nil {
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
		d, s := newDesk(t), &store{transcript.Meta{ID: "calm-otter", Updated: at}, "Short"}
		d.homes.DevinReader = s
		d.put(filepath.Join(os.Getenv("DEVIN_DATA_DIR"), "sessions.db"), nil)
		first := d.list().Sessions[0]
		s.prompt, s.meta.Title = strings.Repeat("longer ", 100), "Renamed"
		if second := d.list().Sessions[0]; (second.Tokens == first.Tokens) != remembered || remembered && second.Title != "Renamed" {
			t.Errorf("last active at %v: %+v, and then %+v", at, first, second)
		}
	}
}

// BenchmarkList lists 2,000 sessions of about 200 kB, and for comparison has cat read them.
func BenchmarkList(b *testing.B) {
	d := newDesk(b)
	var paths []string
	for seed := range uint64(2000) {
		paths = append(paths, d.claude(fmt.Sprint("/work/", seed%40), seed, 24))
	}
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			_ = os.Remove(d.query.Cache)
			d.list()
		}
	})
	b.Run("second", func(b *testing.B) {
		d.list()
		for b.Loop() {
			d.list()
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
	d := newDesk(t)
	d.query.Subagents = true
	policy := plan.Default()
	policy.Strategy = plan.Native
	d.query.Policy = func(string) (plan.Policy, error) { return policy, nil }
	subagent := d.codex(1, `{"subagent":"review"}`)
	resumable := d.codex(2, `"cli"`)
	for _, from := range []string{"the files", "the cache"} {
		sessions := d.expect(Omitted{}, resumable, subagent)
		if s := sessions[0]; s.Refused || s.Error != "" {
			t.Errorf("from %s, a session that can be resumed is %+v", from, s)
		}
		if s := sessions[1]; !s.Refused || !strings.HasPrefix(s.Error, "plan refused (resumable-session)") || s.Tokens == 0 || s.Saving != 0 {
			t.Errorf("from %s, a subagent's transcript is %+v", from, s)
		}
	}
	policy.Strategy = plan.Auto
	if s := d.list().Sessions[1]; s.Refused || s.Error != "" {
		t.Errorf("under another strategy it is still %+v", s)
	}
}
