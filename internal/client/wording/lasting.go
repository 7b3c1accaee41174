package wording

import (
	"bytes"
	"slices"
	"strings"
)

// ownName is a tool's name in lower case, without the namespace or the server that a client puts before it.
func ownName(tool string) string {
	if i := strings.LastIndex(tool, "__"); i >= 0 {
		tool = tool[i+len("__"):]
	}
	return strings.ToLower(tool[strings.LastIndexByte(tool, '.')+1:])
}

var skillTools = []string{"skill", "slashcommand", "activate_skill", "invoke_skill", "load_skill", "read_skill", "use_skill", "get_skill"}

// LoadsSkill reports whether a tool's result is the text of a skill.
func LoadsSkill(tool string) bool { return slices.Contains(skillTools, ownName(tool)) }

var subagentTools = []string{
	"agent", "task", "agentoutputtool", "wait_agent", "close_agent", "run_subagent", "read_subagent", "delegate",
}

// GivesReport reports whether a tool's result is what a subagent has found.
func GivesReport(tool string) bool { return slices.Contains(subagentTools, ownName(tool)) }

// MayGiveReport reports whether a tool waits both for subagents and for commands. [IsReport] tells its results apart.
func MayGiveReport(tool string) bool { return tool == "TaskOutput" || tool == "wait" }

// IsReport reports whether the result of such a tool, which starts with head, comes from a subagent that has finished.
func IsReport(head []byte) bool {
	isFinished := !bytes.Contains(head, []byte("<status>running<"))
	return bytes.Contains(head, []byte("_agent</task_type>")) && isFinished || bytes.HasPrefix(head, []byte(`{"status":{`))
}
