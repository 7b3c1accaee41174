//go:build linux

package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/standin"
)

var wayBack = regexp.MustCompile(`gobstopper show ([0-9a-f]+)`)

// givenAMarker resumes a copy whose original has been deleted. It returns the line that resumes it,
// and the ref and the original of the first marker that the client sent.
func (u *user) givenAMarker() (resume, ref, original string) {
	u.t.Helper()
	first := u.talk(u.name, u.reading(12)...)
	resume = u.apply(first.id)
	u.check(os.Remove(u.file(first.id)))
	marker := u.talk(resume).sent().Only(standin.ToolResult)[0].Text
	found := wayBack.FindStringSubmatch(marker)
	if found == nil || strings.Contains(marker, "file 1, row 75") {
		u.t.Fatalf("the first result was sent as %q", marker)
	}
	return resume, found[1], first.sent().Only(standin.ToolResult)[0].Text
}

// resultOf has the agent make one call, and returns what the model is then told.
func (u *user) resultOf(line string, call standin.Call) string {
	u.t.Helper()
	results := u.talk(line, step{Calls: []standin.Call{call}}).sent().Only(standin.ToolResult)
	return results[len(results)-1].Text
}

// documented returns a page's first block of code in a language that holds a text.
func (u *user) documented(name, language, text string) string {
	u.t.Helper()
	page, err := os.ReadFile("../../../docs/" + name)
	u.check(err)
	for _, after := range strings.Split(string(page), "```"+language+"\n")[1:] {
		if block, _, _ := strings.Cut(after, "```"); strings.Contains(block, text) {
			return block
		}
	}
	u.t.Fatalf("%s has no %s block with %q", name, language, text)
	return ""
}

func TestAgentRecoversAnOriginalThroughTheShell(t *testing.T) {
	forBoth(t, func(t *testing.T, u *user) {
		resume, ref, original := u.givenAMarker()
		if got := u.resultOf(resume, u.shell("gobstopper show "+ref)); !strings.Contains(got, strings.TrimSpace(original)) {
			t.Errorf("show gave the model %q", got)
		}
		got := u.resultOf(resume, u.shell("gobstopper search 'file 1, row 75:'; test -w ~/.local/share/gobstopper/archive.db || echo read-only"))
		if !strings.Contains(got, ref) || u.client == codex && !strings.Contains(got, "read-only") {
			t.Errorf("search gave the model %q", got)
		}
	})
}

func TestAgentRecoversAnOriginalThroughMCP(t *testing.T) {
	forBoth(t, func(t *testing.T, u *user) {
		resume, ref, original := u.givenAMarker()
		u.sh(regexp.MustCompile(`(?m)^` + u.name + ` mcp add .*`).FindString(u.documented("archive.md", "sh", "mcp add")))
		u.write(".claude/settings.json", `{"permissions":{"defaultMode":"default","allow":["mcp__gobstopper"]}}`)
		if u.client == codex { // so that it waits for the server
			resume += " -c mcp_servers.gobstopper.required=true"
		}
		tool := func(name, input string) standin.Call {
			if u.client == codex {
				return standin.Call{Name: "exec", Custom: true, Input: "text((await tools.mcp__gobstopper__" + name + "(" + input + ")).content[0].text)"}
			}
			return standin.Call{Name: "mcp__gobstopper__" + name, Input: input}
		}
		// Claude Code, though told to wait for the server, may start a turn without its tools.
		// Such a turn gets three tries at most, so a server that never connects still fails.
		resultOf := func(call standin.Call) (got string) {
			for range 3 {
				got = u.resultOf(resume, call)
				if !strings.Contains(got, "No such tool available") {
					break
				}
				t.Logf("the client had not loaded %s", call.Name)
			}
			return got
		}
		if got := resultOf(tool("show", `{"ref":"`+ref+`"}`)); !strings.Contains(got, original) || !strings.Contains(got, "historical data") {
			t.Errorf("show gave the model %q", got)
		}
		if got := resultOf(tool("search", `{"text":"file 1, row 75:"}`)); !strings.Contains(got, ref) {
			t.Errorf("search gave the model %q", got)
		}
	})
}

func TestDocumentedHookSavesASessionBeforeItIsCompacted(t *testing.T) {
	forBoth(t, func(t *testing.T, u *user) {
		first := u.talk(u.name, append(u.reading(3), step{Text: "Read.", Tokens: u.nearlyFull})...)
		line := u.reopen(first.id)
		if u.client == codex {
			u.configure(u.documented("archive.md", "toml", "--hook"))
			line += " --dangerously-bypass-hook-trust" // stands for the user's answer in the terminal UI
		} else {
			u.write(".claude/settings.json", u.documented("archive.md", "json", "--hook"))
		}
		u.provider.Script()
		u.sh(u.headless(line, "Commit on"))
		if len(u.provider.Turns()) < 2 {
			t.Fatal("the client did not compact")
		}
		u.sh("gobstopper restore --out saved.jsonl " + first.id)
		saved, now := u.read(u.dir+"/saved.jsonl"), u.read(u.file(first.id))
		compacted := regexp.MustCompile(`"compact_boundary"|"type":"compacted"`)
		if !strings.HasPrefix(now, saved) || !strings.Contains(saved, "file 3, row 149") || compacted.MatchString(saved) || !compacted.MatchString(now) {
			t.Errorf("the snapshot has %d of the session's %d bytes, and is not its state before the compaction", len(saved), len(now))
		}
	})
}

func TestRestoredSessionResumes(t *testing.T) {
	forBoth(t, func(t *testing.T, u *user) {
		first := u.talk(u.name, u.reading(3)...)
		u.sh("gobstopper archive add latest")
		u.check(os.Remove(u.file(first.id)))
		var sent []standin.History
		// The first time it comes back in its place. That one then moves on, so the second needs a fresh id.
		for _, sameID := range []bool{true, false} {
			out := u.sh("gobstopper restore latest").stdout
			printed := printedCommand.FindStringSubmatch(out)
			if printed == nil {
				t.Fatalf("restore printed no command:\n%s", out)
			}
			resumed := u.talk(printed[1])
			if (resumed.id == first.id) != sameID {
				t.Errorf("session %s was restored as %s", first.id, resumed.id)
			}
			sent = append(sent, resumed.sent())
		}
		u.checkCopy(sent[1], sent[0])
		if len(sent[1].Only(standin.ToolResult)) != 3 || len(sent[1].Only(standin.Thinking)) != 3 {
			t.Errorf("the restored session sends %v", sent[1])
		}
	})
}
