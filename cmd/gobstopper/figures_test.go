package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/session/catalog"
	"github.com/gobstopper/gobstopper/internal/ui/report"
)

// These tests hold one property: whichever command is asked, a session has one set of figures, and its copy has the
// size that was promised for it. figures_proxied_test.go holds it for sessions that a proxy has cut.

// decoded runs a command with --json, and decodes its output.
func decoded[T any](u user, args ...string) (out T) {
	u.t.Helper()
	u.check(json.Unmarshal([]byte(u.output(append(args, "--json")...)), &out))
	return out
}

// planFigures are the figures of plan and of apply.
type planFigures struct {
	Before int64 `json:"tokens_before"`
	Live   int64 `json:"live_tokens"`
	After  int64 `json:"tokens_after"`
	Elided int   `json:"elided"`
	// ID is that of apply's copy, if it made one.
	ID string `json:"session_id"`
}

// inspected is inspect's report, with those figures of its timeline that replay has too.
type inspected struct {
	report.Report
	Timeline struct{ Recorded, Auto replayFigures } `json:"timeline"`
}

type replayFigures struct {
	Sent     int64   `json:"tokens_sent"`
	Peak     int64   `json:"peak_tokens"`
	Cost     int64   `json:"input_cost"`
	NetCost  int64   `json:"net_input_cost"`
	SavedUSD float64 `json:"saved_usd"`
}

// place is where a client keeps the session with this id. Any other is put among Claude Code's, so that list finds it too.
func (u user) place(client, id string) string {
	if client == "codex" {
		return filepath.Join(u.home, ".codex", "sessions", "rollout-2026-"+id+".jsonl")
	}
	return filepath.Join(u.home, ".claude", "projects", "shop", id+".jsonl")
}

func (u user) save(client, id string, data []byte) string {
	path := u.place(client, id)
	u.check(os.MkdirAll(filepath.Dir(path), 0o700))
	u.check(os.WriteFile(path, data, 0o600))
	return path
}

// listed returns the row of the session at path.
func (u user) listed(path string, flags ...string) catalog.Summary {
	u.t.Helper()
	rows := decoded[catalog.Listing](u, append([]string{"list", "--all"}, flags...)...).Sessions
	i := slices.IndexFunc(rows, func(row catalog.Summary) bool { return row.Path == path })
	if i < 0 {
		u.t.Fatalf("list lacks %s", path)
	}
	return rows[i]
}

// agreedFigures checks that list, inspect and plan agree on a session, and returns inspect's report.
func (u user) agreedFigures(path string, flags []string) *inspected {
	u.t.Helper()
	r := decoded[*inspected](u, append([]string{"inspect", path}, flags...)...)
	want := planFigures{Before: r.Tokens, Live: r.LiveTokens, After: r.Plan.After, Elided: r.Plan.Elided}
	if got := decoded[planFigures](u, append([]string{"plan", path}, flags...)...); got != want || r.Plan.Before != r.Tokens || r.Plan.Live != r.LiveTokens {
		u.t.Errorf("plan has %+v, and inspect %+v and %+v", got, want, r.Plan)
	}
	row := u.listed(path, flags...)
	if row.Tokens != want.Before || row.LiveTokens != want.Live || row.Saving != max(want.Live-want.After, 0) || row.Copy != r.Copy || row.Title != r.Title {
		u.t.Errorf("list has %+v, and inspect %+v for %q", row.Contents, want, r.Title)
	}
	if r.Window > 0 && r.Peak > r.Window {
		u.t.Errorf("the peak, %d, is above the window of %d", r.Peak, r.Window)
	}
	return r
}

// checkFigures checks the property on a session and on its copy, if it has a plan. It returns the reports on both.
func (u user) checkFigures(path string, flags ...string) (source, copied *inspected) {
	u.t.Helper()
	source = u.agreedFigures(path, flags)
	replayed := decoded[struct {
		Total struct{ None, Auto replayFigures }
	}](u, append([]string{"replay", path}, flags...)...).Total
	if source.Timeline.Auto != replayed.Auto || source.Timeline.Recorded.Cost != replayed.None.Cost {
		u.t.Errorf("inspect has %+v against %+v, and replay %+v", source.Timeline.Auto, source.Timeline.Recorded, replayed)
	}
	out := filepath.Join(u.home, "copy.jsonl")
	applied := decoded[planFigures](u, append([]string{"apply", path, "--out", out}, flags...)...)
	want := planFigures{Before: source.Tokens, Live: source.LiveTokens, After: source.Plan.After, Elided: source.Plan.Elided, ID: applied.ID}
	if applied != want {
		u.t.Errorf("apply has %+v, and inspect %+v", applied, want)
	}
	if applied.ID == "" {
		return source, nil
	}
	placed := u.place(source.Client, applied.ID)
	u.check(os.Rename(out, placed))
	copied = u.agreedFigures(placed, flags)
	if copied.Tokens != applied.After || copied.LiveTokens != applied.After || !copied.Copy {
		u.t.Errorf("apply promised %d tokens; its copy has %d, %d live, and is known for one: %v", applied.After, copied.Tokens, copied.LiveTokens, copied.Copy)
	}
	u.checkUnchangedText(source.Breakdown, copied.Breakdown)
	for _, notice := range copied.Notices {
		if strings.Contains(notice, "usage falls") && !slices.Contains(source.Notices, notice) {
			u.t.Errorf("the copy has a warning about our own edit: %s", notice)
		}
	}
	return source, copied
}

// checkUnchangedText checks that what a copy keeps is shown at the size that it had, but for rounding.
func (u user) checkUnchangedText(before, after report.Breakdown) {
	u.t.Helper()
	for _, sizes := range [][2]int64{
		{before.Fixed, after.Fixed}, {before.Client, after.Client}, {before.Person, after.Person}, {before.Agent, after.Agent}, {before.Inputs, after.Inputs},
	} {
		const rounding = 100
		if max(sizes[0]-sizes[1], sizes[1]-sizes[0]) > rounding+sizes[0]/25 {
			u.t.Errorf("unchanged text has another size in the copy: %+v became %+v", before, after)
			return
		}
	}
}

// randomFlags are policy flags under which most sessions have a plan.
func randomFlags(random *rand.Rand) []string {
	floor := 1024 + random.IntN(30_000)
	strategy := []string{"auto", "auto", "elide"}[random.IntN(3)]
	return []string{"--strategy", strategy, "--floor", strconv.Itoa(floor), "--trigger", strconv.Itoa(floor + 5000)}
}

// randomWork is a session that may have heavy thinking, a compaction, rewound steps and many calls at its end.
func randomWork(seed uint64, random *rand.Rand) sample.Conversation {
	c := sample.Work(seed, 70+random.IntN(60))
	thinking := random.IntN(2) * random.IntN(400)
	for n := range c.Steps {
		if c.Steps[n].Thinking != "" {
			c.Steps[n].ThinkingTokens = thinking
		}
	}
	c.Steps[16].Compact = random.IntN(2) == 0
	switch last := &c.Steps[len(c.Steps)-1]; seed % 3 {
	case 0:
		last.Prompt = "Undo all of that."
		last.Dead = true
	case 1:
		last.Calls = sample.Work(seed+1000, 14).Results()
	}
	return c
}

func TestTheCommandsAgreeOnSessionsAndTheirCopies(t *testing.T) {
	for _, format := range formattest.All[:3] {
		for seed := range uint64(6) {
			t.Run(fmt.Sprint(format.Name(), "-", seed), func(t *testing.T) {
				t.Parallel()
				random := rand.New(rand.NewPCG(seed, 17))
				u := newUser(t)
				work := randomWork(seed, random)
				path := u.save(format.Name(), work.ID, format.Bytes(t, work))
				source, copied := u.checkFigures(path, randomFlags(random)...)
				if copied == nil || source.Copy || source.Proxy != nil || source.LiveTokens != source.Tokens {
					t.Fatalf("the session has no plan, or is taken for a copy or for proxied: %+v", source.Plan)
				}
				if copied.CopyOf != work.ID {
					t.Errorf("the copy is one of %q", copied.CopyOf)
				}
				u.checkFigures(u.place(format.Name(), copied.ID), "--floor", "1024", "--min-savings", "0")
			})
		}
	}
}

func TestTheCommandsAgreeOnTheCorpus(t *testing.T) {
	paths, _ := filepath.Glob("../../../shared/corpus/*/*.json*")
	if len(paths) == 0 {
		t.Skip("../shared/corpus is not here")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			data, err := os.ReadFile(path)
			u.check(err)
			u.checkFigures(u.save(filepath.Base(filepath.Dir(path)), sample.Work(1, 0).ID, data), "--floor", "10000")
		})
	}
}

// A client that resumes from before the copy's last answer goes by usage that still counts the outputs.
func TestACopyThatIsRewoundIsStillSmall(t *testing.T) {
	u := newUser(t)
	work := sample.Work(1, 100)
	applied := decoded[planFigures](u, "apply", u.save("claude", work.ID, formattest.All[0].Bytes(t, work)), "--floor", "1024")
	data, err := os.ReadFile(u.place("claude", applied.ID))
	u.check(err)
	lastAnswer := bytes.LastIndex(data, []byte(`"type":"assistant"`))
	path := u.save("claude", applied.ID, data[:bytes.LastIndexByte(data[:lastAnswer], '\n')+1])
	if got := u.agreedFigures(path, nil).Tokens; !isNear(got, applied.After, 5) {
		t.Errorf("it has %d tokens, where the whole copy had %d and its source %d", got, applied.After, applied.Before)
	}
}

func TestASummaryDoesNotMakeImpossibleUsageLookReal(t *testing.T) {
	work := sample.Work(1, 3)
	work.Steps[0].Prompt = strings.Repeat("Read this first. ", 2000)
	for n := range work.Steps {
		work.Steps[n].InputTokens = 100
	}
	for _, format := range formattest.All[:3] {
		u := newUser(t)
		u.check(os.WriteFile(filepath.Join(u.home, "notes.md"), []byte("The tests pass."), 0o600))
		applied := decoded[planFigures](u, "apply", u.save(format.Name(), work.ID, format.Bytes(t, work)), "--summary", "notes.md", "--out", "copy.jsonl")
		if copied := decoded[inspected](u, "inspect", "copy.jsonl"); copied.Tokens != applied.After || copied.Reported {
			t.Errorf("%s: apply promised %d tokens, and the copy has %d, reported: %v", format.Name(), applied.After, copied.Tokens, copied.Reported)
		}
	}
}

// isNear reports whether got is within so many percent of want.
func isNear(got, want, percent int64) bool { return 100*max(got-want, want-got) <= percent*want }
