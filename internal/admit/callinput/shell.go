package callinput

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// This is no shell's grammar. It splits the commands that agents usually write well enough to tell what they are for.

// step is one program that a shell command runs.
type step struct {
	// words are the program's name, without its folder, and then its arguments without their quotes.
	words []string
	// dir is where it runs. A relative one is from the session's directory.
	dir string
	// piped is set if its output goes to the next step, and inBackground if the shell does not wait for it.
	piped, inBackground bool
}

func (s step) is(programs ...string) bool { return slices.Contains(programs, s.words[0]) }

func (s step) has(arguments ...string) bool {
	return slices.ContainsFunc(s.words[1:], func(word string) bool { return slices.Contains(arguments, word) })
}

// writesToFile reports whether the step's output is redirected.
func (s step) writesToFile() bool {
	return slices.ContainsFunc(s.words, func(word string) bool { return strings.HasPrefix(word, ">") })
}

var (
	separators = []string{";", "|", "||", "&", "&&", "\n"}
	// leadingWords come before the program that does the work.
	leadingWords = []string{"do", "then", "else", "if", "env", "time", "sudo", "command", "{", "!"}
)

// steps splits a command that starts in dir. It also returns the text of its here-documents.
func steps(command, dir string) (all []step, documents string) {
	command, documents = cutDocuments(command)
	const mostWords = 2000
	var words []string
	for _, word := range shellWords(command+";", mostWords) {
		isLeading := len(words) == 0 && (slices.Contains(leadingWords, word) || strings.Contains(word, "="))
		if len(words) == 2 && words[0] == "timeout" {
			words = nil
		}
		switch {
		case isLeading:
		case !slices.Contains(separators, word):
			words = append(words, strings.Trim(word, `'"`))
		case len(words) > 0:
			words[0] = path.Base(strings.TrimLeft(words[0], "("))
			if len(words) == 2 && (words[0] == "cd" || words[0] == "pushd") {
				dir = resolve(dir, words[1])
			}
			all = append(all, step{words: words, dir: dir, piped: word == "|", inBackground: word == "&"})
			words = nil
		}
	}
	return all, documents
}

var documentStart = regexp.MustCompile(`<<-? ?['"\\]?([A-Za-z_]\w*)['"]?`)

// cutDocuments takes the here-documents out of a command. One without an end takes the rest.
func cutDocuments(command string) (commands, documents string) {
	for strings.Contains(command, "<<") {
		at := documentStart.FindStringSubmatchIndex(command)
		if at == nil {
			break
		}
		line, body, _ := strings.Cut(command[at[1]:], "\n")
		document, rest, _ := strings.Cut(body, "\n"+command[at[2]:at[3]]+"\n")
		commands += command[:at[0]] + line + "\n"
		documents += document + "\n"
		command = rest
	}
	return commands + command, documents
}

var (
	printers = []string{"cat", "nl", "head", "tail", "bat", "sed"}
	// fileName is a word with an extension or a folder, and nothing for the shell to expand.
	fileName = regexp.MustCompile(`^[^-$*?{<>][^$*?{<>]*[./][^$*?{<>]+$`)
)

// printedBy returns the files that these steps plainly print. Where it is in doubt it leaves a file out.
func printedBy(all []step) (files []string) {
	for _, s := range all {
		for _, operand := range s.printed() {
			if fileName.MatchString(operand) {
				files = append(files, resolve(s.dir, operand))
			}
		}
	}
	return files
}

// printed returns the words that may name what the step prints.
func (s step) printed() []string {
	inPlace := func(word string) bool { return strings.HasPrefix(word, "-i") }
	switch {
	case !s.is(printers...) || s.writesToFile() || slices.ContainsFunc(s.words, inPlace):
		return nil
	case s.is("sed"):
		return s.afterFirstOperand()
	}
	return s.words[1:]
}

// afterFirstOperand returns the arguments after the first that is no flag, such as a script or a pattern.
func (s step) afterFirstOperand() []string {
	first := 1 + slices.IndexFunc(s.words[1:], func(word string) bool { return !strings.HasPrefix(word, "-") })
	return s.words[first+1:]
}

func resolve(dir, name string) string {
	if path.IsAbs(name) {
		return name
	}
	return path.Join(dir, name)
}
