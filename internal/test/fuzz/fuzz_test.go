package fuzz

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/gobstopper/gobstopper/internal/admit/callinput"
	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/engine/judge"
	"github.com/gobstopper/gobstopper/internal/engine/outline"
	"github.com/gobstopper/gobstopper/internal/format/host"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/plan/planfile"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// history has two results that can be cut, with the ids 1 and 2.
var history = `{"task":"t","messages":[{"role":"user","text":"go"}` +
	strings.Repeat(`,{"role":"tool","tool":"Read","text":"`+strings.Repeat("stale ", 20)+`"}`, 2) +
	strings.Repeat(`,{"role":"tool","text":null}`, 8) + `],"elided":0}`

var eager = plan.Policy{Enabled: true, Strategy: plan.Elide}

// A reader checks what must hold of any input, and reports whether it accepted this one.
var readers = []struct {
	read func(*testing.T, []byte) bool
	seed string
}{
	{settingsFile, "# c\n[policy]\nfloor_tokens = 2_000\nprotect = ['a/**']\n[provider.codex]\nmid_turn = true\n[model.x]\nwindow_tokens = 9000\n"},
	{settingsFile, "policy = { enabled = true, judge = 'openai' }\nproxy.openai_upstream = 'http://127.0.0.1:1'"},
	{hostSettings, `{"a":[1],"extensions":{"gobstopper":{"trigger_tokens":5e4,"min_interval_ms":1000,"judge":null}}}`},
	{planFile, `{"strategy":"elide","edits":[{"op":"elide","calls":["1","2"]},{"op":"summary","text":"s"}]}`},
	{hostHistory, history},
	{answerOf(judge.SystemOne), `{"answers":{"retain_1":{"noul":0.5},"retain_2":{"noul":0}}}`},
	{answerOf(judge.OpenAI), `{"choices":[{"message":{"content":"</think>{\"answers\":{\"retain_1\":{\"noul\":1},\"retain_2\":{\"noul\":0.1}}}"}}]}`},
	{toolOutput, "Script completed\nWall time 1 seconds\nOutput:\n" + `{"exit_code":1,"output":"# Title\n1 failed, 2 passed\na.c:1: error: key=a1b2c3 x://u:p@h\n"}`},
	{shellCommand, "cd a && cat AGENTS.md | sed -n 1p; python3 - <<'E'\nx\nE\ngo test"},
	{oneSetting, "provider.claude.judge_model=a\"b\n# c\n[provider]\nclaude_code = { floor_tokens = '2k' }\n"},
	{oneSetting, "openai_upstream=http://a\nproxy.anthropic_upstream = 'http://b'"},
	{tomlEdit, "\ufeff# c\r\na = { b = [1,\n2] }\r\n[x.'y']\nz = \"\"\"\n[q]\"\"\"\n[[r]]\ns = 1"},
	{refusal, `{"error":{"message":"prompt is too long: 2 tokens > 1 maximum"}}`},
	{databasePage, "\x0d\x00\x00\x00\x01\x01\xf0\x00\x01\xf0" + strings.Repeat("\x00", 486) + "\x03\x01\x02\x01\x07"},
	{hookPayload, `{"session_id":"a","transcript_path":null}`},
}

func FuzzInputs(f *testing.F) {
	for n, r := range readers {
		f.Add(uint8(n), []byte(r.seed))
	}
	f.Fuzz(func(t *testing.T, n uint8, data []byte) {
		r := readers[int(n)%len(readers)]
		if !r.read(t, data) && string(data) == r.seed {
			t.Error("the seed was refused")
		}
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func saved(t *testing.T, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	must(0, os.WriteFile(path, data, 0o600))
	return path
}

// Disabling changes no other setting of a file that was good.
func settingsFile(t *testing.T, data []byte) bool {
	sources := config.Sources{Config: saved(t, "config.toml", data)}
	layers, err := sources.Load()
	if err != nil {
		return false
	}
	want, err := layers.For("")
	if err != nil {
		return false
	}
	if _, err := layers.EveryClient(); err != nil {
		return false
	}
	must(0, must(config.Set(sources.Config, must(config.FindPlace("enabled")), []byte("false"))).Write())
	got := must(must(sources.Load()).For(""))
	want.Policy.Enabled = false
	for i := range config.Keys {
		if got, want := got.Get(&config.Keys[i]), want.Get(&config.Keys[i]); !bytes.Equal(got.Value, want.Value) {
			t.Errorf("%v, want %v", got, want)
		}
	}
	return true
}

// Settings that are accepted keep the recent results, and have their floor under their trigger.
func hostSettings(t *testing.T, data []byte) bool {
	assignments, err := config.ReadHost(saved(t, "config.json", data))
	if err != nil {
		return false
	}
	s, err := config.Resolve(assignments)
	if p := s.Policy; err == nil && (p.KeepRecent < 8 || p.Floor < 1024 || p.Floor >= p.Trigger || p.Trigger > 1e6) {
		t.Errorf("%+v was accepted", p)
	}
	return err == nil
}

func load(data []byte) (*engine.Transcript, error) {
	return engine.Load(host.Format{}, transcript.FromBytes(data), transcript.Options{})
}

// Whatever a plan says, the gate lets no recent result go.
func planFile(t *testing.T, data []byte) bool {
	file, err := planfile.Parse(data)
	if err != nil {
		return false
	}
	cut, err := must(load([]byte(history))).Admit(engine.Request{Edits: file.Edits, Policy: eager})
	if err != nil {
		return false
	}
	for _, r := range cut.Elided() {
		if r.Item != 1 && r.Item != 2 {
			t.Errorf("message %d was elided", r.Item)
		}
	}
	return true
}

// A projection is a history of the same messages, with a marker for each that was elided.
func hostHistory(t *testing.T, data []byte) bool {
	before, err := load(data)
	if err != nil {
		return false
	}
	cut, _, err := before.Project(t.Context(), eager, nil)
	out := must(must(cut, err).Spliced(t.Context()))
	after := must(load(out))
	elided := 0
	if len(after.Items) != len(before.Items) || !json.Valid(out) {
		t.Fatalf("the projection is %s", out)
	}
	for i, item := range after.Items {
		if !bytes.Equal(must(after.Doc.Bytes(item.Span)), must(before.Doc.Bytes(before.Items[i].Span))) {
			elided++
			if item.Keep != transcript.KeepMarker {
				t.Errorf("message %d changed in %s", i, out)
			}
		}
	}
	if elided != len(cut.Elided()) {
		t.Errorf("%d messages changed, and %d were elided", elided, len(cut.Elided()))
	}
	return true
}

// answering stands in for the network.
type answering []byte

func (a answering) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(a))}, nil
}

// A judge never fails a projection, and one that is said to have failed keeps nothing.
func answerOf(backend judge.Backend) func(*testing.T, []byte) bool {
	return func(t *testing.T, data []byte) bool {
		defer func(network http.RoundTripper) { http.DefaultTransport = network }(http.DefaultTransport)
		http.DefaultTransport = answering(data)
		j := judge.Options{Backend: backend, URL: "http://127.0.0.1:1"}.New("key")
		cut, notices, err := must(load([]byte(history))).Project(t.Context(), eager, j)
		failed := strings.Contains(strings.Join(must(notices, err), " "), "judge failed")
		if failed && len(cut.Elided()) != 2 {
			t.Errorf("%d results were elided, with the notices %q", len(cut.Elided()), notices)
		}
		return !failed
	}
}

func hookPayload(t *testing.T, data []byte) bool {
	name, err := session.NamedByHook(bytes.NewReader(data))
	if (name == "") != (err != nil) {
		t.Errorf("the payload gives %q and %v", name, err)
	}
	return err == nil
}

func toolOutput(t *testing.T, data []byte) bool {
	for _, size := range []int{0, 70, 1000} {
		line := new(outline.Prompt).Outline(outline.Read(outline.Result{Text: data, Failed: size == 70}), size)
		if len(line) > size || !utf8.ValidString(line) || strings.ContainsAny(line, "\n<") {
			t.Errorf("the outline is %q", line)
		}
	}
	_, wrapped := content.Readable(data)
	return wrapped
}

func shellCommand(t *testing.T, data []byte) bool {
	input := must(json.Marshal(map[string]string{"command": string(data)}))
	activity := callinput.ActivityOf("Bash", input)
	if activity.ShowsFiles && activity.EndsWithTests {
		t.Error("the command both only shows files and runs tests")
	}
	return len(callinput.InstructionReads("Bash", input)) > 0
}
