package client

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/marker"
)

// ApproveCommand is the subcommand that Claude Code runs as a hook, and which must call [AnswerClaudeHook].
const ApproveCommand = "approve-reading"

const beforeToolUse = "PreToolUse"

type claudeHookGroup struct {
	Matcher string       `json:"matcher"`
	Hooks   []claudeHook `json:"hooks"`
}

type claudeHook struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	// If spares other commands the start of a process.
	If string `json:"if"`
}

// addClaudeApproval adds to Claude Code's settings what lets the agent read the archive unasked, in a shell and
// through MCP. The user's deny and ask rules still come first: Claude Code applies them whatever a hook answers.
func addClaudeApproval(settings object, self string) {
	hook := claudeHook{Type: "command", Command: shellWord(filepath.ToSlash(self)) + " " + ApproveCommand, If: "Bash(" + programName + " *)"}
	settings.extend(claudeHookGroup{Matcher: "Bash", Hooks: []claudeHook{hook}}, "hooks", beforeToolUse)
	for _, tool := range readingTools {
		settings.extend(tool, "permissions", "allow")
	}
}

// wholeShowRule matches the start of a permission rule for a `show` command that no wildcard ends.
var wholeShowRule = regexp.MustCompile(`(Bash\(` + programName + ` show [^()]*[^()*])\)`)

// extendRulesToPages repeats each deny or ask rule that names a whole `show` command, with the flags that the hook
// may add. Claude Code applies its rules to the command as the hook leaves it, which such a rule would no longer match.
func extendRulesToPages(config *claudeConfig, args arguments) {
	rules := map[string][]string{}
	for _, given := range args.flags("--disallowedTools", "--disallowed-tools") {
		rules["deny"] = append(rules["deny"], given.value)
	}
	for _, list := range []string{"ask", "deny"} {
		for _, source := range slices.Concat(config.own, config.managed, config.untrusted) {
			var more []string
			source.get(&more, "permissions", list)
			rules[list] = append(rules[list], more...)
		}
		for _, rule := range wholeShowRule.FindAllStringSubmatch(strings.Join(rules[list], ","), -1) {
			config.flag.settings.extend(rule[1]+marker.PageFlags+")", "permissions", list)
		}
	}
}

// ClaudeToolCall is a call that Claude Code is about to make.
type ClaudeToolCall struct {
	Tool  string `json:"tool_name"`
	Input object `json:"tool_input"`
}

func (c ClaudeToolCall) line() string { return settingIn[string]([]object{c.Input}, "command") }

// approvedLine is [approve] for a call of the shell.
func (c ClaudeToolCall) approvedLine() (line string, ok bool) {
	var leavesSandbox bool
	c.Input.get(&leavesSandbox, "dangerouslyDisableSandbox")
	if c.Tool != "Bash" || leavesSandbox {
		return "", false
	}
	return approve(c.line())
}

type claudeHookAnswer struct {
	Output struct {
		Event    string `json:"hookEventName"`
		Decision string `json:"permissionDecision"`
		Reason   string `json:"permissionDecisionReason"`
		Input    object `json:"updatedInput,omitempty"`
	} `json:"hookSpecificOutput"`
}

// AnswerClaudeHook reads the tool call that Claude Code is about to make, and approves it if it only reads the archive
// with the program self, given the agent's PATH. For any other call it writes nothing, which leaves the decision to Claude Code.
func AnswerClaudeHook(in io.Reader, out io.Writer, self, path string) error {
	var call ClaudeToolCall
	if err := json.NewDecoder(in).Decode(&call); err != nil {
		return fmt.Errorf("the input is not that of Claude Code's %s hook: %w", beforeToolUse, err)
	}
	approved, onlyReads := call.approvedLine()
	if !onlyReads || !leadsTo(path, self) {
		return nil
	}
	var answer claudeHookAnswer
	answer.Output.Event = beforeToolUse
	answer.Output.Decision = "allow"
	answer.Output.Reason = "it only reads gobstopper's archive"
	if approved != call.line() {
		call.Input.set(approved, "command")
		answer.Output.Input = call.Input
	}
	return json.NewEncoder(out).Encode(answer)
}
