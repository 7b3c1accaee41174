package callinput

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/jsonspan"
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
	scriptDir     = regexp.MustCompile(`\bworkdir"?\s*:\s*["']([^"']*)`)
	// scriptTool finds the tools that a script calls.
	scriptTool  = regexp.MustCompile(`\btools\.(\w+)`)
	patchedFile = regexp.MustCompile(`(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)$`)
)

func isReadTool(tool string) bool { return slices.Contains(readTools, strings.ToLower(tool)) }

// call is the strings in a call's input.
type call struct {
	input []byte
	// fields holds the last string of each member that [isTelling], and first the first of all.
	fields map[string]string
	first  string
	// commands are those for a shell. isScript is set if the input is a script, which may run several.
	commands []command
	isScript bool
}

// command is a shell's command line, and the directory that the call gives it.
type command struct{ line, dir string }

// isTelling reports whether a member says what a call did. The others, such as the text of an edit, can be long.
func isTelling(key string) bool {
	switch key {
	case "", "cmd", "command", "keystrokes", "workdir", "file_path", "filePath", "notebook_path", "path", "pattern", "query", "url", "description":
		return true
	}
	return false
}

func readCall(input []byte) call {
	c := call{input: input, fields: map[string]string{}}
	var argv []string
	walk(jsonspan.New(unwrap(input), 0), "", nil, func(key string, value jsonspan.Value) bool {
		if !isTelling(key) && c.first != "" {
			return true
		}
		text := value.String()
		c.fields[key] = text
		c.first = cmp.Or(c.first, text)
		if key == "command" {
			argv = append(argv, text)
		}
		return true
	})
	if line := cmp.Or(c.fields["cmd"], lineOf(argv), c.fields["keystrokes"]); line != "" && c.file() == "" {
		c.commands = []command{{line, c.fields["workdir"]}}
		return c
	}
	c.isScript = c.fields[""] != ""
	c.commands = commandsIn(c.fields[""])
	return c
}

// lineOf is the command line in a list of arguments: what follows a shell's -c, or else all of them.
func lineOf(argv []string) string {
	if n := len(argv); n > 2 && (argv[n-2] == "-c" || argv[n-2] == "-lc" || argv[n-2] == "-Command") {
		return argv[n-1]
	}
	return strings.Join(argv, " ")
}

// commandsIn finds the commands that a script hands to the shell tool.
func commandsIn(script string) (commands []command) {
	if !strings.Contains(script, "cmd") {
		return nil
	}
	for _, at := range scriptCommand.FindAllStringSubmatchIndex(script, -1) {
		found := command{line: Unescape(script[at[2]+1 : at[3]-1])}
		before := script[strings.LastIndexByte(script[:at[0]], '{')+1 : at[0]]
		after, _, _ := strings.Cut(script[at[1]:], "}")
		if dir := scriptDir.FindStringSubmatch(before + after); dir != nil {
			found.dir = dir[1]
		}
		commands = append(commands, found)
	}
	return commands
}

// steps returns the steps of all of the call's commands.
func (c call) steps() (all []step) {
	for _, command := range c.commands {
		more, _ := steps(command.line, command.dir)
		all = append(all, more...)
	}
	return all
}

func (c call) file() string {
	return cmp.Or(c.fields["file_path"], c.fields["filePath"], c.fields["notebook_path"], c.fields["path"])
}

// Describe reads the input of a call to a tool.
func Describe(tool string, input []byte) Description { return readCall(input).describe(tool) }

func (c call) describe(tool string) Description {
	file := c.file()
	var lines []string
	for _, command := range c.commands {
		lines = append(lines, command.line)
	}
	command := strings.Join(lines, "; ")
	if patched := firstPatchedFile(cmp.Or(command, c.first)); patched != "" {
		return Description{Subject: patched}
	}
	switch {
	case file != "" && (c.fields["command"] == "view" || isReadTool(tool)):
		return Description{Subject: file, Reads: []string{file}}
	case command != "":
		return Description{Subject: command, Reads: printedBy(c.steps())}
	}
	return Description{Subject: cmp.Or(c.fields["pattern"], c.fields["query"], c.fields["url"], file, c.fields["description"], c.first)}
}

func firstPatchedFile(text string) string {
	if !strings.Contains(text, "*** ") {
		return ""
	}
	if match := patchedFile.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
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
