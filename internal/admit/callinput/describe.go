package callinput

import (
	"cmp"
	"path"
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
	// scriptCommand finds the commands that a script hands to the shell tool.
	scriptCommand = regexp.MustCompile(`\bcmd"?\s*:\s*"((?:[^"\\]|\\.)*)"`)
	patchedFile   = regexp.MustCompile(`(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)$`)
)

// Describe reads the input of a call to a tool.
func Describe(tool string, input []byte) Description {
	fields := map[string]string{}
	first := ""
	for key, text := range Strings(input) {
		fields[key] = text // of a shell's argv, the last is the command
		first = cmp.Or(first, text)
	}
	file := cmp.Or(fields["file_path"], fields["filePath"], fields["notebook_path"], fields["path"])
	command := cmp.Or(fields["cmd"], fields["command"], fields["keystrokes"], commandsIn(fields[""]))
	if patched := patchedFile.FindStringSubmatch(cmp.Or(command, first)); patched != nil {
		return Description{Subject: patched[1]}
	}
	switch {
	case file != "" && (command == "view" || slices.Contains(readTools, strings.ToLower(tool))):
		return Description{Subject: file, Reads: []string{file}}
	case file == "" && command != "":
		return Description{Subject: command, Reads: printedFiles(command, fields["workdir"])}
	}
	return Description{Subject: cmp.Or(fields["pattern"], fields["query"], fields["url"], file, fields["description"], first)}
}

func commandsIn(script string) string {
	var commands []string
	for _, match := range scriptCommand.FindAllStringSubmatch(script, -1) {
		commands = append(commands, Unescape(match[1]))
	}
	return strings.Join(commands, "; ")
}

var (
	printers   = []string{"cat", "nl", "head", "tail", "bat", "sed"}
	separators = []string{";", "|", "&", "\n"}
	shellWord  = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|[^\s;|&'"])+|[;|&\n]`)
	// fileName is a word with an extension or a folder, and nothing for the shell to expand.
	fileName = regexp.MustCompile(`^[^-$*?{<>][^$*?{<>]*[./][^$*?{<>]+$`)
)

// printedFiles returns the files that a shell command, run in dir, plainly prints. Where it is in doubt it leaves a file out.
func printedFiles(command, dir string) []string {
	command, _, _ = strings.Cut(command, "<<") // what follows is a document, not commands
	var files, words []string
	for _, word := range shellWord.FindAllString(command+";", -1) {
		if !slices.Contains(separators, word) {
			words = append(words, strings.Trim(word, `'"`))
			continue
		}
		if len(words) == 2 && words[0] == "cd" {
			dir = resolve(dir, words[1])
		}
		for _, operand := range operands(words) {
			if fileName.MatchString(operand) {
				files = append(files, resolve(dir, operand))
			}
		}
		words = nil
	}
	return files
}

// operands returns the words of a simple command that may name what it prints.
func operands(words []string) []string {
	writes := func(word string) bool { return strings.HasPrefix(word, ">") || strings.HasPrefix(word, "-i") }
	switch {
	case len(words) < 2 || !slices.Contains(printers, words[0]) || slices.ContainsFunc(words, writes):
		return nil
	case words[0] != "sed":
		return words[1:]
	}
	script := 1 + slices.IndexFunc(words[1:], func(word string) bool { return !strings.HasPrefix(word, "-") })
	return words[script+1:]
}

func resolve(dir, name string) string {
	if path.IsAbs(name) {
		return name
	}
	return path.Join(dir, name)
}
