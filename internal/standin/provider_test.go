package standin

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func post(t *testing.T, url, encoding, body string) (status int, answer string) {
	t.Helper()
	request, err := http.NewRequest(http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Encoding", encoding)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(data)
}

func TestRefusesInvalidHistories(t *testing.T) {
	const (
		use    = `{"role":"assistant","content":[{"type":"tool_use","id":"a","input":{}}]}`
		result = `{"type":"tool_result","tool_use_id":"a","content":"x"}`
		text   = `{"type":"text","text":"x","cache_control":{"type":"ephemeral"}}`
		call   = `{"role":"assistant","tool_calls":[{"id":"a"}]}`
		user   = `{"role":"user","content":"x"}`
	)
	for _, c := range []struct{ api, history, want string }{
		{"messages", use + `,{"role":"user","content":[` + result + `,` + text + `]}`, ""},
		{"messages", use + `,{"role":"user","content":[` + text + `,` + result + `]}`, "at once"},
		{"messages", use + `,` + user, "no result"},
		{"messages/count_tokens", `{"role":"user","content":[` + result + `]}`, "no open tool call"},
		{"messages", `{"role":"user","content":[]}`, "non-empty content"},
		{"messages", `{"role":"user","content":""}`, "must be non-empty"},
		{"messages", `{"role":"user","content":[` + strings.Repeat(text+",", 4) + text + `]}`, "cache_control"},
		{"responses", `{"type":"reasoning"},{"type":"function_call","call_id":"a"},{"type":"function_call_output","call_id":"a"}`, ""},
		{"responses", `{"type":"function_call","call_id":"a"},` + user, "no result"},
		{"responses", `{"type":"reasoning"},` + user, "following item"},
		{"chat/completions", call + `,{"role":"tool","tool_call_id":"a"}`, ""},
		{"chat/completions", call + `,` + user + `,{"role":"tool","tool_call_id":"a"}`, "at once"},
	} {
		p := Start(t.Cleanup)
		status, answer := post(t, p.URL+"/v1/"+c.api, "", fmt.Sprintf(`{"messages":[%s],"input":[%[1]s]}`, c.history))
		if (status == http.StatusOK) != (c.want == "") || !strings.Contains(answer, c.want) {
			t.Errorf("%s %s: %d %s, want %q", c.api, c.history, status, answer, c.want)
		}
	}
}

func TestThinkingIsBoundToItsPrefix(t *testing.T) {
	p := Start(t.Cleanup)
	p.Script(Step{Thinking: "0", Text: "a"}, Step{Thinking: "1", Text: "a"}, Step{Thinking: "2", Text: "a"})
	var thinking []string
	// body has a turn for each letter of sent, with its thinking if the letter is T.
	body := func(sent string) string {
		history := `{"role":"user","content":"first"}`
		for i, letter := range sent {
			content := `{"type":"text","text":"a"}`
			if letter == 'T' {
				content = thinking[i] + "," + content
			}
			history += `,{"role":"assistant","content":[` + content + `]},{"role":"user","content":"more"}`
		}
		return `{"system":"rules","messages":[` + history + `]}`
	}
	for i := range 3 {
		var answer struct{ Content []json.RawMessage }
		_, data := post(t, p.URL+"/v1/messages", "", body(strings.Repeat("T", i)))
		if err := json.Unmarshal([]byte(data), &answer); err != nil {
			t.Fatal(err)
		}
		thinking = append(thinking, string(answer.Content[0]))
	}
	marked := `[{"text":"first","type":"text","cache_control":{"type":"ephemeral"}}]`
	for request, want := range map[string]int{
		body("TTT"): 200, body("-TT"): 200, body("TT-"): 200, body("---"): 200, body("T-T"): 400,
		strings.Replace(body("TTT"), `"first"`, marked, 1): 200,
		strings.Replace(body("T--"), "more", "edited", 1):  200,
		strings.Replace(body("TT-"), "more", "edited", 1):  400,
		strings.Replace(body("T--"), "rules", "edited", 1): 400,
	} {
		if status, _ := post(t, p.URL+"/v1/messages", "", request); status != want {
			t.Errorf("%d, want %d, for %s", status, want, request)
		}
	}
}

func TestReadsCompressedBodiesAndFollowsTheScript(t *testing.T) {
	const body = `{"stream":true,"input":[{"role":"user","content":"x"}]}`
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	fmt.Fprint(w, body)
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	p := Start(t.Cleanup)
	p.Script(Step{Failure: TooLong}, Step{Text: "hello", Tokens: 4321})
	if status, answer := post(t, p.URL+"/responses", "gzip", zipped.String()); status != 400 || !strings.Contains(answer, TooLong.Code) {
		t.Errorf("the scripted failure: %d %s", status, answer)
	}
	if _, answer := post(t, p.URL+"/responses", "zstd", string(zstd.EncodeTo(nil, []byte(body)))); !strings.Contains(answer, `"input_tokens":4321`) {
		t.Errorf("the scripted usage is not in %s", answer)
	}
	if turns := p.Turns(); len(turns) != 2 || string(turns[0].Body) != body || string(turns[1].Body) != body {
		t.Errorf("recorded %+v", turns)
	}
}
