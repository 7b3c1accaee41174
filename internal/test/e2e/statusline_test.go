//go:build linux

package e2e

import (
	"strings"
	"testing"
)

func TestClaudeShowsTheStatusLine(t *testing.T) {
	u := newUser(t, claude)
	term := u.terminal()
	u.write(".claude/settings.json", `{"statusLine": {"type": "command", "command": "gobstopper statusline"}}`)
	u.turnOn("")
	u.provider.Script(step{Text: "First answer.", Tokens: 31_000}, step{Text: "Second answer.", Tokens: 32_000})
	term.enter("claude Begin")
	term.await("First answer.")
	u.eventually("the first request in the account", func() bool { return strings.Contains(u.sh("gobstopper savings").stdout, "Paid") })
	term.enter("Go on")
	term.await("32k tokens · cache warm to ")
	term.await(" · no cut yet")
	term.quit()
}
