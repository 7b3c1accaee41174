//go:build linux

package e2e

import (
	"fmt"
	"os/exec"
	"strings"
)

// terminal is a shell in a tmux server of the test's own.
type terminal struct {
	*user
	tmux string
}

// terminal opens one for a user who has been through the client's first-run questions.
func (u *user) terminal() *terminal {
	u.t.Helper()
	_, err := exec.LookPath("tmux")
	skipUnless(u.t, err)
	switch u.client {
	case claude:
		u.write(".claude.json", fmt.Sprintf(`{"hasCompletedOnboarding":true,"customApiKeyResponses":{"approved":[%q]},"projects":{%q:{"hasTrustDialogAccepted":true}}}`,
			dummyKey[len(dummyKey)-20:], u.dir))
	case codex:
		u.write(".codex/auth.json", fmt.Sprintf(`{"auth_mode":"apikey","OPENAI_API_KEY":%q}`, dummyKey))
		u.configure(fmt.Sprintf(`projects.%q.trust_level = "trusted"`, u.dir))
	}
	term := &terminal{u, "tmux -f /dev/null -S " + shellWord(u.path("tmux"))}
	u.sh(term.tmux + " new-session -d -x 150 -y 50 'PS1=ready: sh'")
	u.t.Cleanup(func() {
		if u.t.Failed() {
			u.t.Log("the screen:\n" + strings.TrimSpace(term.screen()))
		}
		u.sh(term.tmux + " kill-server")
	})
	term.await("ready:")
	return term
}

func (term *terminal) screen() string { return term.sh(term.tmux + " capture-pane -p -J").stdout }

func (term *terminal) await(text string) {
	term.t.Helper()
	term.eventually(fmt.Sprintf("%q on the screen", text), func() bool { return strings.Contains(term.screen(), text) })
}

// press sends keys by their tmux names, such as Enter or C-c.
func (term *terminal) press(keys string) { term.sh(term.tmux + " send-keys " + keys) }

// enter types a line. It waits for the echo, since a client takes an Enter that comes with the text as part of a paste.
func (term *terminal) enter(line string) {
	term.t.Helper()
	term.press("-l " + shellWord(line))
	term.await(line)
	term.sh("sleep 0.3")
	term.press("Enter")
}

// quit leaves the client and clears the screen, and returns what was on it.
func (term *terminal) quit() string {
	term.t.Helper()
	term.enter("/exit")
	term.eventually("the shell", func() bool { return strings.HasSuffix(strings.TrimSpace(term.screen()), "ready:") })
	last := term.screen()
	term.press("clear Enter")
	term.eventually("a clear screen", func() bool { return strings.TrimSpace(term.screen()) == "ready:" })
	return last
}
