package codex_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/admit"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/format/codex"
	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

func record(kind, payload string) string {
	return fmt.Sprintf(`{"ordinal":1,"type":%q,"payload":%s}`+"\n", kind, payload)
}

func message(role, text string) string {
	return fmt.Sprintf(`{"type":"message","role":%q,"content":[{"type":"input_text","text":%q}]}`, role, text)
}

func prompt(text string) string { return record("response_item", message("user", text)) }

func call(id string) string {
	return record("response_item", fmt.Sprintf(`{"type":"custom_tool_call","call_id":%q,"name":"exec","input":%[1]q}`, id))
}

func output(id, text string) string {
	return record("response_item", fmt.Sprintf(`{"type":"custom_tool_call_output","call_id":%q,"output":%q}`, id, text))
}

func count(total, last int) string {
	return record("event_msg", fmt.Sprintf(`{"type":"token_count","info":{"total_token_usage":{"input_tokens":%d},"last_token_usage":{"input_tokens":%d}}}`, total, last))
}

var header = record("session_meta", `{"id":"old","session_id":"old","cwd":"/w","history_mode":"paginated"}`)

func load(t *testing.T, file string) *engine.Transcript {
	return formattest.Load(t, codex.Format{}, []byte(file))
}

func sent(loaded *engine.Transcript) string {
	var texts []string
	for i := range loaded.Items {
		item, _ := loaded.Read(i)
		texts = append(texts, string(item.Text))
	}
	return strings.Join(texts, " ")
}

func TestWhatTheClientSends(t *testing.T) {
	turn, long := prompt("a")+call("x")+output("x", "=x"), strings.Repeat("l", 80_000)
	for name, c := range map[string]struct{ file, sent, finding string }{
		"ordinals that repeat": {header + turn, "a x =x", ""},
		"a compaction":         {header + turn + record("compacted", `{"replacement_history":[`+message("user", "sum")+`]}`) + prompt("b"), "sum b", ""},
		"an old compaction":    {header + turn + record("compacted", `{"message":"sum"}`), "a sum", ""},
		"an old compaction keeps only the newest prompts": {
			header + turn + prompt(long) + prompt("b") + record("compacted", `{"message":"sum"}`), long + " b sum", ""},
		"a rollback of more turns than there are": {header + turn + record("event_msg", `{"type":"thread_rolled_back","num_turns":9}`) + prompt("b"), "b", ""},
		"a rollback":                  {header + turn + prompt("b") + call("y") + output("y", "=y") + prompt("c") + record("event_msg", `{"type":"thread_rolled_back","num_turns":2}`), "a x =x", ""},
		"the flat layout":             {`{"id":"old","timestamp":"","instructions":null}` + "\n" + `{"record_type":"state"}` + "\n" + message("user", "a"), "a", "flat-layout"},
		"an output without its call":  {header + prompt("a") + output("x", "=x"), "a", "result-without-call"},
		"a call without its output":   {header + call("x") + prompt("a"), "x a", "call-without-result"},
		"a byte order mark":           {"\ufeff" + header + turn, "a x =x", "byte-order-mark"},
		"a record before the header":  {prompt("a") + header, "a", "late-session-meta"},
		"no header":                   {turn, "a x =x", "no-session-meta"},
		"paginated, with no ordinals": {strings.Replace(header, `"ordinal":1,`, "", 1), "", "no-ordinals"},
	} {
		loaded := load(t, c.file)
		var findings []string
		for _, f := range loaded.Findings {
			findings = append(findings, f.Code)
		}
		if got, found := sent(loaded), strings.Join(findings, " "); got != c.sent || found != c.finding {
			t.Errorf("%s: sends %q with findings %q, want %q and %q", name, got, found, c.sent, c.finding)
		}
	}
}

func TestAHistoryTooLongToHoldIsRefusedUnlessItIsCompacted(t *testing.T) {
	long := header + prompt("a") + call("x") + strings.Repeat(record("response_item", `{"type":"reasoning"}`), 130_000) + output("x", "=x")
	if _, err := (codex.Format{}).Index(transcript.FromBytes([]byte(long)), transcript.Options{}); !errors.Is(err, transcript.ErrTooManyItems) {
		t.Errorf("without a compaction: %v", err)
	}
	loaded, err := engine.Load(codex.Format{}, transcript.FromBytes([]byte(long+record("compacted", `{"message":"sum"}`)+prompt("b"))), transcript.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got := sent(loaded); got != "a sum b" || len(loaded.Findings) > 0 {
		t.Errorf("with one, it sends %q with findings %v", got, loaded.Findings)
	}
}

func TestUsageBelongsToTheAnswerBeforeIt(t *testing.T) {
	loaded := load(t, header+prompt("a")+call("x")+output("x", "=x")+count(100, 100)+call("y")+count(100, 100)+count(300, 200)+count(300, 0))
	if got := fmt.Sprint(loaded.Requests[0].Items, loaded.Requests[0].Input, loaded.Requests[1].Items, loaded.Requests[1].Input, len(loaded.Requests)); got != "1 100 3 200 2" {
		t.Errorf("requests: %+v", loaded.Requests)
	}
}

// Counting output that the client would have cut anyway overstates the saving.
func TestOnlyWhatTheClientSendsOfAHugeOutputCounts(t *testing.T) {
	huge := strings.Replace(output("x", strings.Repeat("y", 200_000)), `"ordinal":1`, `"metadata":{"fallback_token_limit_override":12000}`, 1)
	if item := load(t, header+call("x")+huge).Items[1]; item.Bytes != 200_000 || item.Sent != 48_000 {
		t.Errorf("%d bytes stored and %d sent", item.Bytes, item.Sent)
	}
}

func copyOf(t *testing.T, source *engine.Transcript, request engine.Request) string {
	t.Helper()
	cut, err := source.Admit(request)
	if err != nil {
		t.Fatal(err)
	}
	out := new(formattest.Memory)
	if err := cut.Commit(t.Context(), &transcript.Copy{ID: "new"}, out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestACodeModeDisplayShrinksWithItsOutput(t *testing.T) {
	text := strings.Repeat("stale ", 50)
	shown := record("event_msg", `{"type":"item_completed","thread_id":"old","item":{"id":"exec-1","aggregated_output":"`+text+`"}}`)
	got := copyOf(t, load(t, header+call("x")+shown+output("x", text)), engine.Request{Prior: admit.Prior{Earlier: []transcript.Replacement{{Item: 1, Text: marker.Bare(300)}}}})
	if strings.Contains(got, "stale") || strings.Contains(got, `"old"`) {
		t.Errorf("the copy is:\n%s", got)
	}
}

func TestAPaginatedCopyHasOneTitle(t *testing.T) {
	file := header + prompt("a")
	for _, title := range []string{"first", "second"} {
		patches, err := load(t, file).Encoder.Encode(transcript.Change{Copy: &transcript.Copy{ID: "old", Title: title}})
		if err != nil {
			t.Fatal(err)
		}
		p := patches[len(patches)-1]
		file = file[:p.Span.Off] + string(p.Data) + file[p.Span.End():]
	}
	if lines := strings.SplitAfter(file, "\n"); len(lines) != 4 || !strings.Contains(lines[1], `"second"`) || sent(load(t, file)) != "a" {
		t.Errorf("the copy is:\n%s", file)
	}
}

// A fork points into its parent by byte offset, so its copy has to hold the history and point nowhere.
func TestAFlattenedForkStandsAlone(t *testing.T) {
	parent := header + prompt("a")
	fork := record("session_meta", fmt.Sprintf(`{"id":"fork","history_base":{"thread_id":"old","end_byte_offset":%d},"forked_from_ordinal_exclusive":2}`, len(parent))) + prompt("b")
	if base := load(t, fork).Meta.Base; base == nil || *base != (transcript.Base{ID: "old", Bytes: int64(len(parent))}) {
		t.Fatalf("base: %+v", base)
	}
	doc, err := codex.Flatten(transcript.FromBytes([]byte(fork)), transcript.FromBytes([]byte(parent)))
	if err != nil {
		t.Fatal(err)
	}
	source, err := engine.Load(codex.Format{}, doc, transcript.Options{Flattened: true})
	if err != nil {
		t.Fatal(err)
	}
	want := `{"ordinal":0,"type":"session_meta","payload":{"id":"new"}}` + "\n" + prompt("a") + strings.Replace(prompt("b"), ":1,", ":2,", 1)
	if got := copyOf(t, source, engine.Request{}); got != want {
		t.Errorf("the copy is:\n%s\nwant:\n%s", got, want)
	}
}

func TestThousandsOfCompactionsDoNotEachListThePromptsThatTheyCarry(t *testing.T) {
	const rounds = 3000
	var file strings.Builder
	file.WriteString(header)
	for n := range rounds {
		file.WriteString(prompt("ab") + call("x") + count(1000*(n+1), 1000) + record("compacted", `{"message":"cd"}`))
	}
	loaded := load(t, file.String())
	held := 0
	for _, history := range loaded.Earlier {
		held += len(history.Items)
	}
	if len(loaded.Earlier) != rounds || held > limits.MaxItems+4*rounds {
		t.Errorf("%d histories hold %d items", len(loaded.Earlier), held)
	}
	listed, shortened := loaded.Earlier[200], loaded.Earlier[rounds-1]
	sizeSent := func(history transcript.Segment) (size int64) {
		for _, item := range history.Items[:history.Requests[0].Items] {
			size += item.Sent
		}
		return size
	}
	if len(shortened.Items) >= len(listed.Items) || sizeSent(shortened) != sizeSent(listed) {
		t.Errorf("a late history sends %d bytes, and an early one %d", sizeSent(shortened), sizeSent(listed))
	}
}
