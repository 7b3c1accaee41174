//go:build linux

package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/standin"
)

var (
	markersCommand = regexp.MustCompile(`gobstopper show [0-9a-f]+(?: --[a-z-]+ \d+)*`)
	nextPage       = regexp.MustCompile(`For the next page, run: (gobstopper show [ \w-]+)`)
)

// askFirst puts Claude Code in its default mode with no rule of the user's but these.
func (u *user) askFirst(rules string) {
	u.write(".claude/settings.json", `{"permissions":{"defaultMode":"default"`+rules+`}}`)
}

// archived puts outputs into the archive, by way of a copy of a made-up session, and returns the command in each one's marker.
func (u *user) archived(outputs ...string) []string {
	u.t.Helper()
	var session strings.Builder
	count := 0
	record := func(role, content string) {
		parent := "null"
		if count > 0 {
			parent = fmt.Sprintf(`"r%d"`, count-1)
		}
		fmt.Fprintf(&session, `{"type":%q,"uuid":"r%d","parentUuid":%s,"sessionId":"5a3b1e00-0000-4000-8000-000000000001","cwd":%q,"message":{"role":%[1]q,"content":%[5]s}}`+"\n",
			role, count, parent, u.dir, content)
		count++
	}
	record("user", `"Begin"`)
	for i, output := range append(outputs, strings.Fields(strings.Repeat("recent ", 8))...) {
		record("assistant", fmt.Sprintf(`[{"type":"tool_use","id":"c%d","name":"Bash","input":{"command":"step %[1]d"}}]`, i))
		record("user", fmt.Sprintf(`[{"type":"tool_result","tool_use_id":"c%d","content":%s}]`, i, quote(output)))
	}
	u.write("made-up.jsonl", session.String())
	u.sh("gobstopper apply --floor 1024 --out ~/copy.jsonl ~/made-up.jsonl")
	commands := markersCommand.FindAllString(u.read("copy.jsonl"), -1)
	if len(commands) != len(outputs) {
		u.t.Fatalf("the copy's markers have the commands %q", commands)
	}
	return commands
}

// resultsOf has the agent make calls one by one, and returns what the model is told of each.
func (u *user) resultsOf(line string, calls ...standin.Call) []string {
	u.t.Helper()
	var script []step
	for _, call := range calls {
		script = append(script, step{Calls: []standin.Call{call}})
	}
	var texts []string
	for _, result := range u.talk(line, script...).sent().Only(standin.ToolResult) {
		texts = append(texts, result.Text)
	}
	if len(texts) != len(calls) {
		u.t.Fatalf("%d calls have %d results", len(calls), len(texts))
	}
	return texts
}

// hardToPass are outputs that each come up against another of the clients' limits.
func hardToPass() []string {
	var outputs []string
	for _, format := range []string{"line %d of an ordinary listing, with nothing unusual\n", "%d\n", "%d語😀é ", `%d"\"\"\"\"\"\`} {
		var text strings.Builder
		for n := 0; text.Len() < 60_000; n++ {
			fmt.Fprintf(&text, format, n)
		}
		outputs = append(outputs, text.String())
	}
	return outputs
}

// gobstopper is on the terminal's PATH alone, and nothing has been allowed.
func TestAMarkersCommandGivesWholePages(t *testing.T) {
	t.Parallel()
	for _, c := range []*client{claude, codex, opencode} {
		t.Run(c.name, func(t *testing.T) {
			u := newUser(t, c)
			u.write(".bash_profile", "PATH="+systemPath+"\n")
			u.askFirst("")
			var calls []standin.Call
			var pages []result
			for _, first := range u.archived(hardToPass()...) {
				second := nextPage.FindStringSubmatch(u.sh(first).stderr)[1]
				for _, command := range []string{first, second} {
					calls = append(calls, u.shell(command))
					pages = append(pages, u.sh(command))
				}
			}
			for i, got := range u.resultsOf(idle+u.name, calls...) {
				text := strings.Replace(got, pages[i].stderr, "", 1) // on a busy machine the note may still overtake the text
				if !strings.Contains(text, strings.TrimSpace(pages[i].stdout)) || !strings.Contains(got, strings.TrimSpace(pages[i].stderr)) {
					t.Errorf("%s gave the model %d of %d bytes: %.300q", calls[i].Input, len(got), len(pages[i].stdout), got)
				}
			}
		})
	}
}

func TestMCPGivesWholePagesUnasked(t *testing.T) {
	t.Parallel()
	for _, c := range []*client{claude, codex, opencode} {
		t.Run(c.name, func(t *testing.T) {
			u := newUser(t, c)
			u.setenv("ENABLE_TOOL_SEARCH=false")
			u.askFirst("")
			var calls []standin.Call
			for _, command := range u.archived(hardToPass()...) {
				input := `{"max_bytes":64000,"ref":"` + wayBack.FindStringSubmatch(command)[1] + `"}`
				calls = append(calls, map[*client]standin.Call{
					claude:   {Name: "mcp__gobstopper__show", Input: input},
					codex:    {Name: "exec", Custom: true, Input: "text(await tools.mcp__gobstopper__show(" + input + "))"},
					opencode: {Name: "gobstopper_show", Input: input},
				}[c])
			}
			line := strings.Replace(idle, " -- ", " --mcp -- ", 1) + u.name
			if c == codex { // so that it waits for the server
				line += " -c mcp_servers.gobstopper.required=true"
			}
			for i, got := range u.resultsOf(line, calls...) {
				if !strings.Contains(got, "call show again with offset") || strings.Contains(got, "truncated") {
					t.Errorf("output %d gave the model %d bytes: %.300q", i, len(got), got)
				}
			}
		})
	}
}

func TestClaudeMayReadTheArchiveAndDoNoMore(t *testing.T) {
	u := newUser(t, claude)
	u.askFirst("")
	bare := wayBack.FindString(u.archived(hardToPass()[0])[0]) // as in a marker that names no page
	approved := []string{bare, `gobstopper search --regex "line 7\d of"`}
	refused := []string{bare + " && touch made", bare + " > made", bare + " --image made", `gobstopper search "$(touch made)"`, "gobstopper archive prune"}
	var calls []standin.Call
	for _, command := range append(approved, refused...) {
		calls = append(calls, u.shell(command))
	}
	results := u.resultsOf(idle+"claude", calls...)
	if len(results[0]) < 24_000 || !nextPage.MatchString(results[0]) || !strings.Contains(results[1], "line 70 of") {
		t.Errorf("reading gave the model %.300q", results[:2])
	}
	for i, got := range results[len(approved):] {
		if !regexp.MustCompile(`approv|permission|can.t be checked`).MatchString(got) {
			t.Errorf("%s gave the model %.300q", refused[i], got)
		}
	}
	u.sh("test ! -e made")
	if turns := u.provider.Turns(); !strings.Contains(string(turns[len(turns)-1].Body), `"command":`+quote(bare)) {
		t.Error("the agent's call was changed in its history")
	}
}

func TestTheUsersRulesComeBeforeTheHook(t *testing.T) {
	u := newUser(t, claude)
	bare := wayBack.FindString(u.archived(hardToPass()[0])[0])
	for _, rules := range []string{`,"deny":["Bash(gobstopper show *)"]`, `,"deny":["Bash(` + bare + `)"]`, `,"ask":["Bash(gobstopper:*)"]`} {
		u.askFirst(rules)
		if got := u.resultOf(idle+"claude", u.shell(bare)); !strings.Contains(strings.ToLower(got), "permission") {
			t.Errorf("with %s, the model got %.200q", rules, got)
		}
	}
}
