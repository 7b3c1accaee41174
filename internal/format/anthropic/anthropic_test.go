package anthropic

import (
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/admit"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/splice"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// edit sends a request through the gate. With cut, its first result becomes a marker and all its thinking is withheld.
func edit(t *testing.T, body string, cut bool, cache *transcript.CacheEdit) (string, error) {
	t.Helper()
	doc := transcript.FromBytes([]byte(body))
	index, err := Format{}.Index(doc, transcript.Options{})
	if err != nil {
		t.Fatal(err)
	}
	request := admit.Request{Cache: cache}
	if cache != nil {
		request.Edits = []transcript.Edit{{Op: transcript.OpCacheEdit}}
	}
	var prior admit.Prior
	for i, item := range index.Items {
		if cut && item.Kind == transcript.Thinking {
			prior.Withhold = append(prior.Withhold, i)
		}
		if cut && item.Kind == transcript.Result && prior.Earlier == nil {
			prior.Earlier = []transcript.Replacement{{Item: i, Text: marker.Bare(3)}}
		}
	}
	gate, err := admit.Whole(doc, index, admit.Rules{})
	if err != nil {
		t.Fatal(err)
	}
	selection, err := gate.Select(request)
	if err != nil {
		t.Fatal(err)
	}
	selection, err = selection.With(prior)
	if err != nil {
		t.Fatal(err)
	}
	plan, err := selection.Encode(nil)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = splice.Write(t.Context(), &out, plan)
	return out.String(), err
}

// Other tools have added a fifth cache mark, put one on an empty text, reshaped a server's call, and rounded large numbers.
func TestEverythingButTheEditStaysByteForByte(t *testing.T) {
	// What is between « and » goes, and ‹old› becomes the marker.
	const request = `{ "future": 12345678901234567890, "messages": [
	{"role":"user","content":"Go \ud83d"},
	{"content":[«{"type":"thinking","thinking":"a","signature":""}, »{"type":"server_tool_use","id":"s","name":"web_search","input":{}},
		{"type":"web_search_tool_result","tool_use_id":"s","content":[{"type":"web_search_result","encrypted_content":"e"}]}«,
		{"type":"redacted_thinking","data":"d"}»,{"type":"tool_use","id":"c","name":"Bash","input":{"n":1e400}}],"role":"assistant"},
	{"role":"user","content":[{"is_error":true,"content":‹[{"type":"text","text":"old"}]›,"type":"tool_result","tool_use_id":"c","new":null,
		"cache_control":{"type":"ephemeral","ttl":"1h"}},{"type":"text","text":""}]}«,
	{"role":"assistant","content":[{"type":"thinking","thinking":"alone","signature":"s"}]}»,
	{"role":"system","content":[],"output_config":{"effort":"low"}}
], "system":[{"type":"text","text":"s","cache_control":{"type":"ephemeral"}}] }`
	want := request
	for _, pair := range [][3]string{{"«", "»", ""}, {"‹", "›", `"` + marker.Bare(3) + `"`}} {
		for strings.Contains(want, pair[0]) {
			before, rest, _ := strings.Cut(want, pair[0])
			_, after, _ := strings.Cut(rest, pair[1])
			want = before + pair[2] + after
		}
	}
	if got, err := edit(t, strings.NewReplacer("«", "", "»", "", "‹", "", "›", "").Replace(request), true, nil); got != want || err != nil {
		t.Errorf("got %s (%v)\nwant %s", got, err, want)
	}
}

func TestACacheEditJoinsTheClientsOwn(t *testing.T) {
	const ours = `{"type":"clear_tool_uses_20250919","trigger":{"type":"input_tokens","value":9},"keep":{"type":"tool_uses","value":8},` +
		`"clear_at_least":{"type":"input_tokens","value":2}}`
	for management, want := range map[string]string{
		``:                                   `,"context_management":{"edits":[OURS]}`,
		`,"context_management":null`:         `,"context_management":{"edits":[OURS]}`,
		`,"context_management":{ }`:          `,"context_management":{"edits":[OURS] }`,
		`,"context_management":{"edits":[]}`: `,"context_management":{"edits":[OURS]}`,
		`,"context_management":{"edits":[{"type":"clear_thinking_20251015"}]}`:  `,"context_management":{"edits":[{"type":"clear_thinking_20251015"},OURS]}`,
		`,"context_management":{"edits":[{"type":"clear_tool_uses_20250919"}]}`: `,"context_management":{"edits":[{"type":"clear_tool_uses_20250919"}]}`,
	} {
		got, err := edit(t, `{"messages":[]`+management+" }\n", false, &transcript.CacheEdit{Trigger: 9, AtLeast: 2, KeepRecent: 1})
		if want := `{"messages":[]` + strings.Replace(want, "OURS", ours, 1) + " }\n"; got != want || err != nil {
			t.Errorf("got %s (%v)\nwant %s", got, err, want)
		}
	}
	if got, err := edit(t, `{"messages":[],"context_management":7}`, false, &transcript.CacheEdit{}); err == nil {
		t.Errorf("an unknown shape gave %s", got)
	}
}

func TestResultsBeforeTheProvidersCompactionTakeNoRoom(t *testing.T) {
	const result = `{"role":"user","content":[{"type":"tool_result","tool_use_id":"c","content":"output"}]}`
	for summary, want := range map[string]int64{`"So far."`: 0, `null`: 6} {
		body := `{"messages":[` + result + `,{"role":"assistant","content":[{"type":"compaction","content":` + summary + `}]},` + result + `]}`
		index, err := Format{}.Index(transcript.FromBytes([]byte(body)), transcript.Options{})
		if err != nil || index.Items[0].Sent != want || index.Items[2].Sent != 6 {
			t.Errorf("with the summary %s: %+v (%v)", summary, index, err)
		}
	}
}
