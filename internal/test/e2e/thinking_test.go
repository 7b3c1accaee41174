//go:build linux

package e2e

import (
	"slices"
	"testing"

	"github.com/gobstopper/gobstopper/internal/standin"
)

// Either client can be pointed at any model through a gateway, and it is the model that minds what becomes of its thinking.
func TestACopysThinkingGoesByItsModel(t *testing.T) {
	withShell := *codex // as it is for a model that it does not know
	withShell.shell = func(command string) standin.Call {
		return standin.Call{Name: "exec_command", Input: `{"cmd":` + quote(command) + `}`}
	}
	forBoth(t, func(t *testing.T, u *user) {
		line, wantThinking := "claude --model deepseek-v4-pro", true
		if u.client == codex {
			line, wantThinking = "codex -m anthropic/claude-opus-5.5", false
			u.client = &withShell
		}
		first := u.talk(line, u.reading(10)...)
		if len(first.sent().Only(standin.Thinking)) == 0 {
			t.Fatal("the session has no thinking, so this test shows nothing")
		}
		resume := u.apply(first.id)
		u.provider.Script()
		u.sh(u.headless(resume, "Go on")) // the provider binds the thinking of every model, so it may refuse
		sent := u.provider.Requests()
		history := sent[slices.IndexFunc(sent, func(r standin.Request) bool { return markers(r.History) > 0 })].History
		if got := len(history.Only(standin.Thinking)) > 0; got != wantThinking || len(history.Only(standin.ToolResult)) != 10 {
			t.Errorf("thinking was sent: %v, with %d results", got, len(history.Only(standin.ToolResult)))
		}
	})
}
