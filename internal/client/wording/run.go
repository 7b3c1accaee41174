package wording

import (
	"bytes"
	"strconv"
)

// Outcome is what a client has written into a result about how its command ended. The zero value says nothing.
type Outcome struct {
	// ExitCode counts only if Exited is set.
	Exited   bool
	ExitCode int
	// Failed is set for a failure that has no exit code, and Running if the command had not ended.
	Failed, Running bool
}

// Exit notes an exit code. Of several commands in one result, the first that failed decides.
func (o *Outcome) Exit(code []byte) {
	number, err := strconv.Atoi(string(code))
	if err == nil && o.ExitCode == 0 {
		o.Exited = true
		o.ExitCode = number
	}
}

// IsFailure reports whether a command is known to have failed.
func (o Outcome) IsFailure() bool { return o.Failed || o.ExitCode != 0 }

// CutRunHeader splits off the header in which Codex gives each run's time and id. An output without one is all body.
func CutRunHeader(text []byte) (header, body []byte) {
	const longestHeader, end = 256, "\nOutput:\n"
	start := 0
	if bytes.HasPrefix(text, []byte("Command: ")) { // some versions repeat the command first, however long it is
		start = max(bytes.Index(text, []byte("\nChunk ID: ")), 0)
	}
	header, _, found := bytes.Cut(text[start:min(len(text), start+longestHeader)], []byte(end))
	if !found || !bytes.Contains(header, []byte("Wall time")) {
		return nil, text
	}
	return header, text[start+len(header)+len(end):]
}

// WithoutRunHeader is the body that [CutRunHeader] gives.
func WithoutRunHeader(text []byte) []byte {
	_, body := CutRunHeader(text)
	return body
}

// IsScriptHeader reports whether a header is that of one of Codex's scripts, which print whatever their tools gave them.
func IsScriptHeader(header []byte) bool { return bytes.HasPrefix(header, []byte("Script ")) }

// ReadOutcome reads what any client says around a command's output, and returns the output without it.
func ReadOutcome(text []byte) (outcome Outcome, output []byte) {
	header, output := CutRunHeader(text)
	if header == nil {
		output = outcome.readWithoutHeader(text)
		return outcome, output
	}
	for line := range bytes.SplitSeq(header, []byte("\n")) {
		outcome.Exit(between(line, "Process exited with code ", ""))
		outcome.Exit(between(line, "Exit code: ", ""))
		outcome.Running = outcome.Running || startsWithAny(line, []string{"Process running", "Script running"})
		outcome.Failed = outcome.Failed || startsWithAny(line, []string{"Script failed", "Script terminated"})
	}
	return outcome, output
}

func (o *Outcome) readWithoutHeader(text []byte) (output []byte) {
	const reach = 256
	first, rest, _ := bytes.Cut(text, []byte("\n"))
	if code, found := bytes.CutPrefix(first, []byte("Exit code ")); found { // Claude Code, after a failure
		o.Exit(bytes.TrimSpace(code))
	}
	if o.Exited {
		return rest
	}
	if startsWithAny(text, []string{"<status>", "<retrieval_status>"}) { // Claude Code, of a command in the background
		head := text[:min(len(text), reach)]
		o.Exit(between(head, "<exit_code>", "<"))
		o.Running = bytes.Contains(head, []byte("<status>running<"))
	}
	o.Exit(between(text[max(len(text)-reach, 0):], "[Command finished with exit code ", "]")) // OpenHands
	return text
}

// between returns what follows start in text, up to end unless that is "". It is nil without a start.
func between(text []byte, start, end string) []byte {
	_, after, _ := bytes.Cut(text, []byte(start))
	if end != "" {
		after, _, _ = bytes.Cut(after, []byte(end))
	}
	return after
}

// FlagsFailure reports whether a shell tool's result is always flagged as an error when its command fails.
func FlagsFailure(tool string) bool { return tool == "Bash" }
