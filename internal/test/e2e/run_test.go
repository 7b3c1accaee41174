//go:build linux

package e2e

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gobstopper/gobstopper/internal/savings"
	"github.com/gobstopper/gobstopper/internal/standin"
)

const (
	// cutting makes a proxy cut once in a turn that ends as overfull does, and never leaves it no reason to.
	cutting = "gobstopper run --trigger 100000 --floor 1024 --min-savings 1 --strategy auto -- "
	idle    = "gobstopper run --trigger 900000 --floor 800000 -- "
)

// overfull is a script that reads 20 files, of which the last few take the prompt past the trigger.
func (u *user) overfull() []step {
	script := append(u.reading(20), step{Text: "All are read."})
	for i := range 18 {
		script[i].Tokens = 12_000 + 5_200*i
	}
	return script
}

// cuts counts the requests that do not extend the one before.
func cuts(requests []standin.Request) (n int) {
	for i := 1; i < len(requests); i++ {
		if !requests[i].History.Extends(requests[i-1].History) {
			n++
		}
	}
	return n
}

func TestRunKeepsASessionSmall(t *testing.T) {
	t.Parallel()
	for _, c := range []*client{claude, codex, opencode} {
		t.Run(c.name, func(t *testing.T) {
			u := newUser(t, c)
			// The agent must reach this program and this archive, though neither is in the usual place.
			u.setenv("XDG_DATA_HOME=" + u.path("data"))
			u.sh("mkdir ~/elsewhere && mv ~/bin/gobstopper ~/elsewhere")

			first := u.talk("~/elsewhere/"+cutting+u.name, u.overfull()...)
			elidedCount := markers(first.sent())
			if len(first.requests) != 21 || cuts(first.requests) != 1 || elidedCount == 0 {
				t.Fatalf("%d requests, %d cuts, %d markers; want 21 requests and one cut", len(first.requests), cuts(first.requests), elidedCount)
			}
			notice := fmt.Sprintf("Gobstopper elided %d stale tool outputs in the prompt; history is retained.", elidedCount)
			if log := u.read("data/gobstopper/run.log"); !strings.Contains(first.stderr, notice) || !strings.Contains(log, notice) {
				t.Errorf("%q is not in both\n%s\nand\n%s", notice, first.stderr, log)
			}

			show := wayBack.FindString(first.sent().Only(standin.ToolResult)[0].Text)
			second := u.talk("~/elsewhere/"+idle+u.reopen(first.id), step{Calls: []standin.Call{u.shell(show)}})
			if !second.requests[0].History.Extends(first.sent()) {
				t.Error("a new proxy with other settings did not repeat the cut")
			}
			results := second.sent().Only(standin.ToolResult)
			if shown := results[len(results)-1].Text; !strings.Contains(shown, "file 1, row 149") {
				t.Errorf("the agent ran %q and got %.300q", show, shown)
			}
			if u.sessions != "" && !strings.Contains(u.read(u.file(first.id)), "file 2, row 149") {
				t.Error("the saved history is not whole")
			}
			var account savings.Report
			u.json("~/elsewhere/gobstopper savings --json", &account)
			total := account.Total
			if turns := len(first.requests) + len(second.requests); total.Requests-total.SideRequests != turns || total.Cuts != 1 || total.Refetched != 1 {
				t.Errorf("%d turns, a cut and a fetch are counted as %+v", turns, total.Counts)
			}
			u.checkNoKeyIn("data")
		})
	}
}

func (u *user) checkNoKeyIn(dir string) {
	u.t.Helper()
	u.check(filepath.WalkDir(u.path(dir), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.Contains(u.read(path), dummyKey) {
			u.t.Errorf("the key is in %s", path)
		}
		return err
	}))
}

func TestCutsOutliveAKill(t *testing.T) {
	forBoth(t, func(t *testing.T, u *user) {
		script := u.overfull()
		script[20] = step{Calls: []standin.Call{u.shell("touch between; sleep 20")}}
		u.provider.Script(script...)
		running := u.start(u.headless(cutting+u.name, "Commit on"))
		u.eventually("the last call", func() bool { return u.start("test -e between").wait().status == 0 })
		u.check(syscall.Kill(-running.Process.Pid, syscall.SIGKILL))
		running.wait()
		before := u.provider.Turns()[20].History

		id := u.open("latest").Meta.ID
		if after := u.talk(idle + u.reopen(id)).sent(); markers(before) == 0 || !after.Extends(before[:len(before)-3]) {
			t.Errorf("%d markers before the kill and %d after it, or another prefix", markers(before), markers(after))
		}
	})
}

// The file of a proxied session is whole, but its thinking is bound to the prompt as it was cut.
func TestAProxiedSessionResumesDirectlyAsACopy(t *testing.T) {
	forBoth(t, func(t *testing.T, u *user) {
		first := u.talk(cutting+u.name, u.overfull()...)
		copied := u.talk(u.apply(first.id))
		u.expect(copied.sent(), 20, 12)
		if markers(first.sent()) == 0 || len(copied.requests) != 1 {
			t.Errorf("%d markers through the proxy; %d requests for the copy's turn", markers(first.sent()), len(copied.requests))
		}
	})
}

// A client shortens a long output itself, so only what it sends can be counted as saved.
func TestAMarkerCountsWhatTheClientSent(t *testing.T) {
	forBoth(t, func(t *testing.T, u *user) {
		script := u.overfull()
		script[0].Calls[0] = u.shell("seq 1000000")
		turn := u.talk(cutting+u.name, script...)
		whole := turn.requests[1].History.Only(standin.ToolResult)[0].Text
		cut := turn.sent().Only(standin.ToolResult)[0].Text
		if len(whole) > 100_000 || !strings.HasPrefix(cut, fmt.Sprint(elided, len(whole), " bytes")) {
			t.Errorf("%d bytes were sent, and then %.100q", len(whole), cut)
		}
	})
}

func TestAForkAndACompactionGetTheSessionsCuts(t *testing.T) {
	forBoth(t, func(t *testing.T, u *user) {
		first := u.talk(cutting+u.name, u.overfull()...)
		line := map[*client]string{claude: "claude --fork-session --resume ", codex: "codex fork "}[u.client]
		fork := u.talk(idle+line+first.id, step{Text: "Full.", Tokens: u.nearlyFull})
		if got, want := markers(fork.sent()), markers(first.sent()); fork.id == first.id || want == 0 || got < want {
			t.Errorf("%d markers in the session, and %d in its fork", want, got)
		}
		after := u.talk(idle+u.reopen(fork.id), step{Text: "The summary."})
		if len(after.requests) < 2 || markers(after.requests[0].History) != markers(fork.sent()) || markers(after.sent()) != 0 {
			t.Errorf("%d requests; %d markers in the one for a summary", len(after.requests), markers(after.requests[0].History))
		}
	})
}

func TestASubagentIsCutAndItsParentIsNot(t *testing.T) {
	u := newUser(t, claude)
	u.setenv("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1")
	task := standin.Call{Name: "Agent", Input: `{"description":"Read","prompt":"Read the files","subagent_type":"general-purpose"}`}
	turn := u.talk(cutting+"claude", slices.Concat(u.reading(2), []step{{Thinking: "Hand it on.", Calls: []standin.Call{task}}}, u.overfull())...)
	if len(turn.requests) != 25 {
		t.Fatalf("%d requests, want 4 of the parent's and 21 of the subagent's", len(turn.requests))
	}
	parent := slices.Concat(turn.requests[:3], turn.requests[24:])
	child := turn.requests[3:24]
	if cuts(parent) != 0 || cuts(child) != 1 {
		t.Errorf("%d cuts in the parent and %d in the subagent", cuts(parent), cuts(child))
	}
}

func TestOpencodesBuiltInProvidersAreRouted(t *testing.T) {
	t.Parallel()
	for model, path := range map[string]string{"anthropic/claude-opus-5-5": "/v1/messages", "openai/gpt-5": "/v1/responses"} {
		t.Run(model, func(t *testing.T) {
			u := newUser(t, opencode)
			u.setenv("ANTHROPIC_API_KEY="+dummyKey, "OPENAI_API_KEY="+dummyKey)
			u.write(".config/opencode/opencode.json", `{"provider":{"anthropic":{"models":{"claude-opus-5-5":{"limit":{"context":400000,"output":8000}}}}}}`)
			upstreams := fmt.Sprintf(" --anthropic-upstream %s --openai-upstream %[1]s -- ", u.provider.URL)
			turn := u.talk(strings.Replace(cutting, " -- ", upstreams, 1)+"opencode -m "+model, u.overfull()...)
			if turn.requests[0].Path != path || cuts(turn.requests) != 1 || markers(turn.sent()) == 0 {
				t.Errorf("%d requests to %s, with %d cuts and %d markers", len(turn.requests), turn.requests[0].Path, cuts(turn.requests), markers(turn.sent()))
			}
		})
	}
}

func TestTheServerStrategyKeepsThinking(t *testing.T) {
	u := newUser(t, claude)
	turn := u.talk(strings.Replace(cutting, "auto", "server", 1)+"claude", u.overfull()...)
	asked := slices.ContainsFunc(turn.requests, func(r standin.Request) bool { return strings.Contains(string(r.Body), "clear_tool_uses_20250919") })
	if thinking := len(turn.sent().Only(standin.Thinking)); !asked || thinking != 20 || cuts(turn.requests) != 0 {
		t.Errorf("the provider was asked to clear results: %v; %d thinking blocks; %d cuts", asked, thinking, cuts(turn.requests))
	}
}

func TestAPromptThatIsTooLongIsCutAndSentAgain(t *testing.T) {
	forBoth(t, func(t *testing.T, u *user) {
		failure := map[*client]*standin.Failure{claude: standin.TooLong, codex: standin.TooLongInStream}[u.client]
		turn := u.talk(idle+u.name, append(u.reading(14), step{Failure: failure})...)
		u.expect(turn.sent(), 14, 6)
		if len(turn.requests) != 16 {
			t.Errorf("%d requests, want one more than the turn's 15", len(turn.requests))
		}
	})
}

// A ChatGPT sign-in's tokens must not go to the API's host, and its bodies are compressed.
func TestAChatGPTSignInGoesToItsOwnUpstream(t *testing.T) {
	u, api := newUser(t, codex), standin.Start(t.Cleanup)
	claims := `{"exp":4102444800,"https://api.openai.com/auth":{"chatgpt_account_id":"made-up","chatgpt_plan_type":"pro"}}`
	token := "e30." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".c2ln"
	u.write(".codex/auth.json", fmt.Sprintf(`{"auth_mode":"chatgpt","last_refresh":"2099-01-01T00:00:00Z",
		"tokens":{"id_token":%q,"access_token":%[1]q,"refresh_token":"made-up","account_id":"made-up"}}`, token))
	u.write(".codex/config.toml", codexConfig+fmt.Sprintf("chatgpt_base_url = %q\n", u.provider.URL+"/backend-api"))
	upstreams := fmt.Sprintf(" --openai-upstream %s --chatgpt-upstream %s/backend-api/codex -- ", api.URL, u.provider.URL)

	turn := u.talk("env -u CODEX_API_KEY "+strings.Replace(cutting, " -- ", upstreams, 1)+"codex", u.overfull()...)
	last := turn.requests[len(turn.requests)-1]
	if last.Path != "/backend-api/codex/responses" || last.Header.Get("Content-Encoding") != "zstd" || markers(last.History) == 0 {
		t.Errorf("%s, encoded as %q, with %d markers", last.Path, last.Header.Get("Content-Encoding"), markers(last.History))
	}
	if stray := api.Requests(); len(stray) > 0 {
		t.Errorf("%s went to the API's host", stray[0].Path)
	}
}

// Behind some proxies Claude Code has loaded every tool at once, or assumed a smaller window.
func TestClaudeKeepsToolSearchAndItsWindow(t *testing.T) {
	u := newUser(t, claude)
	turn := u.talk("env -u ANTHROPIC_BASE_URL gobstopper run --anthropic-upstream " + u.provider.URL + " -- claude")
	if !strings.Contains(string(turn.requests[0].Body), `"name":"ToolSearch"`) || !strings.Contains(turn.stdout, `"contextWindow":1000000`) {
		t.Errorf("tool search is off, or the window is not 1M:\n%s", turn.stdout)
	}
}

func TestRunRegistersTheMCPServer(t *testing.T) {
	t.Parallel()
	for _, c := range []*client{claude, codex, opencode} {
		t.Run(c.name, func(t *testing.T) {
			u := newUser(t, c)
			u.setenv("XDG_DATA_HOME="+u.path("data"), "ENABLE_TOOL_SEARCH=false")
			const query = `{"text":"file 1, row 77"}`
			search := map[*client]standin.Call{
				claude:   {Name: "mcp__gobstopper__search", Input: query},
				codex:    {Name: "exec", Custom: true, Input: "text(await tools.mcp__gobstopper__search(" + query + "))"},
				opencode: {Name: "gobstopper_search", Input: query},
			}[c]
			line := strings.Replace(cutting, " -- ", " --mcp -- ", 1) + u.name
			turn := u.talk(line, append(u.overfull()[:20], step{Calls: []standin.Call{search}})...)
			if found := turn.sent().Only(standin.ToolResult)[20].Text; !strings.Contains(found, "row 77: nothing unusual") {
				t.Errorf("the search gave %.400q", found)
			}
		})
	}
}

func TestAnInteractiveSessionThroughRun(t *testing.T) {
	forBoth(t, func(t *testing.T, u *user) {
		term := u.terminal()
		u.provider.Script(append(u.overfull(), step{Text: "Never shown.", Hold: make(chan struct{})}, step{Text: "Still here."})...)
		term.enter(cutting + u.name + " Begin; echo status $?")
		term.await("All are read.")
		if screen := term.screen(); strings.Contains(screen, "Listening") || strings.Contains(screen, "Gobstopper") {
			t.Error("the proxy printed on the client's screen")
		}

		term.enter("Take your time")
		u.eventually("the slow request", func() bool { return len(u.provider.Turns()) == 22 })
		term.press("C-c")
		term.await(map[*client]string{claude: "Take your time", codex: "nterrupted"}[u.client])
		term.enter("Are you there")
		term.await("Still here.")

		if last := term.quit(); !strings.Contains(last, "stale tool outputs in the prompt") || !strings.Contains(last, "status 0") {
			t.Errorf("at exit:\n%s", last)
		}
		var status struct{ Conversations []struct{ Cuts int } }
		u.json("gobstopper proxy status --json", &status)
		if len(status.Conversations) != 1 || status.Conversations[0].Cuts != 1 {
			t.Errorf("the status lists %+v, want one conversation with one cut", status.Conversations)
		}
		if turns := u.provider.Turns(); markers(turns[len(turns)-1].History) == 0 || u.provider.Refusals() != nil {
			t.Errorf("nothing was cut, or the provider refused %q", u.provider.Refusals())
		}
	})
}

// The terminal's Ctrl-C and Ctrl-Z reach the whole process group. The client gets each once, and the proxy outlives them.
func TestTheTerminalsKeysAreTheClients(t *testing.T) {
	u := newUser(t, claude)
	u.write("client.sh", `trap 'count=$((count+1))' INT; echo waiting
		while [ -z "$count" ]; do sleep 0.1; done; sleep 0.5; echo "interrupted $count times"
		kill -STOP $$
		gobstopper proxy status --listen "${ANTHROPIC_BASE_URL#http://}"; echo again; read -r line; exit 3`)
	term := u.terminal()
	term.enter("gobstopper run -- sh ~/client.sh")
	term.await("waiting")
	term.press("C-c")
	term.await("interrupted 1 times")
	term.await("Stopped")
	term.enter("clear; fg")
	term.await("A proxy is listening")
	term.await("again")
	term.press("C-z")
	term.await("Stopped")
	term.enter("fg; echo status $?")
	term.enter("bye")
	term.await("status 3")
}
