package proxy

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/live"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/standin"
)

const secretKey = "dummy-key-kept-out-of-logs"

// paths are by the name of a format.
var paths = map[string]string{"anthropic": "/v1/messages", "responses": "/v1/responses", "chat": "/v1/chat/completions"}

func requestFormats() []formattest.Format {
	return slices.DeleteFunc(slices.Clone(formattest.All), func(f formattest.Format) bool { return f.Saved })
}

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// world is a provider, an archive's folder and a clock, which any number of proxies share.
type world struct {
	t        testing.TB
	provider *standin.Provider
	dir      string
	elapsed  atomic.Int64
}

func newWorld(t testing.TB) *world {
	return &world{t: t, provider: standin.Start(t.Cleanup), dir: t.TempDir()}
}

// now moves on a little with every look.
func (w *world) now() time.Time { return w.wait(time.Millisecond) }

func (w *world) wait(d time.Duration) time.Time {
	return time.Date(2026, 3, 3, 0, 0, 0, 0, time.UTC).Add(time.Duration(w.elapsed.Add(int64(d))))
}

func (w *world) cuts() []archive.Cut {
	a := sure(archive.OpenReadOnly(w.dir))
	defer func() { _ = a.Close() }()
	return sure(a.CutsAfter(context.Background(), 0))
}

// running is a proxy that serves until stop is called or the test ends.
type running struct {
	*Proxy
	address string
	client  *http.Client
	stop    func()
	// homeless makes every call to the archive fail.
	homeless atomic.Bool

	mu       sync.Mutex
	settings config.Settings
	log      bytes.Buffer
}

// start runs a proxy that cuts past 20,000 tokens, which is about 20 of an agent's reads.
func (w *world) start(adjust ...func(*Options)) *running {
	listener := sure(Listen("127.0.0.1:0"))
	r := at(listener.Addr().String())
	r.settings = config.Default()
	r.settings.Policy.Trigger, r.settings.Policy.Floor = 20_000, 2_000
	r.settings.Upstreams = config.Upstreams{Anthropic: w.provider.URL, OpenAI: w.provider.URL, ChatGPT: w.provider.URL}
	dir := w.dir
	store := archive.NewReopener(func() (string, error) {
		if r.homeless.Load() {
			return "", errors.New("there is no home")
		}
		return dir, nil
	})
	options := Options{Archive: store, Log: log.New(r, "", 0), Now: w.now, Settings: func(string) config.Settings {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.settings
	}}
	for _, change := range adjust {
		change(&options)
	}
	r.Proxy = New(options)
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() { served <- r.Serve(ctx, listener) }()
	r.stop = sync.OnceFunc(func() {
		r.client.CloseIdleConnections()
		cancel()
		if err := <-served; err != nil {
			w.t.Error(err)
		}
		_ = store.Close()
	})
	w.t.Cleanup(r.stop)
	return r
}

func (r *running) set(change func(*config.Settings)) *running {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.settings)
	return r
}

func never(s *config.Settings) { s.Policy.Trigger, s.Policy.Floor = 900_000, 800_000 }

func (r *running) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.Write(p)
}

func (r *running) logged() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.String()
}

func (r *running) conversations() []live.Summary {
	return sure(Ask(context.Background(), r.address)).Conversations
}

// at is a way to send requests to any server.
func at(address string) *running {
	return &running{address: address, client: &http.Client{Transport: &http.Transport{DisableCompression: true, MaxIdleConnsPerHost: 64}}}
}

// request is a POST with headers given as names and values in turn.
func (r *running) request(path string, body []byte, headers ...string) *http.Request {
	request := sure(http.NewRequest(http.MethodPost, "http://"+r.address+path, bytes.NewReader(body)))
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Add(pair[0], pair[1])
	}
	return request
}

type answer struct {
	status int
	header http.Header
	body   []byte
}

func (r *running) do(request *http.Request) answer {
	response, err := r.client.Do(request)
	if err != nil {
		panic(err)
	}
	defer response.Body.Close()
	return answer{response.StatusCode, response.Header, sure(io.ReadAll(response.Body))}
}

func (r *running) post(path string, body []byte, headers ...string) answer {
	return r.do(r.request(path, body, headers...))
}

type message struct {
	Role    string            `json:"role"`
	Content []json.RawMessage `json:"content"`
}

// agent is a client of the Messages API that keeps its history whole, as Claude Code does.
type agent struct {
	*world
	via            *running
	session, model string
	headers        []string
	messages       []message
	files          int
	// sent holds what the provider got for each of its turns.
	sent []standin.Request
	// ends holds how many messages the history had at each of them.
	ends []int
	// hasUntriedCut is set while its history has a cut whose request failed.
	hasUntriedCut bool
}

func (w *world) agent(via *running, session string) *agent {
	return (&agent{world: w, via: via, session: session, model: "claude-opus-5-5"}).say("Read the files, " + session)
}

func (a *agent) fork(session string) *agent {
	fork := *a
	fork.session, fork.messages, fork.sent = session, slices.Clone(a.messages), slices.Clone(a.sent)
	return &fork
}

func quote(s string) string { return string(sure(json.Marshal(s))) }

// add appends a block in the user's role.
func (a *agent) add(format string, args ...any) *agent {
	a.messages = append(a.messages, message{"user", []json.RawMessage{fmt.Appendf(nil, format, args...)}})
	return a
}

func (a *agent) say(text string) *agent {
	return a.add(`{"type":"text","text":%s}`, quote(text))
}

// body has a cache mark on its last block, which so moves on with every request.
func (a *agent) body() []byte {
	messages := slices.Clone(a.messages)
	last := &messages[len(messages)-1]
	last.Content = slices.Clone(last.Content)
	block := &last.Content[len(last.Content)-1]
	*block = append([]byte(`{"cache_control":{"type":"ephemeral"},`), (*block)[1:]...)
	return fmt.Appendf(nil, `{"model":%q,"messages":%s,"tools":[{"name":"Read"}]}`, a.model, sure(json.Marshal(messages)))
}

func (a *agent) post(path string) answer {
	return a.via.post(path, a.body(), append([]string{"X-Api-Key", secretKey, "X-Claude-Code-Session-Id", a.session}, a.headers...)...)
}

// turn sends the history, which the provider must never refuse, and adds the answer of the last step to it.
func (a *agent) turn(steps ...standin.Step) *agent {
	a.t.Helper()
	a.provider.Script(steps...)
	got := a.post("/v1/messages")
	if refusals := a.provider.Refusals(); len(refusals) > 0 {
		a.t.Fatalf("the provider refused turn %d of %s: %v", len(a.sent), a.session, refusals)
	}
	return a.take(got)
}

func (a *agent) take(got answer) *agent {
	a.t.Helper()
	var m message
	if err := json.Unmarshal(got.body, &m); err != nil || got.status != http.StatusOK {
		a.t.Fatalf("status %d: %s", got.status, got.body)
	}
	turns := a.provider.Turns()
	a.ends = append(slices.Clip(a.ends), len(a.messages))
	a.messages, a.sent = append(a.messages, m), append(a.sent, turns[len(turns)-1])
	return a
}

// call has the model think and call a tool, which gives this output.
func (a *agent) call(tool, input, output string) *agent {
	a.t.Helper()
	a.turn(standin.Step{Thinking: fmt.Sprint("step ", len(a.sent)), Calls: []standin.Call{{Name: tool, Input: input}}})
	return a.answerCall(output)
}

// lastCall is the id of the call that the history ends in.
func (a *agent) lastCall() string {
	var call struct{ ID string }
	blocks := a.messages[len(a.messages)-1].Content
	if err := json.Unmarshal(blocks[len(blocks)-1], &call); err != nil {
		a.t.Fatal(err)
	}
	return call.ID
}

func (a *agent) answerCall(output string) *agent {
	return a.add(`{"type":"tool_result","tool_use_id":%q,"content":%s}`, a.lastCall(), quote(output))
}

// outputOf is what the history has as the result of a call.
func (a *agent) outputOf(call string) string {
	for _, m := range a.messages {
		var result struct {
			Call    string `json:"tool_use_id"`
			Content string
		}
		if json.Unmarshal(m.Content[0], &result) == nil && result.Call == call {
			return result.Content
		}
	}
	return ""
}

// rewind takes the last turns out of the history, each from its answer on.
func (a *agent) rewind(turns int) *agent {
	keep := len(a.sent) - turns
	a.messages, a.sent, a.ends = slices.Clone(a.messages[:a.ends[keep]]), slices.Clone(a.sent[:keep]), slices.Clone(a.ends[:keep])
	return a
}

func fileInput(n int) string { return fmt.Sprintf(`{"file_path":"/src/%d.txt"}`, n) }

// fileText is about 1,000 tokens.
func fileText(n int) string {
	return strings.Repeat(fmt.Sprintf("a private line of file number %9d\n", n), 100)
}

// read has the agent read more files.
func (a *agent) read(files int) *agent {
	a.t.Helper()
	for range files {
		a.call("Read", fileInput(a.files), fileText(a.files))
		a.files++
	}
	return a
}

// finish has the model think and end its turn.
func (a *agent) finish() *agent {
	a.t.Helper()
	return a.turn(standin.Step{Thinking: fmt.Sprint("finishing ", a.session, len(a.sent)), Text: "Done."})
}

func (a *agent) last() standin.History { return a.sent[len(a.sent)-1].History }

// breaks counts the requests that did not extend the one before.
func breaks(requests []standin.Request) int {
	n := 0
	for i := 1; i < len(requests); i++ {
		if !requests[i].History.Extends(requests[i-1].History) {
			n++
		}
	}
	return n
}

func markers(h standin.History) int {
	return len(slices.DeleteFunc(h.Only(standin.ToolResult), func(b standin.Block) bool { return !marker.Starts([]byte(b.Text)) }))
}

func thoughts(h standin.History) int { return len(h.Only(standin.Thinking)) }

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func contains(t testing.TB, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("%q is not in:\n%.2000s", want, text)
	}
}
