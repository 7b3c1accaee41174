package compaction

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/client/wording"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/format/anthropic"
	"github.com/gobstopper/gobstopper/internal/live"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

const image = `{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AAAA"}}`

func text(s string) string {
	data, _ := json.Marshal(s)
	return `{"type":"text","text":` + string(data) + `}`
}

func reminder(s string) string { return "<system-reminder>\n" + s + "\n</system-reminder>" }

func output(n int) string { return strings.Repeat(fmt.Sprintf("row of file %d\n", n), 500) }

// event is an automatic compaction of a history with this many reads, which ends with these blocks of the user's.
func event(reads int, last ...string) Event {
	e := Event{Trigger: automatic, Session: "s", Model: "claude-opus-5-5"}
	opening := []string{text(reminder("# Environment\nhere")), text(reminder("Today's date is old")), text("Begin <now> & then"), image}
	messages := []string{`{"role":"user","content":[` + strings.Join(opening, ",") + `]}`}
	for n := range reads {
		id := fmt.Sprint("call", n)
		e.Calls = append(e.Calls, id)
		content := []string{fmt.Sprintf(`{"type":"tool_result","tool_use_id":%q,"is_error":%v,"content":[%s]}`, id, n == 1, text(output(n)))}
		if n == 0 {
			content = append(content, text("Base directory for this skill: /s\n\nThe skill."))
		}
		if n == reads-1 {
			content = append(content, last...)
		}
		messages = append(messages,
			fmt.Sprintf(`{"role":"assistant","content":[{"type":"thinking","thinking":"hm","signature":"x"},{"type":"tool_use","id":%q,"name":"Bash","input":{"n":%d}}]}`, id, n),
			`{"role":"user","content":[`+strings.Join(content, ",")+`]}`)
	}
	e.Messages = json.RawMessage("[" + strings.Join(messages, ",") + "]")
	return e
}

func compactor(t *testing.T) (Compactor, *archive.Archive) {
	store, err := archive.OpenContext(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	policy := plan.Default()
	policy.Floor = 1024
	return Compactor{Editor: live.NewEditor(live.Options{Store: store}), Policy: policy}, store
}

func TestTheAnswerIsTheSameHistoryWithMarkersWhoseOriginalsAreStored(t *testing.T) {
	c, store := compactor(t)
	answer, err := c.Answer(t.Context(), event(30, text(reminder("The user typed: stop")+"\n"+reminder("# Environment\nagain"))))
	var messages []modMessage
	if err != nil || json.Unmarshal(answer.Messages, &messages) != nil {
		t.Fatalf("%s; %v", answer.Messages, err)
	}
	var texts []string
	var results []modResult
	calls := 0
	for _, m := range messages {
		if m.Text != "" {
			texts = append(texts, m.Text)
		}
		results = append(results, m.Results...)
		calls += len(m.Calls)
	}
	want := []string{
		reminder("# Environment\nhere"), "Begin <now> & then", "[image left out when the conversation was compacted]",
		"Base directory for this skill: /s\n\nThe skill.", reminder("The user typed: stop"),
	}
	if !slices.Equal(texts, want) || calls != 30 || len(results) != 30 || !results[1].IsError || answer.Cut.Results != 22 {
		t.Fatalf("%d calls, %d results, a cut of %+v, and the texts %q", calls, len(results), answer.Cut, texts)
	}
	for n, result := range results {
		got := result.Text
		if ref, isMarker := marker.RefIn([]byte(got)); isMarker && n < 22 {
			original, err := store.Output(t.Context(), ref)
			if err != nil {
				t.Fatal(err)
			}
			got = string(original.Text)
		}
		if got != output(n) {
			t.Errorf("result %d leads to %.60q", n, got)
		}
	}
	if summaries, err := live.StoredSummaries(t.Context(), store, nil); err != nil || summaries[0].SummariesReplaced != 1 {
		t.Errorf("the counts are %+v; %v", summaries, err)
	}
}

func TestClaudeGoesAheadAndNothingIsStored(t *testing.T) {
	for name, alter := range map[string]func(*Event, *plan.Policy){
		"a person's own /compact":       func(e *Event, _ *plan.Policy) { e.Trigger = "manual" },
		"cuts are disabled":             func(_ *Event, p *plan.Policy) { p.Enabled = false },
		"the strategy is native":        func(_ *Event, p *plan.Policy) { p.Strategy = plan.Native },
		"the results are protected":     func(_ *Event, p *plan.Policy) { p.Protect = []string{"Bash"} },
		"little is stale":               func(e *Event, _ *plan.Policy) { *e = event(11) },
		"the rest is past the limit":    func(e *Event, _ *plan.Policy) { e.Usage.Threshold = 20_000 },
		"a proxy has cut it already":    func(e *Event, _ *plan.Policy) { e.Proxied, e.Usage.Tokens = true, 18_000 },
		"the mod saw only part of it":   func(e *Event, _ *plan.Policy) { e.Calls = append(e.Calls, "earlier") },
		"an image is yet to be seen":    func(e *Event, _ *plan.Policy) { *e = event(30, image) },
		"the messages were not granted": func(e *Event, _ *plan.Policy) { e.Messages = json.RawMessage(`{"deny":"no"}`) },
	} {
		c, store := compactor(t)
		e := event(30)
		alter(&e, &c.Policy)
		answer, _ := c.Answer(t.Context(), e)
		if cuts, err := store.CutsAfter(t.Context(), 0); !answer.GoesAhead() || len(cuts) > 0 || err != nil {
			t.Errorf("%s: the answer has %d bytes, and %d cuts were stored; %v", name, len(answer.Messages), len(cuts), err)
		}
	}
}

func TestUsageFromAProxiedPastDoesNotHideAHistorysSize(t *testing.T) {
	c, _ := compactor(t)
	e := event(30)
	e.Usage.Tokens = 18_000
	if answer, err := c.Answer(t.Context(), e); err != nil || answer.GoesAhead() || answer.Cut.Before < 50_000 {
		t.Errorf("the cut is %+v; %v", answer.Cut, err)
	}
}

func TestNoSummaryIsWrittenAheadOfTimeIfACutWillDo(t *testing.T) {
	c, store := compactor(t)
	e := event(30)
	e.Trigger = aheadOfTime
	answer, err := c.Answer(t.Context(), e)
	if cuts, _ := store.CutsAfter(t.Context(), 0); err != nil || answer.Skip == "" || answer.Messages != nil || len(cuts) > 0 {
		t.Errorf("%+v, with %d cuts stored; %v", answer, len(cuts), err)
	}
}

func TestNoMarkerIsHandedOverUnlessItsOriginalIsStored(t *testing.T) {
	c, store := compactor(t)
	if err := store.Close(); err != nil {
		t.Fatal(err)
	}
	if answer, err := c.Answer(t.Context(), event(30)); err == nil || !answer.GoesAhead() {
		t.Errorf("the answer has %d bytes; %v", len(answer.Messages), err)
	}
}

func TestWhatAPersonWroteStaysThoughItLooksLikeAReminder(t *testing.T) {
	typed := "See this:\n" + reminder("Today's date is typed")
	e := event(30, text(typed))
	e.Quotations = []string{typed}
	c, _ := compactor(t)
	answer, err := c.Answer(t.Context(), e)
	var messages []modMessage
	if err != nil || json.Unmarshal(answer.Messages, &messages) != nil || messages[len(messages)-1].Text != typed {
		t.Errorf("the history ends with %q; %v", answer.Messages[max(len(answer.Messages)-200, 0):], err)
	}
}

// Whatever history a mod hands over, an answer has all of its results.
func FuzzRebuild(f *testing.F) {
	f.Add([]byte(`[{"role":"user","content":"a"},{"role":"assistant","content":[{"type":"tool_use","id":"c","name":"n","input":{}}]},` +
		`{"role":"user","content":[{"type":"tool_result","tool_use_id":"c","content":[` + image + `]},` + text(reminder("b")) + `]}]`))
	f.Fuzz(func(t *testing.T, messages []byte) {
		body := []byte(`{"messages":` + string(messages) + `}`)
		loaded, err := engine.Load(anthropic.Format{}, transcript.FromBytes(body), transcript.Options{})
		if err != nil {
			return
		}
		rebuilt, err := rebuild(body, wording.NewRenewedContext(nil))
		if err != nil {
			return
		}
		var answer []modMessage
		if err := json.Unmarshal(rebuilt, &answer); err != nil {
			t.Fatal(err)
		}
		results := 0
		for _, m := range answer {
			results += len(m.Results)
		}
		for _, item := range loaded.Items {
			if item.Kind == transcript.Result {
				results--
			}
		}
		if results < 0 {
			t.Errorf("%d results are missing from %s", -results, rebuilt)
		}
	})
}
