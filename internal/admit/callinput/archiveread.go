package callinput

import (
	"bytes"
	"strings"
)

// pipeFilters only pick from what is piped to them.
var pipeFilters = strings.Fields("grep rg head tail sed awk cut sort uniq wc cat nl jq")

// OnlyReadsArchive reports whether a call does nothing but ask gobstopper for old text, by show or by search.
func OnlyReadsArchive(tool string, input []byte) bool {
	if isArchiveTool(tool) {
		return true
	}
	if !bytes.Contains(input, []byte("gobstopper")) {
		return false
	}
	c := readCall(input)
	reads := false
	for _, name := range ScriptTools(c.fields[""]) {
		if !isArchiveTool(name) && name != "exec_command" {
			return false
		}
		reads = reads || isArchiveTool(name)
	}
	piped := false
	for _, s := range c.steps() {
		switch {
		case s.is("gobstopper", "gobstopper.exe") && len(s.words) > 1 && (s.words[1] == "show" || s.words[1] == "search"):
			reads = true
		case s.is("cd"), piped && s.is(pipeFilters...):
		default:
			return false
		}
		piped = s.piped
	}
	return reads
}

// isArchiveTool knows the MCP tools by any client's names for them.
func isArchiveTool(name string) bool {
	return strings.Contains(name, "gobstopper") && (strings.HasSuffix(name, "show") || strings.HasSuffix(name, "search"))
}
