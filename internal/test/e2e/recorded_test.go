//go:build linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/standin"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Real sessions from many versions, with their dangling parents, progress records and old layouts: the index
// must call live what the client sends, and a copy must send the same conversation as its original.
func TestRecordedSessions(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("../../../../shared/corpus"); err != nil {
		t.Skip("there is no ../shared/corpus beside the project")
	}
	for _, c := range []*client{claude, codex} {
		corpus, _ := filepath.Glob("../../../../shared/corpus/" + c.name + "/*.jsonl")
		captures, _ := filepath.Glob("../../../../shared/captures/sessions/" + c.name + "/*.jsonl")
		for _, source := range append(corpus, captures...) {
			t.Run(c.name+"/"+strings.TrimSuffix(filepath.Base(source), ".jsonl"), func(t *testing.T) {
				u := newUser(t, c)
				source, err := filepath.Abs(source)
				u.check(err)
				if parent := strings.Replace(source, "native-fork-of-", "", 1); parent != source {
					u.install(parent)
				}
				if c == codex { // the captures were made with a provider of this name, and resume with no other
					u.configure(fmt.Sprintf(`model_providers.mock = {name = "mock", base_url = %q}`, u.provider.URL+"/v1"))
				}
				if s := u.open(source); s.Meta.Subagent {
					t.Log("a subagent's transcript can't be resumed alone")
				} else {
					u.checkSession(u.install(source))
				}
			})
		}
	}
}

// open indexes a session in this process.
func (u *user) open(name string) *session.Session {
	u.t.Helper()
	homes := session.Homes{Claude: u.path(".claude"), Codex: u.path(".codex")}
	entry, err := homes.Resolve(name, u.dir)
	u.check(err)
	s, err := homes.Open(entry, transcript.Options{})
	u.check(err)
	u.t.Cleanup(s.Close)
	return s
}

// install puts a session's file where the client will find it, and returns its id.
func (u *user) install(source string) string {
	id := u.open(u.path(source)).Meta.ID
	path := u.path(".claude/projects/elsewhere/" + id + ".jsonl")
	if u.client == codex {
		path = u.path(".codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-" + id + ".jsonl")
	}
	u.write(path, u.read(source))
	return id
}

// checkSession resumes a session and a copy of it, compares what they send with each other and with the
// index, and returns what the copy sent. The provider may refuse the copy only if it refuses the original.
func (u *user) checkSession(id string) standin.History {
	u.t.Helper()
	s := u.open(id)
	if slices.ContainsFunc(s.Findings, func(f transcript.Finding) bool { return f.Code == "flat-layout" }) {
		if r := u.start(u.headless(u.reopen(s.Meta.ID), "Commit on")).wait(); r.status == 0 {
			u.t.Error("the client opens a layout that it was said not to")
		}
		return nil
	}
	var report struct {
		Resume []string
		Edits  []struct{ Calls []string }
	}
	u.json("gobstopper apply --json"+everything+id, &report)
	original := u.firstRequest(s.Resume())
	u.checkIndex(s.Items, original.History)
	if report.Resume == nil {
		return nil
	}
	copied := u.firstRequest(report.Resume)
	if compacts(original) { // its request then has the same history, and ends in another prompt
		original.History, copied.History = upToLastAnswer(original.History), upToLastAnswer(copied.History)
	}
	if copied.Refusal != "" && original.Refusal == "" {
		u.t.Errorf("the provider refused the copy: %s", copied.Refusal)
	}
	u.checkCopy(copied.History, original.History)
	if got, want := markers(copied.History)-markers(original.History), len(report.Edits[0].Calls); got != want {
		u.t.Errorf("%d markers were sent for %d elided results", got, want)
	}
	return copied.History
}

func compacts(r standin.Request) bool {
	return !slices.ContainsFunc(r.History, func(b standin.Block) bool { return b.Text == "Commit on" })
}

func upToLastAnswer(sent standin.History) standin.History {
	for len(sent) > 0 && sent[len(sent)-1].Role != "assistant" && sent[len(sent)-1].Kind != standin.ToolResult {
		sent = sent[:len(sent)-1]
	}
	return sent
}

// firstRequest resumes a session and returns the first that the client sends of it, whatever the answer.
func (u *user) firstRequest(argv []string) standin.Request {
	u.t.Helper()
	u.provider.Script()
	r := u.start(u.headless(strings.Join(argv, " "), "Commit on")).wait()
	for _, request := range u.provider.Requests() {
		if request.API != standin.CountTokens && len(request.History) > 0 {
			return request
		}
	}
	u.t.Fatalf("%q sent nothing: exit %d\n%s\n%s", argv, r.status, r.stdout, r.stderr)
	return standin.Request{}
}

// checkIndex checks that the index holds the results that were sent and no others. Those that a client
// makes up for a call that was never answered are in no file.
func (u *user) checkIndex(items []transcript.Item, sent standin.History) {
	u.t.Helper()
	var live, calls, onWire []string
	for _, item := range items {
		switch item.Kind {
		case transcript.Call:
			calls = append(calls, item.ID)
		case transcript.Result:
			live = append(live, item.ID)
		default:
		}
	}
	for _, block := range sent.Only(standin.ToolResult) {
		if slices.Contains(live, block.ID) || !slices.Contains(calls, block.ID) {
			onWire = append(onWire, block.ID)
		}
	}
	if !slices.Equal(live, onWire) {
		u.t.Errorf("the index has %d live results and the client sent %d\nnot sent: %q\nnot live: %q", len(live), len(onWire), without(live, onWire), without(onWire, live))
	}
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(some, s) })
}
