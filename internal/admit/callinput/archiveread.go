package callinput

import (
	"bytes"
	"math"
	"slices"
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
		case s.is("gobstopper", "gobstopper.exe") && len(s.words) > 1 && isArchiveCommand(s.words[1]):
			reads = true
		case s.is("cd"), piped && s.is(pipeFilters...):
		default:
			return false
		}
		piped = s.piped
	}
	return reads
}

// ReadsArchive reports whether a call asks gobstopper for old text, whatever else it does. Quoting the command is not running it.
func ReadsArchive(tool string, input []byte) bool {
	if isArchiveTool(tool) {
		return true
	}
	if !bytes.Contains(input, []byte("gobstopper")) {
		return false
	}
	c := readCall(input)
	for _, command := range c.commands {
		line, _ := cutDocuments(command.line)
		words := shellWords(line, math.MaxInt)
		for n := 1; n < len(words); n++ {
			program := strings.TrimSuffix(strings.Trim(words[n-1], `'"`), ".exe")
			if strings.HasSuffix(program, "gobstopper") && isArchiveCommand(words[n]) {
				return true
			}
		}
	}
	return slices.ContainsFunc(ScriptTools(c.fields[""]), isArchiveTool)
}

func isArchiveCommand(word string) bool { return word == "show" || word == "search" }

// isArchiveTool knows the MCP tools by any client's names for them.
func isArchiveTool(name string) bool {
	return strings.Contains(name, "gobstopper") && (strings.HasSuffix(name, "show") || strings.HasSuffix(name, "search"))
}
