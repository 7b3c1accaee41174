package wording

import (
	"slices"
	"strings"
)

// renewedOpenings start the reminders that Claude Code adds to a conversation again, up to date, once it has been compacted.
var renewedOpenings = []string{
	"# Environment\n",
	"You are powered by the model",
	"The following deferred tools are now available",
	"Available agent types for the Agent tool",
	"The following skills are available",
	"Codebase and user instructions are shown below",
	"As you answer the user's questions, you can use the following context",
	"Today's date is",
	"Attribution for git commits and pull requests",
}

// WithoutRenewedContext takes those reminders off the end of a text, which is where Claude Code puts them. Other reminders stay.
func WithoutRenewedContext(text string) string {
	var kept []string
	rest := text
	for {
		start := strings.LastIndex(rest, reminderStart+"\n")
		if start < 0 || !strings.HasSuffix(strings.TrimSpace(rest), reminderEnd) {
			break
		}
		before := strings.TrimRight(rest[:start], "\n")
		body := rest[start+len(reminderStart)+1:]
		if !slices.ContainsFunc(renewedOpenings, func(opening string) bool { return strings.HasPrefix(body, opening) }) {
			kept = append(kept, rest[len(before):])
		}
		rest = before
	}
	slices.Reverse(kept)
	return rest + strings.Join(kept, "")
}
