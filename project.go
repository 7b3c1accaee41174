package gobstopper

import (
	"context"
	"fmt"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/format/host"
)

// Role says who wrote a message.
type Role string

// The roles. Only a message with RoleTool is ever changed.
const (
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleTool      Role = "tool"
)

// Message is one prompt, one answer of the model, or one tool result.
type Message struct {
	Role Role   `json:"role"`
	Text string `json:"text"`
	// Tool names the tool that gave a result. It may be empty.
	Tool string `json:"tool,omitempty"`
}

// History is a session as its host stores it, with at most 100,000 messages.
type History struct {
	// Task tells a judge what the agent is working on. If it is empty, the last message with RoleUser does.
	Task     string    `json:"task,omitempty"`
	Messages []Message `json:"messages"`
}

// Projection is the prompt to send for one turn.
type Projection struct {
	// Messages is a new slice, with a message for each of the history's, in the same order.
	Messages []Message `json:"messages"`
	// Elided counts the messages whose text is now a marker.
	Elided int `json:"elided"`
	// Notices are sentences for the user: that outputs were elided, or that the judge failed.
	Notices []string `json:"notices"`
}

// Project returns the prompt to send. Once the history's estimate reaches the trigger, the oldest tool results
// give way to markers until it is at or under the floor; recent ones always stay. Project keeps no state:
// store the history, not the projection, and pass it again on the next turn.
//
// It fails for settings out of range, an unknown role, too many messages, or a cancelled context. A judge
// that fails, or outlasts the context's deadline, gives a notice and the projection without the judge.
func Project(ctx context.Context, history History, settings Settings) (Projection, error) {
	policy, err := settings.policy()
	if err != nil {
		return Projection{}, err
	}
	indexed, err := history.index()
	if err != nil {
		return Projection{}, err
	}
	cut, notices, err := indexed.Project(ctx, policy, settings.judge())
	if err != nil {
		return Projection{}, err
	}
	messages := append([]Message{}, history.Messages...)
	elided := cut.Elided()
	for _, r := range elided {
		messages[r.Item].Text = r.Text
	}
	return Projection{messages, len(elided), notices}, nil
}

func (h History) index() (*engine.Transcript, error) {
	var history host.History
	if err := history.Grow(len(h.Messages)); err != nil {
		return nil, err
	}
	for i, m := range h.Messages {
		if err := history.AddText(string(m.Role), m.Tool, m.Text); err != nil {
			return nil, fmt.Errorf("messages[%d]: %w", i, err)
		}
	}
	index, err := history.Index(h.Task)
	if err != nil {
		return nil, err
	}
	return engine.FromTexts(index, func(i int) string { return h.Messages[i].Text }), nil
}
