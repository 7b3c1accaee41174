package wording

import (
	"bytes"
	"regexp"
	"strings"
)

// Claude Code adds rules, and what the user typed meanwhile, to a message or a tool result between these tags.
const (
	reminderStart = "<system-reminder>"
	reminderEnd   = "</system-reminder>"
	// reminderHint is a part of the tags that JSON writers leave unescaped.
	reminderHint = "-reminder"
)

// MayHoldReminder is a quick test of text that is decoded or still JSON. If it is false, the text has no reminder.
func MayHoldReminder(text []byte) bool { return bytes.Contains(text, []byte(reminderHint)) }

// BeforeHintOfReminder is a text, decoded or still JSON, up to a place inside the first tag that may start a reminder.
func BeforeHintOfReminder(text []byte) []byte {
	before, _, _ := bytes.Cut(text, []byte(reminderHint))
	return before
}

// MayHoldReminderString is [MayHoldReminder] for a string.
func MayHoldReminderString(text string) bool { return strings.Contains(text, reminderHint) }

// CutReminder returns the first complete <system-reminder> block of decoded text, with its tags, and the text after it.
func CutReminder(text []byte) (block, rest []byte, found bool) {
	start := bytes.Index(text, []byte(reminderStart))
	if start < 0 {
		return nil, nil, false
	}
	length := bytes.Index(text[start:], []byte(reminderEnd))
	if length < 0 {
		return nil, nil, false
	}
	end := start + length + len(reminderEnd)
	return text[start:end], text[end:], true
}

// BeforeReminder returns decoded text up to its first reminder. That may be cut short.
func BeforeReminder(text []byte) []byte {
	before, _, _ := bytes.Cut(text, []byte(reminderStart))
	return before
}

// WithoutReminders returns decoded text without its reminders, and without the space around it, which a client may trim
// when it adds one. It may share memory with text.
func WithoutReminders(text []byte) []byte {
	var kept []byte
	for {
		block, rest, found := CutReminder(text)
		if !found {
			break
		}
		kept = append(kept, bytes.TrimSpace(text[:len(text)-len(rest)-len(block)])...)
		text = rest
	}
	if kept == nil {
		return bytes.TrimSpace(text)
	}
	return append(kept, bytes.TrimSpace(text)...)
}

// GoesOnAfterReminder reports whether a text, given as its decoded start and its JSON string, starts with a reminder and
// ends in something else.
func GoesOnAfterReminder(head, quoted []byte) bool {
	const longestEnding = 40 // the closing tag with its escapes, and some line feeds
	ending := quoted[max(len(quoted)-longestEnding, 0):]
	_, afterTag, found := bytes.Cut(ending, []byte(reminderHint))
	return bytes.HasPrefix(head, []byte(reminderStart)) && (!found || !tagEnding.Match(afterTag))
}

var tagEnding = regexp.MustCompile(`^(?:>|\\u003[eE])(?:\\[nr]| )*"$`)
