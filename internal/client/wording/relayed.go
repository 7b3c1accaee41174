package wording

import (
	"bytes"
	"regexp"
)

// relayTag matches the tags in which a client passes on, as a person's message, what a command, a file or a subagent gave.
var relayTag = regexp.MustCompile(`<(system-reminder|bash-std(out|err)|local-command-std(out|err)|task-notification|ide_selection|user_shell_command|user_action|subagent_notification)>`)

// WithoutRelayed is a message less any output that the client relays in it.
func WithoutRelayed(text []byte) []byte {
	var words []byte
	for {
		at := relayTag.FindSubmatchIndex(text)
		if at == nil {
			return append(words, text...)
		}
		closing := []byte("</" + string(text[at[2]:at[3]]) + ">")
		words = append(words, text[:at[0]]...)
		end := bytes.LastIndex(text[at[1]:], closing) // the output itself may hold the tag
		if end < 0 {
			return words
		}
		text = bytes.TrimSpace(text[at[1]+end+len(closing):])
	}
}
