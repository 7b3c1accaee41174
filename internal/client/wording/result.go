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
