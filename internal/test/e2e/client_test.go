//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/standin"
)

// client is how one real client is set up and driven.
type client struct {
	name string
	// binary matches its native program under node_modules, and sessions a session's file in the home, by id.
	binary, sessions string
	// nearlyFull is a size of the context at which it compacts before the next turn.
	nearlyFull int
	// setUp points it at the user's provider, with a dummy key, and lets it run commands.
	setUp func(u *user)
	// headless turns a command line that opens its terminal UI into one that takes a single turn.
	headless func(line, prompt string) string
	// resume is the command line that opens a session, by id.
	resume string
	// shell is the call with which its default model runs a command.
	shell func(command string) standin.Call
}

var claude = &client{
	name: "claude", binary: "@anthropic-ai/claude-code-linux-*/claude", sessions: ".claude/projects/*/%s.jsonl",
	nearlyFull: 972_000, resume: "claude --resume %s",
	setUp: func(u *user) {
		u.setenv("ANTHROPIC_BASE_URL="+u.provider.URL, "ANTHROPIC_API_KEY="+dummyKey, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
			"DISABLE_TELEMETRY=1", "DISABLE_ERROR_REPORTING=1", "DISABLE_AUTOUPDATER=1", "CLAUDE_CODE_TMPDIR="+u.home)
		// A scripted model answers at once, and would call a tool of an MCP server that has not connected yet.
		u.setenv("CLAUDE_CODE_MCP_STARTUP_WAIT_MS=120000", "MCP_CONNECTION_NONBLOCKING=0", "MCP_CONNECT_TIMEOUT_MS=120000")
		u.write(".claude/settings.json", `{"permissions":{"defaultMode":"default","allow":["Bash","Read"]}}`)
	},
	headless: func(line, prompt string) string { return line + " --output-format json -p " + shellWord(prompt) },
	shell: func(command string) standin.Call {
		return standin.Call{Name: "Bash", Input: `{"command":` + quote(command) + `}`}
	},
}

// codexConfig is all of Codex's config.toml but its provider. Its keys are dotted, so that more can follow.
// The sandbox keeps out of /tmp, which holds the homes of these tests, and where it may leave empty folders such as .git.
const codexConfig = `check_for_update_on_startup = false
approval_policy = "never"
sandbox_mode = "workspace-write"
sandbox_workspace_write.exclude_slash_tmp = true
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false
features.daemon_auto_start = false
`

var codex = &client{
	name: "codex", binary: "@openai/codex-linux-*/vendor/*/bin/codex", sessions: ".codex/sessions/*/*/*/rollout-*%s.jsonl*",
	nearlyFull: 250_000, resume: "codex resume %s",
	setUp: func(u *user) {
		u.setenv("CODEX_API_KEY=" + dummyKey)
		u.write(".codex/config.toml", codexConfig+fmt.Sprintf("openai_base_url = %q\n", u.provider.URL+"/v1"))
	},
	headless: func(line, prompt string) string {
		before, after, _ := strings.Cut(" "+line+" ", " codex ")
		return before + " codex exec --json --skip-git-repo-check " + after + shellWord(prompt)
	},
	shell: func(command string) standin.Call {
		return standin.Call{Name: "exec", Custom: true, Input: "text((await tools.exec_command({cmd:" + quote(command) + "})).output)"}
	},
}

// configure adds a line to Codex's config.toml.
func (u *user) configure(line string) {
	u.write(".codex/config.toml", u.read(".codex/config.toml")+line+"\n")
}

var opencode = &client{
	name: "opencode", binary: "opencode-linux-*/bin/opencode", resume: "opencode --session %s",
	setUp: func(u *user) {
		u.setenv("OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_PURE=1")
		u.write(".config/opencode/opencode.json", fmt.Sprintf(`{"model":"own/model","provider":{"own":{"npm":"@ai-sdk/openai-compatible",
			"options":{"baseURL":%q,"apiKey":%q},"models":{"model":{"limit":{"context":400000,"output":8000}}}}}}`, u.provider.URL+"/v1", dummyKey))
	},
	headless: func(line, prompt string) string {
		before, after, _ := strings.Cut(" "+line+" ", " opencode ")
		return before + " opencode run --format json " + after + shellWord(prompt)
	},
	shell: func(command string) standin.Call {
		return standin.Call{Name: "bash", Input: `{"description":"Run it","command":` + quote(command) + `}`}
	},
}

// forBoth runs a test with a user of Claude Code and with a user of Codex.
func forBoth(t *testing.T, test func(t *testing.T, u *user)) {
	t.Parallel()
	for _, c := range []*client{claude, codex} {
		t.Run(c.name, func(t *testing.T) { test(t, newUser(t, c)) })
	}
}

// quote is text as a JSON string.
func quote(text string) string {
	data, _ := json.Marshal(text)
	return string(data)
}

func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
