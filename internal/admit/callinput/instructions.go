package callinput

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
)

// InstructionRead is a read of a file that tells an agent how to work.
type InstructionRead struct {
	// Path has forward slashes. A relative one is from the session's directory.
	Path string
	// Part is "" if the whole file was read. Otherwise it is the same only for reads that ask for the same.
	Part string
}

var (
	instructionFiles = []string{
		"agents.md", "agents.override.md", "agent.md", "claude.md", "claude.local.md", "gemini.md", "qwen.md", "skill.md",
		"conventions.md", "copilot-instructions.md", ".cursorrules", ".windsurfrules", ".clinerules",
	}
	// Every Markdown file below one of instructionFolders, inside a client's own folder, holds instructions.
	instructionFolders = []string{"skills", "rules", "instructions"}
	clientFolders      = []string{".agents", ".claude", ".codex", ".cursor", ".devin", ".gemini", ".github", ".opencode", ".windsurf", "opencode"}
)

func isInstructionFile(name string) bool {
	parts := strings.Split(strings.ToLower(name), "/")
	base := parts[len(parts)-1]
	if slices.Contains(instructionFiles, base) {
		return true
	}
	client := slices.IndexFunc(parts, func(part string) bool { return slices.Contains(clientFolders, part) })
	isMarkdown := strings.HasSuffix(base, ".md") || strings.HasSuffix(base, ".mdc")
	return isMarkdown && client >= 0 && slices.ContainsFunc(parts[client:], func(part string) bool { return slices.Contains(instructionFolders, part) })
}

// mayNameInstructions is a quick test of a call's input, which most fail.
func mayNameInstructions(input []byte) bool {
	return bytes.Contains(input, []byte(".md")) || bytes.Contains(input, []byte(".MD")) || bytes.Contains(input, []byte("rules"))
}

// instructionsIn returns the instruction files that a command or a script, which runs in dir, names.
func instructionsIn(text, dir string) (names []string) {
	isBreak := func(r rune) bool { return strings.ContainsRune("\n\t \"'`()[]{},;:<>=", r) }
	for name := range strings.FieldsFuncSeq(strings.ReplaceAll(text, `\`, "/"), isBreak) {
		if file := resolve(dir, name); isInstructionFile(file) && !strings.HasPrefix(name, "!") {
			names = append(names, file)
		}
	}
	return names
}

// InstructionReads returns the instruction files whose text a call may have given, by any tool or command.
// Where it is in doubt it takes a file to have been read in part.
func InstructionReads(tool string, input []byte) []InstructionRead {
	if !mayNameInstructions(input) || ChangesFiles(tool, input) {
		return nil
	}
	call := readCall(input)
	key := Key(tool, input)
	unknownPart := string(key[:])
	var reads []InstructionRead
	for _, command := range call.commands {
		reads = append(reads, shellReads(command)...)
	}
	if len(call.commands) == 0 || call.isScript {
		for _, name := range call.otherInstructions() {
			part := unknownPart
			if !call.isScript && isReadTool(tool) && !asksForPart(input) {
				part = ""
			}
			reads = append(reads, InstructionRead{Path: path.Clean(name), Part: part})
		}
	}
	return reads
}

// ChangesFiles reports whether a call writes, edits or patches a file, so that its result is no read of it.
func ChangesFiles(tool string, input []byte) bool {
	return IsEditor(tool) || bytes.Contains(input, []byte("*** Begin Patch"))
}

// IsEditor reports whether a tool's name alone says that its calls change files.
func IsEditor(tool string) bool {
	tool = strings.ToLower(tool)
	return strings.Contains(tool, "write") || strings.Contains(tool, "patch") || strings.HasSuffix(tool, "edit")
}

func asksForPart(input []byte) bool {
	has := func(member string) bool { return bytes.Contains(unwrap(input), []byte(`"`+member+`":`)) }
	return slices.ContainsFunc([]string{"offset", "limit", "head", "tail", "view_range", "start_line", "end_line"}, has)
}

// otherInstructions returns the instruction files that a call names outside any command: as an argument, or in a script's own code.
func (c call) otherInstructions() (names []string) {
	if c.isScript {
		return instructionsIn(Unescape(scriptCommand.ReplaceAllString(c.fields[""], "")), "")
	}
	for _, text := range Strings(c.input, "pattern", "glob", "include", "query", "description", "prompt", "message", "content") {
		if name := strings.ReplaceAll(text, `\`, "/"); !strings.Contains(name, "\n") && isInstructionFile(name) {
			names = append(names, name)
		}
	}
	return names
}

var (
	// namers take a file's name and print none of its text.
	namers = []string{
		"ls", "wc", "stat", "file", "du", "tree", "test", "[", "[[", "echo", "printf", "rm", "mv", "cp", "ln", "touch", "mkdir", "chmod", "tee",
	}
	wholePrinters = []string{"cat", "nl", "bat", "less", "more", "type", "Get-Content"}
	assignedValue = regexp.MustCompile(`(?m)(?:^|[ ;])\w+=\S+`)
	interpreters  = []string{"python", "python3", "node", "ruby", "perl"}
)

// everyMarkdownFile may take in an instruction file where it is printed. As a search's filter it is no read of one.
const everyMarkdownFile = "*.md"

func shellReads(c command) (reads []InstructionRead) {
	all, documents := steps(c.line, c.dir)
	for n, s := range all {
		arguments := s.readArguments()
		if s.is(interpreters...) {
			arguments = append(slices.Clip(arguments), documents)
		}
		names := instructionsIn(strings.Join(arguments, " "), s.dir)
		if slices.Contains(arguments, everyMarkdownFile) && (s.is(wholePrinters...) || s.is("head", "sed", "for")) {
			names = append(names, resolve(s.dir, everyMarkdownFile))
		}
		for _, name := range names {
			read := InstructionRead{Path: name}
			if !s.is(wholePrinters...) || s.piped || s.has("-TotalCount", "-Head", "-Tail", "-r", "--line-range") {
				read.Part = pipelineFrom(all[n:])
			}
			reads = append(reads, read)
		}
	}
	for _, value := range assignedValue.FindAllString(c.line, -1) { // some step may read it by its variable
		for _, name := range instructionsIn(value, c.dir) {
			reads = append(reads, InstructionRead{Path: name, Part: c.line})
		}
	}
	return reads
}

// pipelineFrom is the text of the pipeline that the first step starts.
func pipelineFrom(all []step) string {
	var words []string
	for _, s := range all {
		words = append(words, s.words...)
		if !s.piped {
			break
		}
	}
	return strings.Join(words, " ")
}

// readArguments returns the arguments that may name a file whose text the step prints.
func (s step) readArguments() []string {
	listsFiles := s.is("find", "fd") && !s.has("-exec", "-x", "-X") || s.is("rg", "grep") && s.has("--files", "-l")
	switch {
	case s.writesToFile():
		return nil
	case slices.ContainsFunc(s.words, func(word string) bool { return strings.Contains(word, "$(cat ") }):
		return s.words[1:]
	case s.is(namers...) && (!s.piped || !s.is("ls")), listsFiles && !s.piped, s.is("git") && !s.has("show", "cat-file"), s.is("gh") && !s.has("api"):
		return nil
	case s.is("rg", "grep") && !listsFiles:
		return s.afterFirstOperand()
	}
	return s.words[1:]
}
