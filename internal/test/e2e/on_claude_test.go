//go:build linux

package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/standin"
)

func TestClaudeWorksOnWhenTheProgramIsGone(t *testing.T) {
	u := newUser(t, claude)
	term := u.terminal()
	u.turnOn("")
	u.provider.Script(step{Text: "First answer."}, step{Text: "Second answer."}, step{Text: "Third answer."})
	term.enter("claude Begin")
	term.await("First answer.")
	u.check(os.Remove(u.path("bin/gobstopper")))
	term.enter("With the proxy")
	term.await("Second answer.")
	u.killProxy()
	term.enter("Without it")
	term.await("Third answer.")
	var proxied []bool
	for _, r := range u.provider.Turns() {
		proxied = append(proxied, r.Header.Get("X-Claude-Code-Request-Class") != "")
	}
	if screen := term.quit(); !slices.Equal(proxied, []bool{true, true, false}) || strings.Contains(screen, "gobstopper:") {
		t.Errorf("the requests that were proxied are %v, and the screen is\n%s", proxied, screen)
	}
	if fresh := u.talk("claude", u.reading(1)...); fresh.stderr != "" {
		t.Errorf("a new session printed %s", fresh.stderr)
	}
}

func TestAProxyThatIsKilledInATurnComesBackAtItsAddress(t *testing.T) {
	u := newUser(t, claude)
	u.turnOn("")
	u.provider.Script(step{Text: "Never shown.", Hold: make(chan struct{})}, step{Text: "Answered."})
	client := u.start(u.headless("claude", "Begin"))
	u.eventually("the slow request", func() bool { return len(u.provider.Turns()) == 1 })
	u.killProxy()
	if ended := client.wait(); !strings.Contains(ended.stdout, "Answered.") {
		t.Errorf("%+v", ended)
	}
}

func TestTheAgentsProgramsGetTheUsersOwnBaseURL(t *testing.T) {
	u := newUser(t, claude)
	u.turnOn("")
	got := u.resultsOf("claude", u.shell(`env | grep -E '^(ANTHROPIC_BASE_URL|GOBSTOPPER|NO_PROXY|CLAUDE_ENV_FILE)'`))[0]
	if got != "ANTHROPIC_BASE_URL="+u.provider.URL {
		t.Errorf("the agent's shell has %s", got)
	}
}

func TestAGatewayInClaudesSettingsIsTheUpstream(t *testing.T) {
	u := newUser(t, claude)
	u.write(".claude/settings.json", `{"env":{"ANTHROPIC_BASE_URL":"`+u.provider.URL+`/office"},"permissions":{"allow":["Bash"],"defaultMode":"default"}}`)
	u.turnOn("")
	if turn := u.talk("claude", u.overfull()...); turn.requests[20].Path != "/office/v1/messages" || markers(turn.sent()) == 0 {
		t.Errorf("the last request went to %s with %d markers", turn.requests[20].Path, markers(turn.sent()))
	}
}

func TestTheModApprovesOnlyReadingAndYieldsToRules(t *testing.T) {
	u := newUser(t, claude)
	u.turnOn("--no-proxy")
	u.askFirst("")
	show := u.archived(hardToPass()[0])[0]
	u.sh("mkdir ~/clients && cp -P ~/bin/claude ~/clients")
	u.setenv("PATH=" + u.path("clients") + ":" + systemPath) // so that the agent finds gobstopper only through the plugin
	u.write(".bash_profile", "")
	results := u.resultsOf("claude", u.shell(show), u.shell(show+" > made"), u.shell("gobstopper archive prune"))
	if !strings.Contains(results[0], "line 70 of") || !strings.Contains(results[2], "approv") {
		t.Errorf("the model got %.200q", results)
	}
	u.sh("test ! -e made")
	for _, rules := range []string{`,"deny":["Bash(gobstopper show *)"]`, `,"ask":["Bash(gobstopper:*)"]`} {
		u.askFirst(rules)
		if got := u.resultsOf("claude", u.shell(show))[0]; !strings.Contains(strings.ToLower(got), "permission") {
			t.Errorf("with %s, the model got %.200q", rules, got)
		}
	}
}

func TestMarkersTakeThePlaceOfASummary(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string]string{"no proxy": "--no-proxy", "proxy": ""} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t, claude)
			u.setenv("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE=6", "ENABLE_TOOL_SEARCH=true")
			u.write(u.dir+"/.claude/skills/house/SKILL.md", "---\nname: house\ndescription: House rules\n---\nNever touch the billing folder.\n")
			u.write(u.dir+"/CLAUDE.md", "Rules of the project.\n")
			u.turnOn(flags)
			opening := []step{
				{Calls: []standin.Call{{Name: "Skill", Input: `{"skill":"house"}`}}},
				{Calls: []standin.Call{{Name: "ToolSearch", Input: `{"query":"select:WebFetch"}`}}},
			}
			first := u.talk("claude --allowedTools Skill", append(opening, u.reading(48)...)...)
			if len(first.requests) != 51 || cuts(first.requests) < 2 {
				t.Fatalf("%d requests with %d cuts; want one request for each step, and two cuts", len(first.requests), cuts(first.requests))
			}
			u.sh("gobstopper off")
			resumed := u.talk(u.reopen(first.id)).requests[0]
			for i, r := range append(first.requests[2:], resumed) {
				for text, most := range map[string]int{"Never touch the billing": 1, "Rules of the project": 1, "Primary working directory": 2} {
					if n := strings.Count(string(r.Body), text); n == 0 || n > most {
						t.Fatalf("request %d has %q %d times", i+2, text, n)
					}
				}
			}
			results := resumed.History.Only(standin.ToolResult)
			if len(results) != 50 || markers(results) != markers(first.sent()) {
				t.Fatalf("a resume has %d results and %d markers", len(results), markers(results))
			}
			if !strings.Contains(results[1].Text, "WebFetch was unloaded") {
				t.Errorf("the search for a tool now says %q", results[1].Text)
			}
			if got := u.sh(markersCommand.FindString(results[2].Text)).stdout; !strings.Contains(got, "file 1, row 149") {
				t.Errorf("the first marker leads to %.100q", got)
			}
		})
	}
}

func TestClaudeSummarisesAfterASnapshotWhereNoCutWillDo(t *testing.T) {
	u := newUser(t, claude)
	u.turnOn("--no-proxy")
	snapshots := func() (n int) {
		var listing struct{ Snapshots []struct{} }
		u.json("gobstopper archive list --json", &listing)
		return len(listing.Snapshots)
	}
	script := []step{{Calls: []standin.Call{u.cat()}}, {Calls: []standin.Call{u.cat()}, Tokens: u.nearlyFull}, {Text: "The summary.", Hold: make(chan struct{})}}
	u.provider.Script(script...)
	u.start(u.headless("claude", "Begin"))
	u.eventually("the request for a summary", func() bool { return len(u.provider.Turns()) == 3 })
	if snapshots() == 0 {
		t.Error("no snapshot was taken first")
	}

	id := u.talk("claude", u.reading(14)...).id
	if own := u.say(u.reopen(id), "/compact", step{Text: "My own summary."}); markers(own.sent()) != 0 || !mentions(u.talk(u.reopen(id)).sent(), "My own summary.") {
		t.Error("a person's own /compact did not give a summary")
	}
}

// backgroundUser can start Claude Code's background service, which is stopped with the test.
func backgroundUser(t *testing.T) (*user, *terminal) {
	u := newUser(t, claude)
	u.setenv("HTTPS_PROXY="+u.provider.URL, "NO_PROXY=127.0.0.1")
	term := u.terminal()
	t.Cleanup(func() {
		u.sh("claude daemon stop --any")
		u.awaitNoProcess()
		sum := sha256.Sum256([]byte(u.path(".claude")))
		u.check(os.RemoveAll(fmt.Sprintf("/tmp/cc-daemon-%d/%x", os.Getuid(), sum[:4])))
	})
	return u, term
}

func (u *user) awaitPrompt(prompt string) {
	u.t.Helper()
	u.eventually(prompt+" at the provider", func() bool {
		return slices.ContainsFunc(u.provider.Turns(), func(r standin.Request) bool { return mentions(r.History, prompt) })
	})
}

func TestABackgroundJobHasAProxyOfItsOwn(t *testing.T) {
	t.Parallel()
	for name, how := range map[string]struct{ on, run bool }{"on": {on: true}, "run": {run: true}, "both": {true, true}} {
		t.Run(name, func(t *testing.T) {
			u, _ := backgroundUser(t)
			if how.on {
				u.turnOn("")
			}
			u.provider.Script(u.overfull()...)
			u.sh(map[bool]string{true: cutting}[how.run] + "claude --bg 'First job'")
			u.eventually("the first job's end", func() bool { return len(u.provider.Turns()) >= 21 })
			if turns := u.provider.Turns()[:21]; cuts(turns) != 1 || len(u.running("detached-proxy")) == 0 {
				t.Errorf("%d cuts, by the proxies %v", cuts(turns), u.running("detached-proxy"))
			}
			u.sh("claude --bg 'Second job'")
			u.awaitPrompt("Second job")
		})
	}
}

func TestASessionThatLeavesRunForTheBackgroundKeepsItsProxy(t *testing.T) {
	u, term := backgroundUser(t)
	u.provider.Script(step{Text: "First answer."})
	term.enter(idle + "claude Begin")
	term.await("First answer.")
	term.enter("/bg")
	term.await("The proxy stays")
	u.sh("claude --bg 'Later job'")
	u.awaitPrompt("Later job")
}

func TestAChangeOfSettingsInATurnSendsNoRequestPastTheProxy(t *testing.T) {
	u := newUser(t, claude)
	term := u.terminal()
	settings := `{"env":{"ANTHROPIC_BASE_URL":"` + u.provider.URL + `"},"permissions":{"allow":["Bash"],"defaultMode":"default"}%s}`
	u.write(".claude/settings.json", fmt.Sprintf(settings, ""))
	u.turnOn("")
	script := u.overfull()[:20]
	for range 12 {
		script = append(script, step{Calls: []standin.Call{u.shell("sleep 0.25")}})
	}
	u.provider.Script(append(script, step{Text: "All is done."})...)
	term.enter("claude Begin")
	u.eventually("the cut", func() bool { return len(u.provider.Turns()) > 20 })
	u.write(".claude/settings.json", fmt.Sprintf(settings, `,"theme":"light"`))
	term.await("All is done.")
	if turns := u.provider.Turns(); cuts(turns) != 1 || u.provider.Refusals() != nil {
		t.Errorf("%d requests do not extend the one before, and the provider refused %q", cuts(turns), u.provider.Refusals())
	}
}
