package proxy

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/engine/judge"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/standin"
)

func strategy(name plan.Strategy) func(*config.Settings) {
	return func(s *config.Settings) { s.Policy.Strategy = name }
}

func TestElideWritesBareMarkersThatStay(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := cutOnce(w, w.start().set(strategy(plan.Elide)))
	equal(t, "marker", a.last().Only(standin.ToolResult)[0].Text, marker.Bare(int64(len(fileText(0)))))
	equal(t, "changes of the prefix", breaks(a.sent), 1)
}

func TestServerAsksTheProviderAndKeepsThinking(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.agent(w.start().set(strategy(plan.Server)), "main")
	a.headers = []string{"Anthropic-Beta", "own-beta"}
	a.call("AskUserQuestion", "{}", "Blue").read(22)
	const edit = `"context_management":{"edits":[{"type":"clear_tool_uses_20250919","trigger":{"type":"input_tokens","value":20000},` +
		`"keep":{"type":"tool_uses","value":8},"clear_at_least":{"type":"input_tokens","value":4096},"exclude_tools":["AskUserQuestion"]}]}`
	last := a.sent[len(a.sent)-1]
	contains(t, string(last.Body[len(last.Body)-300:]), edit)
	equal(t, "betas", last.Header.Get("Anthropic-Beta"), "own-beta,context-management-2025-06-27")
	equal(t, "changes of the prefix", breaks(a.sent), 0)

	a.via.set(func(s *config.Settings) { s.Policy.Enabled = false })
	contains(t, string(a.read(1).sent[len(a.sent)-1].Body), edit)
	equal(t, "a new conversation gets it when disabled", strings.Contains(string(w.agent(a.via, "new").read(1).sent[0].Body), "clear_tool"), false)

	a.via.set(func(s *config.Settings) { s.Policy.Enabled = true }).post("/v1/chat/completions", []byte(hello))
	contains(t, a.via.logged(), "works only with Anthropic")
}

func TestShadowMeasuresWhatWouldBeCutAndChangesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.agent(w.start(func(o *Options) { o.Shadow = true }), "main").read(32)
	equal(t, "changes of the prefix", breaks(a.sent), 0)
	equal(t, "stored cuts", len(w.cuts()), 0)
	cutting := newWorld(t)
	b := cutting.agent(cutting.start(), "main").read(32)
	shadowed, cut := a.via.conversations()[0], b.via.conversations()[0]
	equal(t, "cuts", shadowed.ShadowCuts, cut.Cuts)
	if saved := shadowed.InputTokens - cut.InputTokens; shadowed.ShadowTokens < saved*9/10 || shadowed.ShadowTokens > saved*11/10 {
		t.Errorf("shadow estimates %d tokens saved, and cutting saved %d", shadowed.ShadowTokens, saved)
	}
}

// Results that serve as an agent's memory, or hold a person's word, must not go.
func TestProtectedResultsDecisionsAndRemindersStay(t *testing.T) {
	t.Parallel()
	const reminder = "<system-reminder>Use tabs.</system-reminder>"
	w := newWorld(t)
	a := w.agent(w.start().set(func(s *config.Settings) { s.Policy.Protect = []string{"mcp__notes__*"} }), "main")
	a.call("mcp__notes__get", "{}", fileText(100)).call("Edit", "{}", "The user doesn't want to proceed. "+fileText(101))
	results := a.call("Bash", "{}", fileText(102)+reminder).read(20).last().Only(standin.ToolResult)
	equal(t, "markers on the first two", markers(results[:2]), 0)
	equal(t, "the third is a marker and its reminder", markers(results[2:3]) == 1 && strings.HasSuffix(results[2].Text, reminder), true)
}

func TestTheJudgeMayKeepAResultAndItsFailureStopsNothing(t *testing.T) {
	t.Setenv(judge.KeyVariable, "dummy")
	var asked atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1) > 1 {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		var inquiry struct{ State judge.Question }
		equal(t, "error", json.NewDecoder(r.Body).Decode(&inquiry), nil)
		var answers []string
		for n, c := range inquiry.State.Candidates {
			answers = append(answers, fmt.Sprintf(`"retain_%d":{"noul":%d}`, c.Index, 1-min(n, 1)))
		}
		fmt.Fprintf(w, `{"answers":{%s}}`, strings.Join(answers, ","))
	}))
	defer server.Close()
	w := newWorld(t)
	a := cutOnce(w, w.start().set(func(s *config.Settings) { s.Judge = judge.Options{Backend: judge.SystemOne, URL: server.URL} }))
	equal(t, "the first result", a.last().Only(standin.ToolResult)[0].Text, fileText(0))
	contains(t, w.cuts()[0].Reason, "the judge kept 1 of")
	w.wait(4 * time.Minute)
	a.read(1)
	w.wait(4 * time.Minute) // a judge that has kept results is not asked again at once
	equal(t, "changes of the prefix", breaks(a.read(5).sent), 2)
	contains(t, a.via.logged(), "The judge failed")
}

// A standing proxy is not started in the client's directory, from which the paths in commands start.
func TestAProtectedPathIsFoundFromTheDirectoryThatTheRequestGives(t *testing.T) {
	t.Parallel()
	for note, stays := range map[string]bool{
		"Primary working directory: /srv/app":                  true,
		"Primary working directory: /srv/other":                false,
		"Primary working directory: /srv/app (was /srv/other)": true,
		"It does not say where it works.":                      true,
	} {
		w := newWorld(t)
		a := w.agent(w.start().set(func(s *config.Settings) { s.Policy.Protect = []string{"/srv/app/spec/*.yaml"} }), "main")
		a.say("<system-reminder>\n" + note + "\n</system-reminder>")
		a.call("Bash", `{"command":"cat spec/api.yaml"}`, fileText(100)).call("Bash", `{"command":"cat main.go"}`, fileText(101))
		results := a.read(20).last().Only(standin.ToolResult)
		equal(t, note+": the file stays", markers(results[:1]) == 0, stays)
		equal(t, note+": markers on the other", markers(results[1:2]), 1)
	}
}
