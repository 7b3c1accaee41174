package wording

import "bytes"

var fileUnchangedPrefixes = []string{
	"Wasted call — file unchanged",
	"File unchanged since last read",
}

// IsFileUnchanged reports whether a tool result is the stub with which Claude Code answers a repeated
// read. The stub refers the model to the earlier result, and holds none of the file.
func IsFileUnchanged(head []byte) bool { return startsWithAny(head, fileUnchangedPrefixes) }

// IsCleared reports whether a tool result is the text with which Claude Code and opencode replace an old one themselves.
func IsCleared(head []byte) bool {
	return bytes.HasPrefix(head, []byte("[Old tool result content cleared]"))
}

// WithoutLineNumber trims a line, and takes off the number that a tool for reading files puts before it.
func WithoutLineNumber(line []byte) []byte {
	line = bytes.TrimLeft(line, " \ufeff")
	if rest := bytes.TrimLeft(line, "0123456789"); len(rest) < len(line) {
		for _, separator := range [...]string{"\t", "→", "|", ": ", ":\n"} {
			if text, found := bytes.CutPrefix(rest, []byte(separator)); found {
				return bytes.TrimSpace(text)
			}
		}
	}
	return bytes.TrimSpace(line)
}

// WithoutShorteningNote is an output without the lines in which Codex says that it has shortened it.
func WithoutShorteningNote(text []byte) []byte {
	for startsWithAny(text, []string{"Warning: truncated output", "Total output lines: "}) {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	return text
}
