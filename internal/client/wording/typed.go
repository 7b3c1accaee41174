package wording

import (
	"bytes"
	"regexp"
)

// summaryOpenings start the summary with which Claude Code, or Codex, replaces a history.
var summaryOpenings = []string{
	"This session is being continued from a previous conversation",
	"Another language model started to solve this problem",
}

// IsSummary reports whether a message in the user's role is a compaction's summary.
func IsSummary(head []byte) bool { return startsWithAny(head, summaryOpenings) }

// noticeOpenings start the texts in the user's role that a client writes whole.
var noticeOpenings = []string{
	"[Request interrupted", "Caveat: The messages below", "Base directory for this skill:", agentsFileHeading,
	"<image name=", "<image>", "</image>", "[Image: source: ",
}

var (
	// clientTag matches the opening of a block that a client has put first. Clients join the words of a tag's name
	// with "-" or "_", which tells their tags from most that a person pastes or types.
	clientTag = regexp.MustCompile(`\A<([a-z]+(?:[-_][a-z]+)+|skill)(?: [^<>]*)?>`)
	// editorRequest is what Codex's editor extension puts between the open files and what the person typed.
	editorRequest = regexp.MustCompile(`(?s)\A# (?:Context from my IDE setup|Files mentioned by the user):.*?\n## My request for Codex:`)
)

// Typed returns what a person typed of a text in the user's role. It leaves out the blocks that a client put before
// it and the reminders after it, and gives a command as it was typed, without its tags.
func Typed(text []byte) []byte {
	var command []byte
	text = WithoutReminders(text)
	for {
		tag := clientTag.FindSubmatch(text)
		if tag == nil {
			break
		}
		name := string(tag[1])
		inside, rest, closed := bytes.Cut(text[len(tag[0]):], []byte("</"+name+">"))
		if !closed {
			break
		}
		switch name {
		case "command-name":
			command = append(append(command, '/'), bytes.TrimPrefix(inside, []byte("/"))...)
		case "command-args":
			command = append(append(command, ' '), inside...)
		case "bash-input":
			command = append(append(command, '!'), inside...)
		}
		text = bytes.TrimSpace(rest)
	}
	switch {
	case command != nil:
		return bytes.TrimSpace(command)
	case IsSummary(text), startsWithAny(text, noticeOpenings):
		return nil
	}
	return bytes.TrimSpace(text[len(editorRequest.Find(text)):])
}

// IsLocalCommand reports whether a text in the user's role is a command that Claude Code ran itself, such as /model or
// a shell's. One that it expands into a prompt for the model starts with another tag.
func IsLocalCommand(head []byte) bool {
	return startsWithAny(head, []string{"<command-name>", "<bash-input>"})
}
