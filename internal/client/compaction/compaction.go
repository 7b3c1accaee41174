// Package compaction answers Claude Code when it is about to compact a conversation, by way of the plugin's mod.
// Where a cut frees enough, the answer is the same history with markers, and no model writes a summary.
//
// The cut is planned and admitted on the messages as the API has them. They are then put into the shape that a mod
// may hand back, which has no thinking, no images and no documents.
package compaction

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gobstopper/gobstopper/internal/client/wording"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/engine/judge"
	"github.com/gobstopper/gobstopper/internal/format/anthropic"
	"github.com/gobstopper/gobstopper/internal/live"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// The triggers with which Claude Code compacts by itself: now, or ahead of time for later use.
const (
	automatic   = "auto"
	aheadOfTime = "precompute"
)

// Event is what the mod says of a compaction.
type Event struct {
	Trigger  string `json:"trigger"`
	Subagent bool   `json:"subagent"`
	Session  string `json:"session_id"`
	Model    string `json:"model"`
	// Proxied is set if the session's requests go through a proxy.
	Proxied bool `json:"proxied"`
	// Usage is that of the main conversation.
	Usage usage `json:"usage"`
	// Calls has the id of each tool call in the history that is being compacted.
	Calls []string `json:"calls"`
	// Quotations are the texts of that history which a person or a tool wrote, and which hold what looks like a reminder.
	Quotations []string `json:"quotations"`
	// Messages are in the shape of the Messages API.
	Messages json.RawMessage `json:"messages"`
}

// usage is Claude Code's own account of its context.
type usage struct {
	Tokens     int64 `json:"totalTokens"`
	Threshold  int64 `json:"autoCompactThreshold"`
	Categories []struct {
		Name   string `json:"name"`
		Kind   string `json:"kind"`
		Tokens int64  `json:"tokens"`
	} `json:"categories"`
}

// fixed is the part of the prompt that is no message.
func (u usage) fixed() (tokens int64) {
	for _, category := range u.Categories {
		if category.Kind == "used" && category.Name != "Messages" {
			tokens += category.Tokens
		}
	}
	return tokens
}

// Answer is what the mod is to do. With neither Messages nor Skip, Claude Code goes ahead.
type Answer struct {
	// Messages is a list of messages in the mod's shape.
	Messages json.RawMessage `json:"messages,omitzero"`
	// Skip says why no summary need be written ahead of time.
	Skip string `json:"skip,omitzero"`
	// Cut is the one that Messages has.
	Cut *live.CompactionCut `json:"-"`
}

// GoesAhead reports whether Claude Code is to write its summary.
func (a Answer) GoesAhead() bool { return a.Messages == nil && a.Skip == "" }

// Compactor answers the events of sessions in one directory.
type Compactor struct {
	Editor *live.Editor
	Policy plan.Policy
	Judge  judge.Judge
	Dir    string
}

// maxAnswerBytes is a little under the most that a mod can read of a program's output.
const maxAnswerBytes = 4<<20 - 4096

// Answer decides on a compaction. With an error, as for a person's own /compact, Claude Code goes ahead.
func (c Compactor) Answer(ctx context.Context, event Event) (_ Answer, err error) {
	defer live.CatchFault(&err)
	if event.Trigger != automatic && event.Trigger != aheadOfTime {
		return Answer{}, nil
	}
	t, err := c.load(event)
	if err != nil {
		return Answer{}, err
	}
	conversation := c.Editor.Open(live.Caller{Client: "claude", Session: event.Session}, t)
	defer conversation.Close()
	request := live.Compaction{At: time.Now(), Judge: c.Judge}
	request.Size = plan.ClientSize{Fixed: event.Usage.fixed(), Threshold: event.Usage.Threshold, Proxied: event.Proxied}
	if !event.Subagent {
		request.Size.Tokens = event.Usage.Tokens
	}
	cut, err := conversation.PlanCompaction(ctx, t, c.Policy, request)
	switch {
	case err != nil || cut == nil:
		return Answer{}, err
	case event.Trigger == aheadOfTime:
		return Answer{Skip: "gobstopper can make room without a summary"}, nil
	}
	var messages []byte
	err = cut.Commit(ctx, func(edited []byte) (err error) {
		messages, err = rebuild(edited, wording.NewRenewedContext(event.Quotations))
		if err == nil && len(messages) > maxAnswerBytes {
			return errors.New("the history is larger than the 4 MiB that a mod can take")
		}
		return err
	})
	if err != nil {
		return Answer{}, err
	}
	return Answer{Messages: messages, Cut: cut}, nil
}

// load indexes the event's messages as a request.
func (c Compactor) load(event Event) (*engine.Transcript, error) {
	model, _ := json.Marshal(event.Model) // a string can always be encoded
	body := fmt.Appendf(nil, `{"model":%s,"messages":%s}`, model, event.Messages)
	t, err := engine.Load(anthropic.Format{}, transcript.FromBytes(body), transcript.Options{})
	if err != nil {
		return nil, err
	}
	t.Meta.Dir = c.Dir
	var calls []string
	for i := range t.Items {
		if t.Items[i].Kind == transcript.Call {
			calls = append(calls, t.Items[i].ID)
		}
	}
	// A mod is shown no more than the newest 4,096 messages, and what it does not hand back is gone.
	if !slices.Equal(slices.Sorted(slices.Values(calls)), slices.Sorted(slices.Values(event.Calls))) {
		return nil, errors.New("the mod was not shown the whole history")
	}
	return t, nil
}
