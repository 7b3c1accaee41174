package wording

import "bytes"

const agentsFileHeading = "# AGENTS.md instructions"

var codexContextPrefixes = []string{
	"<environment_context>",
	"<user_instructions>",
	agentsFileHeading,
	"<turn_aborted>",
	"<skill>",
	"<subagent_notification>",
	"<user_shell_command>",
	"<recommended_plugins>",
}

// IsCodexContext reports whether a message is one that Codex writes itself and sends in the user's role.
func IsCodexContext(head []byte) bool {
	return startsWithAny(bytes.TrimSpace(head), codexContextPrefixes)
}

// CodexWorkingDir returns the directory that Codex names in a message about its environment, or "".
func CodexWorkingDir(message []byte) string {
	_, rest, _ := bytes.Cut(message, []byte("<cwd>"))
	dir, _, _ := bytes.Cut(rest, []byte("</cwd>"))
	return string(dir)
}

// claudeContextOpenings start the texts that Claude Code sends in the user's role but writes itself.
var claudeContextOpenings = []string{reminderStart, "Tool loaded.", "Base directory for this skill:"}

// IsClaudeContext reports whether a text in the user's role, in a request, is one that Claude Code wrote.
func IsClaudeContext(head []byte) bool { return startsWithAny(head, claudeContextOpenings) }
