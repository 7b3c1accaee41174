package wording

import (
	"slices"
	"strings"
)

// Once a conversation has been compacted, Claude Code adds some of its reminders again, up to date. These are their openings.
var (
	renewedAtOnce = []string{
		"Codebase and user instructions are shown below",
		"As you answer the user's questions, you can use the following context",
		"Today's date is",
		"Attribution for git commits and pull requests",
	}
	// renewedLater come back only with the second request.
	renewedLater = []string{
		"# Environment\n",
		"You are powered by the model",
		"The following deferred tools are now available",
		"Available agent types for the Agent tool",
		"The following skills are available",
	}
)

// RenewedContext takes those reminders out of a history that is being compacted, where they would otherwise pile up.
// It keeps the first of each kind that the next request would lack.
type RenewedContext struct {
	// quoted counts, by their text, the reminders still to come that Claude Code did not add.
	quoted map[string]int
	kept   []string
}

// NewRenewedContext is given the texts of a history that a person or a tool wrote, in which nothing may be taken out.
func NewRenewedContext(written []string) *RenewedContext {
	c := &RenewedContext{quoted: map[string]int{}}
	for _, text := range written {
		for rest := []byte(text); ; {
			block, after, found := CutReminder(rest)
			if !found {
				break
			}
			c.quoted[string(block)]++
			rest = after
		}
	}
	return c
}

// Strip takes them off the end of the history's next text, which is where Claude Code puts them. Other reminders stay.
func (c *RenewedContext) Strip(text string) string {
	var ending string
	for {
		start := strings.LastIndex(text, reminderStart+"\n")
		if start < 0 || !strings.HasSuffix(strings.TrimSpace(text), reminderEnd) {
			return text + ending
		}
		before := strings.TrimRight(text[:start], "\n")
		if c.keeps(strings.TrimSpace(text[start:])) {
			ending = text[len(before):] + ending
		}
		text = before
	}
}

func (c *RenewedContext) keeps(reminder string) bool {
	opens := func(opening string) bool { return strings.HasPrefix(reminder, reminderStart+"\n"+opening) }
	isRepeat := slices.ContainsFunc(renewedAtOnce, opens) || slices.ContainsFunc(c.kept, opens)
	if i := slices.IndexFunc(renewedLater, opens); i >= 0 && !isRepeat {
		c.kept = append(c.kept, renewedLater[i])
	}
	if c.quoted[reminder] > 0 {
		c.quoted[reminder]--
		return true
	}
	return !isRepeat || strings.Count(reminder, reminderEnd) > 1 // two ends show that it is more than one reminder
}
