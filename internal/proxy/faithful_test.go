package proxy

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/standin"
)

func echo(w http.ResponseWriter, r *http.Request) { _, _ = w.Write(sure(io.ReadAll(r.Body))) }

// A history that its provider will refuse is the client's to mend. A cut in it changes outputs and nothing
// else: no block or mark is added, dropped or moved, so the client is told of its own fault.
func TestACutNeitherMendsNorWorsensAnOddHistory(t *testing.T) {
	t.Parallel()
	const (
		mark     = `"cache_control":{"type":"ephemeral"}`
		messages = `{"role":"assistant","content":[{"type":"tool_use","id":"c%d","name":"Read","input":{}}]},` +
			`{"role":"user","content":[{"type":"tool_result","tool_use_id":"c%[1]d","content":%s}]},`
		responses = `{"type":"function_call","call_id":"c%d","name":"read","arguments":"{}"},{"type":"function_call_output","call_id":"c%[1]d","output":%s},`
	)
	for name, c := range map[string]struct{ path, first, last string }{
		"a result with no call": {"/v1/messages", `{"role":"user","content":[{"type":"tool_result","tool_use_id":"gone","content":"a"}]},`, `{"role":"user","content":"Go"}`},
		"a call with no result": {"/v1/messages", "", `{"role":"assistant","content":[{"type":"tool_use","id":"x","name":"Task","input":{"prompt":"` +
			strings.Repeat("long ", 200) + `"}}]},{"role":"user","content":"Stop"}`},
		"an image with an empty text": {"/v1/messages", `{"role":"user","content":[{"type":"image","source":{"type":"url","url":"u"}},{"type":"text","text":""}]},`,
			`{"role":"user","content":[{"type":"text","text":""}]}`},
		"four cache marks": {"/v1/messages", "", `{"role":"user","content":[` + strings.Repeat(`,{"type":"text","text":"a",`+mark+`}`, 4)[1:] + `]}`},
		"interleaved thinking, one block unsigned": {"/v1/messages", "", `{"role":"assistant","content":[{"type":"thinking","thinking":"a","signature":"s"},` +
			`{"type":"tool_use","id":"x","name":"Read","input":{}},{"type":"thinking","thinking":"b","signature":""},{"type":"tool_use","id":"y","name":"Read","input":{}}]}`},
		"a compaction with an unanswered call": {"/v1/responses", "", `{"type":"function_call","call_id":"x","name":"read","arguments":"{}"},{"role":"user","content":"Sum up"}`},
		"reasoning with nothing after it":      {"/v1/responses", `{"type":"reasoning","id":"rs_1","summary":[]},{"role":"user","content":"Go"},`, `{"type":"reasoning","id":"rs_2"}`},
		"outputs that can't be a string": {"/v1/responses", `{"type":"item_reference","id":"i"},{"type":"shell_call_output","call_id":"s","output":[{"stdout":` + quote(fileText(-1)) + `}]},` +
			`{"type":"computer_call_output","call_id":"p","output":{"type":"computer_screenshot","image_url":` + quote(fileText(-2)) + `}},`, `{"role":"user","content":"Go"}`},
	} {
		step, key := messages, "messages"
		if c.path == "/v1/responses" {
			step, key = responses, "input"
		}
		body := fmt.Sprintf(`{"model":"claude-sonnet-4-5",%q:[%s`, key, c.first)
		for n := range 25 {
			body += fmt.Sprintf(step, n, quote(fileText(n)))
		}
		body += c.last + "]}"
		p := newWorld(t).start().set(strategy(plan.Elide)).upstream(t, echo)
		sent, elided := string(p.post(c.path, []byte(body)).body), p.Totals().Elided
		for n := range elided {
			body = strings.Replace(body, quote(fileText(n)), quote(marker.Bare(int64(len(fileText(n))))), 1)
		}
		if elided == 0 || sent != body {
			t.Errorf("%s: %d outputs were elided, and more than they differs: %v", name, elided, sent != body)
		}
	}
}

func TestAnOutlineNeverSplitsACharacter(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.agent(w.start(), "main")
	for shift := range 4 {
		a.call("Bash", "{}", "error: "+strings.Repeat("x", shift)+strings.Repeat("😀", 1000))
	}
	last := a.read(20).sent[len(a.sent)-1]
	for _, result := range last.History.Only(standin.ToolResult)[:4] {
		equal(t, "a marker with a part of its output", marker.Starts([]byte(result.Text)) && strings.Contains(result.Text, "😀"), true)
		equal(t, "it has half a character", strings.ContainsRune(result.Text, utf8.RuneError), false)
	}
	equal(t, "the request is UTF-8", utf8.Valid(last.Body) && !bytes.Contains(last.Body, []byte(`\ud83d`)), true)
}

// An agent that gets a pointer in the place of what it has just asked for reads it in pieces, or makes it up.
func TestAFreshResultIsSentWholeHoweverLarge(t *testing.T) {
	t.Parallel()
	w, large := newWorld(t), strings.Repeat(fileText(99), 50)
	a := w.agent(w.start(), "main").read(12).call("Read", fileInput(99), large)
	a.turn(standin.Step{Failure: standin.TooLong}, standin.Step{Text: "Done."})
	equal(t, "older results were cut", markers(a.last()) > 0, true)
	equal(t, "the newest is whole", a.lastResult() == large, true)
}
