package wording

import "regexp"

// A command that outlasts Codex's call goes on as a numbered process, whose later output the agent asks for with write_stdin.

var processNumber = regexp.MustCompile(`(?:running with session ID |session_id[\\"]*: ?)(\d+)`)

// ProcessNumber gives the process that a result says is still running, or that the input of a write_stdin asks about.
// The text may still be escaped as JSON.
func ProcessNumber(text []byte) (number string, found bool) {
	match := processNumber.FindSubmatch(text)
	if match == nil {
		return "", false
	}
	return string(match[1]), true
}
