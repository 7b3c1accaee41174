package wording

import "bytes"

var fileUnchangedPrefixes = []string{
	"Wasted call — file unchanged",
	"File unchanged since last read",
}

// IsFileUnchanged reports whether a tool result is the stub with which Claude Code answers a repeated
// read. The stub refers the model to the earlier result, and holds none of the file.
func IsFileUnchanged(head []byte) bool { return startsWithAny(head, fileUnchangedPrefixes) }

// IsExitCodeLine reports whether a line is the one that a client puts before the output of a command that failed.
func IsExitCodeLine(line []byte) bool { return bytes.HasPrefix(line, []byte("Exit code ")) }

// WithoutRunHeader is an output's text without the header in which Codex gives each run's time and id.
func WithoutRunHeader(text []byte) []byte {
	const longestHeader, end = 256, "\nOutput:\n"
	header, _, found := bytes.Cut(text[:min(len(text), longestHeader)], []byte(end))
	if found && bytes.Contains(header, []byte("Wall time")) {
		return text[len(header)+len(end):]
	}
	return text
}

// IsCleared reports whether a tool result is the text with which Claude Code and opencode replace an old one themselves.
func IsCleared(head []byte) bool {
	return bytes.HasPrefix(head, []byte("[Old tool result content cleared]"))
}
