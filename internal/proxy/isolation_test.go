package proxy

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/format/chat"
	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/standin"
)

func TestACutInAForkLeavesItsParentAndSiblingsAlone(t *testing.T) {
	t.Parallel()
	for _, session := range []string{"main", "fork"} {
		w := newWorld(t)
		parent := w.agent(w.start(), "main").read(12)
		sibling := parent.fork(session).say("Another task").read(1)
		child := parent.fork(session).say("A task").read(20)
		equal(t, "the fork was cut", markers(child.last()) > 0, true)
		for _, other := range []*agent{parent, sibling} {
			other.read(2)
			equal(t, "changes of the prefix", breaks(other.sent), 0)
			equal(t, "thinking", thoughts(other.last()), len(other.sent)-1)
		}
	}
}

func TestARewindKeepsThePromptThatItHad(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := cutOnce(w, w.start())
	cut := markers(a.last())
	a.via.stop()
	a.via = w.start().set(never)
	a.rewind(3).say("Try again").read(2)
	equal(t, "markers after a rewind to after the cut", markers(a.last()), cut)
	equal(t, "changes of the prefix", breaks(a.sent), 1)
	a.rewind(12).say("Try once more").read(2)
	equal(t, "markers after a rewind to before it", markers(a.last()), 0)
	equal(t, "changes of the prefix", breaks(a.sent), 0)
}

// Two histories with the same request can't be told apart, so a cut there would reach the one that has gone on.
func TestNoCutIsMadeAtARequestThatAnotherHistoryWentOnFrom(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.start().set(never)
	a := w.agent(p, "main").read(22).finish().say("Go on")
	twin := a.fork("twin")
	a.read(2)
	p.set(func(s *config.Settings) { s.Policy.Trigger, s.Policy.Floor = 20_000, 2_000 })
	equal(t, "markers at the shared request", markers(twin.read(1).last()), 0)
	equal(t, "the next one is cut", markers(twin.read(1).last()) > 0, true)
	p.set(never)
	equal(t, "changes of the other's prefix", breaks(a.read(1).sent), 0)
}

func TestACutOutlivesWhatAClientChangesInItsOwnHistory(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.agent(w.start().set(never), "main").read(22).say("Go on")
	p := w.start().upstream(t, echo)
	cut := strings.Count(string(p.post("/v1/messages", a.body()).body), "[output elided")
	equal(t, "it was cut", cut > 0, true)
	p.set(never)
	for name, change := range map[string][2]string{
		"a line feed after the prompt":        {`"Go on"`, `"Go on\n"`},
		"a reminder before the prompt":        {`{"cache_control"`, `{"type":"text","text":"<system-reminder>New rules</system-reminder>"},{"cache_control"`},
		"a reminder in the result":            {`21\n"}]`, `21\n\n<system-reminder>New rules</system-reminder>"}]`},
		"the clearing of the newest result":   {quote(fileText(21)), `"[Old tool result content cleared]"`},
		"a reminder in a result that was cut": {`    3\n"}]`, `    3\n\n<system-reminder>New rules</system-reminder>"}]`},
		"a summary at the start":              {"Read the files", "A summary"},
	} {
		body := strings.Replace(string(a.body()), change[0], change[1], 1)
		equal(t, name+" changes the request", body != string(a.body()), true)
		sent := string(p.post("/v1/messages", []byte(body)).body)
		equal(t, "markers after "+name, strings.Count(sent, "[output elided"), cut)
		equal(t, "reminders after "+name, strings.Count(sent, "New rules"), strings.Count(body, "New rules"))
	}
	for name, change := range map[string][2]string{
		"another result":                  {quote(fileText(21)), `"A fork was started"`},
		"another prompt after a reminder": {`"Go on"`, `"<system-reminder>Rules</system-reminder>Go elsewhere"`},
	} {
		body := strings.Replace(string(a.body()), change[0], change[1], 1)
		equal(t, "the request with "+name, string(p.post("/v1/messages", []byte(body)).body), body)
	}
}

func TestAHistoryThatIsNotKnownKeepsItsWarmCache(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(*agent) *agent{
		"a fork": func(a *agent) *agent { return a.fork("fork") },
		"a parent of many subagents": func(a *agent) *agent {
			for n := range 40 {
				subagent := a.agent(a.via, fmt.Sprint("subagent ", n))
				subagent.session = a.session
				subagent.read(2)
			}
			return a
		},
	} {
		w := newWorld(t)
		p := w.start().set(func(s *config.Settings) { s.Policy.Trigger, s.Policy.Floor = 200_000, 15_000 })
		a := lose(w.agent(p, "main").read(20).finish())
		equal(t, name+": changes of the prefix", breaks(a.say("Go on").read(1).sent), 0)
	}
}

// sendCounted sends a Chat Completions history whose calls have these ids and read these files.
func sendCounted(w *world, p *running, session, prompt string, id func(n int) string, files int) standin.History {
	var c sample.Conversation
	for n := range files {
		call := sample.Call{ID: id(n), Tool: "read", Input: sample.Input{Path: fmt.Sprint(n)}, Output: fileText(n)}
		c.Steps, prompt = append(c.Steps, sample.Step{Prompt: prompt, Calls: []sample.Call{call}}), ""
	}
	w.provider.Script()
	p.post("/v1/chat/completions", formattest.Format{Format: chat.Format{}, Write: sample.WriteChat}.Bytes(w.t, c), "X-Session-Id", session)
	return w.provider.Requests()[0].History
}

func TestCountedCallIDsAreCutOnlyInTheirOwnHistory(t *testing.T) {
	t.Parallel()
	for name, id := range map[string]func(int) string{
		"counted through a session": func(n int) string { return fmt.Sprint("functions.read:", n) },
		"counted in each turn":      func(int) string { return "read:0" },
		"one random id for all":     func(int) string { return "call_x7Kq9Zt2Lm4Pw8Rb1Yc5" },
	} {
		w := newWorld(t)
		p := w.start()
		first := sendCounted(w, p, "first", "Fix it", id, 25)
		equal(t, name+": markers", markers(first), 25-8)
		p.set(func(s *config.Settings) { s.Policy.Enabled = false })
		equal(t, name+": the next request extends it", sendCounted(w, p, "first", "Fix it", id, 26).Extends(first), true)
		equal(t, name+": markers in that", markers(sendCounted(w, p, "fork", "Fix it", id, 40)), 25-8)
		equal(t, name+": markers in a session that starts alike", markers(sendCounted(w, p, "second", "Fix it", id, 24)), 0)
		equal(t, name+": markers after a compaction", markers(sendCounted(w, p, "first", "A summary", id, 2)), 0)
	}
}
