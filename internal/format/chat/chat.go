// Package chat teaches the proxy the OpenAI Chat Completions API, which opencode and most gateways speak: how to find
// the tool results in a request, and how to read the provider's answers.
package chat

import (
	"bytes"
	"slices"

	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/format/wire"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// mediaOpening starts the message in which opencode passes on a tool's images, in a person's role.
const mediaOpening = "Attached media from tool result"

// Format reads and edits Chat Completions requests.
type Format struct{}

// Name implements [transcript.Format].
func (Format) Name() string { return "chat" }

// Index implements [transcript.Format].
func (Format) Index(doc transcript.Doc, _ transcript.Options) (*transcript.Index, error) {
	var r wire.Request
	var items []transcript.Item
	index, err := r.Read(doc, "messages", func(c *jsonspan.Cursor) {
		items = readMessage(items[:0], c)
		for i, item := range items {
			r.Add(item, i > 0)
		}
	}, func([]byte, *jsonspan.Cursor) {})
	if err != nil {
		return nil, err
	}
	index.Encoder = encoder{Encoder: wire.Encoder{Doc: doc, Index: index}, messages: r.Elements}
	return index, nil
}

// readMessage reads a message's items into room, which is empty.
func readMessage(room []transcript.Item, c *jsonspan.Cursor) []transcript.Item {
	var role, callID jsonspan.Value
	var body content.Shape
	var thought thought
	items := room
	for key := range c.Members() {
		switch string(key) {
		case "role":
			role = c.Value()
		case "tool_call_id":
			callID = c.Value()
		case "content":
			body = content.Measure(c)
		case "tool_calls":
			for range c.Elements() {
				if limits.PlanFits(0, len(items)) { // one more is enough to have the request refused
					items = append(items, readCall(c))
				}
			}
		default:
			thought.member(key, c)
		}
	}
	switch {
	case role.Is("tool"), role.Is("function"):
		return append(room, body.Result(callID.String()))
	case role.Is("user") && !bytes.HasPrefix(content.Head(body.First), []byte(mediaOpening)):
		return append(room, body.Item(transcript.Prompt))
	case !role.Is("assistant"):
		return append(room, body.Item(transcript.Context))
	}
	if body.Bytes > 0 || !thought.found() && len(items) == 0 {
		items = slices.Insert(items, 0, body.Item(transcript.Text))
	}
	if thought.found() {
		items = slices.Insert(items, 0, thought.Item)
	}
	return items
}

func readCall(c *jsonspan.Cursor) transcript.Item {
	var id, name, input jsonspan.Value
	for key := range c.Members() {
		switch string(key) {
		case "id":
			id = c.Value()
		case "function", "custom":
			for key := range c.Members() {
				switch string(key) {
				case "name":
					name = c.Value()
				case "arguments", "input":
					input = c.Value()
				}
			}
		}
	}
	return content.Call(id.String(), name.String(), input)
}
