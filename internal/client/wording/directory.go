package wording

import "regexp"

// directoryNotes match the lines in which a client tells the model where it works. Each captures an absolute path.
var directoryNotes = []*regexp.Regexp{
	// Claude Code, which adds the old directory after a change, and opencode.
	regexp.MustCompile(`(?m)^[ -]*(?:Primary w|W)orking directory: ((?:/|[A-Za-z]:[\\/])[^\r\n]*?)(?: \(was [^\r\n]*\))?[ \r]*$`),
	// Codex.
	regexp.MustCompile(`<cwd>((?:/|[A-Za-z]:[\\/])[^<\r\n]*)</cwd>`),
}

// endOfClause shows that a path stands in a sentence, so that it is not clear where it ends.
var endOfClause = regexp.MustCompile(`[.,;]( |$)`)

// WorkingDirectories returns the directories that a client names as its own in text that it added to a prompt.
func WorkingDirectories(text []byte) []string {
	var dirs []string
	for _, note := range directoryNotes {
		for _, match := range note.FindAllSubmatch(text, -1) {
			if !endOfClause.Match(match[1]) {
				dirs = append(dirs, string(match[1]))
			}
		}
	}
	return dirs
}
