package gobstopper_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gobstopper/gobstopper"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/format/host"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

func markerFor(text string) string {
	return fmt.Sprintf("[output elided by gobstopper: %d bytes; original retained in local history]", len(text))
}

func estimate(text string) int64 { return max(1, int64(len(text)+3)/4) }

// byTheRule is the rule as the manual states it, with nothing shared with the product.
func byTheRule(history []gobstopper.Message, s gobstopper.Settings) []gobstopper.Message {
	var before int64
	var results []int
	for i, m := range history {
		before += estimate(m.Text)
		if m.Role == gobstopper.RoleTool {
			results = append(results, i)
		}
	}
	prompt := slices.Clone(history)
	after := before
	for _, i := range results[:max(len(results)-s.KeepRecentToolOutputs, 0)] {
		text := history[i].Text
		if saves := estimate(text) - estimate(markerFor(text)); saves > 0 && after > s.FloorTokens && i < len(history)-8 {
			prompt[i].Text = markerFor(text)
			after -= saves
		}
	}
	if !s.Enabled || before < s.TriggerTokens || before-after < s.MinSavingsTokens {
		return history
	}
	return prompt
}

func randomCase(r *rand.Rand) (gobstopper.History, gobstopper.Settings) {
	var history gobstopper.History
	var total int64
	for range r.IntN(70) {
		m := gobstopper.Message{Role: gobstopper.RoleTool, Tool: "Read"}
		if r.IntN(3) == 0 {
			m = gobstopper.Message{Role: []gobstopper.Role{gobstopper.RoleUser, gobstopper.RoleAssistant}[r.IntN(2)]}
		}
		m.Text = strings.Repeat([]string{"x", "é", "\n", "🙂", "<"}[r.IntN(5)], []int{0, 75, 76, 77, 700, 4001}[r.IntN(6)])
		history.Messages = append(history.Messages, m)
		total += estimate(m.Text)
	}
	s := gobstopper.DefaultSettings()
	s.Enabled = r.IntN(10) > 0
	s.KeepRecentToolOutputs = 8 + r.IntN(3)
	s.TriggerTokens = max(5000, total+[]int64{-6000, -1, 0, 1}[r.IntN(4)])
	s.FloorTokens = 1024 + r.Int64N(s.TriggerTokens-1024)
	s.MinSavingsTokens = r.Int64N(5000)
	return history, s
}

// filter projects a history as the project command does, from its JSON.
func filter(t testing.TB, data []byte, s gobstopper.Settings) []byte {
	policy := plan.Policy{Enabled: s.Enabled, Trigger: s.TriggerTokens, Floor: s.FloorTokens, MinSavings: s.MinSavingsTokens, KeepRecent: s.KeepRecentToolOutputs}
	cut, _, err := must(engine.Load(host.Format{}, transcript.FromBytes(data), transcript.Options{})).Project(t.Context(), policy, nil)
	check(err)
	return must(cut.Spliced(t.Context()))
}

func TestLibraryAndFilterFollowTheRule(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	fired := 0
	const cases = 300
	for n := range cases {
		history, settings := randomCase(r)
		stored := slices.Clone(history.Messages)
		want := byTheRule(history.Messages, settings)
		got := must(gobstopper.Project(t.Context(), history, settings))
		if !slices.Equal(got.Messages, want) || !slices.Equal(history.Messages, stored) {
			t.Fatalf("case %d: the prompt is not the rule's, or the history changed", n)
		}
		if cut := !slices.Equal(want, stored); cut != (got.Elided > 0) || cut != (len(got.Notices) == 1) {
			t.Fatalf("case %d: cut is %v, with %d elided and the notices %q", n, cut, got.Elided, got.Notices)
		}
		var filtered gobstopper.History
		check(json.Unmarshal(filter(t, must(json.Marshal(gobstopper.History{Messages: append([]gobstopper.Message{}, stored...)})), settings), &filtered))
		if !slices.Equal(filtered.Messages, want) {
			t.Fatalf("case %d: the filter's prompt is not the rule's", n)
		}
		fired += min(got.Elided, 1)
	}
	if fired < cases/5 || fired > cases*4/5 {
		t.Errorf("%d of %d cases fired; they must fall on both sides of the rule", fired, cases)
	}
}

func TestDecisionsRemindersAndProtectedToolsStay(t *testing.T) {
	const reminder = "<system-reminder>Never push.</system-reminder>"
	history := longHistory()
	settings := gobstopper.DefaultSettings()
	history.Messages[1].Tool = "AskUserQuestion"
	history.Messages[3].Text += reminder
	history.Messages[5].Text = "The user doesn't want to proceed. " + history.Messages[5].Text
	settings.Protect = []string{"Dep*"}
	got := must(gobstopper.Project(t.Context(), history, settings)).Messages
	for i, want := range map[int]string{
		1: history.Messages[1].Text, 2: history.Messages[2].Text, 5: history.Messages[5].Text,
		3: markerFor(history.Messages[3].Text) + "\n\n" + reminder, 7: markerFor(history.Messages[7].Text),
	} {
		if got[i].Text != want {
			t.Errorf("message %d is %.200q, want %.200q", i, got[i].Text, want)
		}
	}
}

func TestProjectionSharesNothingThatCanBeChanged(t *testing.T) {
	history := longHistory()
	settings := gobstopper.DefaultSettings()
	settings.Protect = []string{"Grep"}
	settings.Judge = keepDeploys{}
	want := must(gobstopper.Project(t.Context(), history, settings))
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			got := must(gobstopper.Project(t.Context(), history, settings))
			if !reflect.DeepEqual(got, want) {
				t.Error("two projections of one history differ")
			}
			got.Messages[0].Text = "changed"
		})
	}
	group.Wait()
	if !reflect.DeepEqual(history, longHistory()) {
		t.Error("the history changed")
	}
}

func TestEmptyProjectionHasListsAndNoNulls(t *testing.T) {
	got := must(json.Marshal(must(gobstopper.Project(t.Context(), gobstopper.History{}, gobstopper.DefaultSettings()))))
	if want := `{"messages":[],"elided":0,"notices":[]}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func results(count, size int) gobstopper.History {
	line := "\tif err := check(\"refund\"); err != nil {\n"
	text := strings.Repeat(line, size/len(line)+1)[:size]
	return gobstopper.History{Messages: slices.Repeat([]gobstopper.Message{{Role: gobstopper.RoleTool, Tool: "Read", Text: text}}, count)}
}

func TestProjectRefusals(t *testing.T) {
	good := gobstopper.DefaultSettings()
	plain := gobstopper.DefaultSettings()
	plain.Judge = gobstopper.HTTPJudge{Backend: "openai", URL: "http://judge.invalid"}
	pointed := good
	pointed.Judge = &gobstopper.HTTPJudge{Backend: "oracle"}
	for want, c := range map[string]struct {
		history  gobstopper.History
		settings gobstopper.Settings
	}{
		`messages[1]: unknown role "system"`: {gobstopper.History{Messages: []gobstopper.Message{{Role: "user"}, {Role: "system"}}}, good},
		"more than 100000":                   {results(100_001, 1), good},
		`strategy is ""`:                     {},
		`judge is "oracle"`:                  {settings: pointed},
		"judge_url":                          {settings: plain},
	} {
		if got, err := gobstopper.Project(t.Context(), c.history, c.settings); err == nil || !strings.Contains(err.Error(), want) || got.Messages != nil {
			t.Errorf("got %v, want an error with %q and no result", err, want)
		}
	}
	if got := must(gobstopper.Project(t.Context(), results(100_000, 100), good)); got.Elided != 100_000-8 {
		t.Errorf("at the limit, %d were elided", got.Elided)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := gobstopper.Project(ctx, longHistory(), good); !errors.Is(err, context.Canceled) {
		t.Errorf("with a cancelled context: %v", err)
	}
}

func TestReadSettings(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.json")
	check(os.WriteFile(path, []byte(`{"theme":1,"extensions":{"gobstopper":{"floor_tokens":2000,"min_interval_ms":1000,"judge":"openai","judge_model":"m"}}}`), 0o600))
	want := gobstopper.DefaultSettings()
	want.FloorTokens = 2000
	want.Judge = gobstopper.HTTPJudge{Backend: "openai", Model: "m"}
	if got := must(gobstopper.ReadSettings(path)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	check(os.WriteFile(path, []byte(`{"extensions":{"gobstopper":{"trigger_tokens":40000}}}`), 0o600))
	if _, err := gobstopper.ReadSettings(path); err == nil || !strings.Contains(err.Error(), "floor_tokens is 40000") {
		t.Errorf("a trigger at the floor: %v", err)
	}
}

// BenchmarkProject sets the library and the filter beside one encoding/json decode of the same history.
func BenchmarkProject(b *testing.B) {
	settings := gobstopper.DefaultSettings()
	settings.TriggerTokens = 5000
	settings.FloorTokens = 1024
	for _, size := range [][2]int{{100, 10_000}, {1_000, 1_000}, {1_000, 200}, {10_000, 200}, {100_000, 200}} {
		history := results(size[0], size[1])
		data := must(json.Marshal(history))
		run := func(name string, work func()) {
			b.Run(fmt.Sprintf("%dx%dB/%s", size[0], size[1], name), func(b *testing.B) {
				for b.Loop() {
					work()
				}
			})
		}
		run("library", func() { must(gobstopper.Project(b.Context(), history, settings)) })
		run("filter", func() { filter(b, data, settings) })
		run("decode", func() { check(json.Unmarshal(data, new(gobstopper.History))) })
	}
}
