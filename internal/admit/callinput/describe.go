package callinput

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Description is what a call did, as far as its input tells.
type Description struct {
	// Subject is the command, the pattern, the file or whatever else sets the call apart.
	Subject string
	// Reads are the files that it printed, in whole or in part. A relative one is from the session's directory.
	Reads []string
}

var (
	readTools = []string{"read", "read_file", "readfile", "view", "view_file", "view_image", "notebookread"}
	// scriptCommand finds the commands that a script hands to the shell tool, in any of JavaScript's quotes.
	scriptCommand = regexp.MustCompile(`\bcmd"?\s*:\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*`)")
	// scriptTool finds the tools that a script calls.
	scriptTool  = regexp.MustCompile(`\btools\.(\w+)`)
	patchedFile = regexp.MustCompile(`(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)$`)
)

func isReadTool(tool string) bool { return slices.Contains(readTools, strings.ToLower(tool)) }

// call is the strings in a call's input.
type call struct {
	input []byte
	// fields holds the last string of each member, and first the first of all.
	fields map[string]string
	first  string
	// commands are those for a shell. isScript is set if the input is a script, which may run several.
	commands []string
	isScript bool
}

func readCall(input []byte) call {
	c := call{input: input, fields: map[string]string{}}
	for key, text := range Strings(input) {
		c.fields[key] = text // of a shell's argv, the last is the command
		c.first = cmp.Or(c.first, text)
	}
	if command := cmp.Or(c.fields["cmd"], c.fields["command"], c.fields["keystrokes"]); command != "" && c.file() == "" {
		c.commands = []string{command}
		return c
	}
	c.isScript = c.fields[""] != ""
	for _, match := range scriptCommand.FindAllStringSubmatch(c.fields[""], -1) {
		quoted := match[1]
		c.commands = append(c.commands, Unescape(quoted[1:len(quoted)-1]))
	}
	return c
}

func (c call) file() string {
	return cmp.Or(c.fields["file_path"], c.fields["filePath"], c.fields["notebook_path"], c.fields["path"])
}

// Describe reads the input of a call to a tool.
func Describe(tool string, input []byte) Description { return readCall(input).describe(tool) }

func (c call) describe(tool string) Description {
	file := c.file()
	command := strings.Join(c.commands, "; ")
	if patched := patchedFile.FindStringSubmatch(cmp.Or(command, c.first)); patched != nil {
		return Description{Subject: patched[1]}
	}
	switch {
	case file != "" && (c.fields["command"] == "view" || isReadTool(tool)):
		return Description{Subject: file, Reads: []string{file}}
	case command != "":
		return Description{Subject: command, Reads: printedFiles(command, c.fields["workdir"])}
	}
	return Description{Subject: cmp.Or(c.fields["pattern"], c.fields["query"], c.fields["url"], file, c.fields["description"], c.first)}
}

// ScriptTools returns the tools that a script calls.
func ScriptTools(script string) (tools []string) {
	if !strings.Contains(script, "tools.") {
		return nil
	}
	for _, match := range scriptTool.FindAllStringSubmatch(script, -1) {
		tools = append(tools, match[1])
	}
	return tools
}
