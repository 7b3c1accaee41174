//go:build linux

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/standin"
)

// Wherever the user has named a gateway, a client reaches through run the very path that it reaches without it.
// In each case $G is the provider's URL, and the settings that the case overrides lead to its root.
func TestRunHonoursTheUsersGateway(t *testing.T) {
	t.Parallel()
	env := func(path string) string { return `{"env":{"ANTHROPIC_BASE_URL":"$G/` + path + `"}}` }
	const own = "model_provider = 'own'\n[model_providers.own]\nname = 'own'\nenv_key = 'CODEX_API_KEY'\n"
	type files = map[string]string
	for name, c := range map[string]struct {
		*client
		files files
		line  string
	}{
		"claude, the user's settings": {claude, files{".claude/settings.json": env("it")}, "claude"},
		"claude, the project's":       {claude, files{".claude/settings.json": env("no"), "my project/.claude/settings.json": env("it")}, "claude"},
		"claude, local ones":          {claude, files{"my project/.claude/settings.json": env("no"), "my project/.claude/settings.local.json": env("it")}, "claude"},
		"claude, chosen sources":      {claude, files{".claude/settings.json": env("it"), "my project/.claude/settings.json": env("no")}, "claude --setting-sources user"},
		"claude, --settings":          {claude, files{".claude/settings.json": env("no")}, "claude --settings " + shellWord(env("it"))},
		"codex, an own provider":      {codex, files{".codex/config.toml": codexConfig + own + "base_url = '$G/it'\nquery_params.v = '1'"}, "codex"},
		"codex, a profile":            {codex, files{".codex/work.config.toml": own + "base_url = '$G/it/v1/'"}, "codex -p work"},
		"codex, -c":                   {codex, nil, "codex -c openai_base_url=$G/it/v1"},
		"opencode, the project's":     {opencode, files{"my project/opencode.jsonc": "// mine\n" + `{"provider":{"own":{"options":{"baseURL":"$G/it"}}}}`}, "opencode"},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t, c.client)
			for name, text := range c.files {
				u.write(name, strings.ReplaceAll(text, "$G", u.provider.URL))
			}
			line := strings.ReplaceAll(c.line, "$G", u.provider.URL)
			direct, through := u.talk(line).requests[0], u.talk(idle+line)
			if got := through.requests[0]; got.Path != direct.Path || got.Query != direct.Query || !strings.HasPrefix(got.Path, "/it/") {
				t.Errorf("%s?%s through run, and %s?%s without it", got.Path, got.Query, direct.Path, direct.Query)
			}
			if !strings.Contains(through.stderr, "Gobstopper elided 0") {
				t.Errorf("the request went past the proxy: %s", through.stderr)
			}
		})
	}
}

func TestTheUsersOwnSettingsFileStillApplies(t *testing.T) {
	u := newUser(t, claude)
	u.write("my project/private.txt", "not for the agent")
	u.write("my project/mine.json", fmt.Sprintf(`{"env":{"ANTHROPIC_BASE_URL":%q,"MINE":"from the file"},"permissions":{"deny":["Read(/private.txt)"]}}`, u.provider.URL))
	calls := []standin.Call{u.shell("printenv MINE"), {Name: "Read", Input: `{"file_path":` + quote(u.dir+"/private.txt") + `}`}}
	for _, prefix := range []string{"", idle} {
		turn := u.talk(prefix+"claude --settings mine.json", step{Calls: calls})
		if !mentions(turn.sent(), "from the file") || mentions(turn.sent(), "not for the agent") || strings.Contains(turn.stderr, "no request") {
			t.Errorf("%q: the results are %+v\n%s", prefix, turn.sent().Only(standin.ToolResult), turn.stderr)
		}
	}
}

// A session is tied to its provider, whichever is the default by the time that it is resumed.
func TestASessionGoesBackToItsOwnProvider(t *testing.T) {
	u := newUser(t, codex)
	u.configure(fmt.Sprintf(`model_providers.own = {name = "own", base_url = %q}`, u.provider.URL+"/own"))
	id := u.talk("codex -c model_provider=own", u.reading(10)...).id
	for _, line := range []string{u.apply(id), idle + u.reopen(id) + " -c model_provider=own"} {
		if turn := u.talk(line); turn.requests[0].Path != "/own/responses" || strings.Contains(turn.stderr, "no request") {
			t.Errorf("%s reached %s\n%s", line, turn.requests[0].Path, turn.stderr)
		}
	}

	// Headless, Codex must be told the provider. Its terminal UI takes the session's.
	term := u.terminal()
	u.provider.Script(step{Text: "Back again."})
	term.enter(idle + u.reopen(id) + " Hello")
	term.await("Back again.")
	if path, last := u.provider.Turns()[0].Path, term.quit(); path != "/own/responses" || !strings.Contains(last, "Gobstopper elided 0") {
		t.Errorf("the terminal UI reached %s\n%s", path, last)
	}
}

func TestAnUpstreamFlagComesBeforeTheGateway(t *testing.T) {
	forBoth(t, func(t *testing.T, u *user) {
		turn := u.talk(fmt.Sprintf("gobstopper run --anthropic-upstream %s/flag --openai-upstream %[1]s/flag -- %s", u.provider.URL, u.name))
		if path := turn.requests[0].Path; !strings.HasPrefix(path, "/flag/v1/") {
			t.Errorf("the request went to %s", path)
		}
	})
}

// The documented set-up for a standing proxy; run then does that proxy's work, whether or not it is there.
func TestAStandingProxy(t *testing.T) {
	u := newUser(t, claude)
	u.write(".config/gobstopper/config.toml", fmt.Sprintf("[proxy]\nanthropic_upstream = %q\nopenai_upstream = %[1]q\nchatgpt_upstream = %[1]q\n", u.provider.URL))
	u.write(".claude/settings.json", u.documented("clients.md", "json", ":8260"))
	u.talk(idle + "claude")

	u.start("exec gobstopper proxy serve")
	u.eventually("the proxy", func() bool { return strings.Contains(u.sh("gobstopper proxy status").stdout, "A proxy is listening") })
	u.take(codex)
	u.write(".codex/config.toml", codexConfig+u.documented("clients.md", "toml", ":8260"))
	u.take(opencode)
	u.setenv("ANTHROPIC_API_KEY=" + dummyKey)
	u.write(".config/opencode/opencode.json", u.documented("clients.md", "jsonc", ":8260"))
	for c, line := range map[*client]string{claude: "claude", codex: "codex", opencode: "opencode -m anthropic/claude-sonnet-4-5"} {
		u.client = c
		if id := u.talk(line).id; !strings.Contains(u.sh("gobstopper proxy status").stdout, id) {
			t.Errorf("the proxy does not list the session of %s", c.name)
		}
	}
}
