// Package respitem reads an item of the OpenAI Responses API: a message, reasoning, a tool call
// or its output. An item is the same in an API request and in a record of a Codex session, so
// both formats index it through this package.
package respitem

import (
	"cmp"

	"github.com/gobstopper/gobstopper/internal/client/wording"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Fields gathers the members of one item, which may come in any order and among others.
type Fields struct {
	Type, ID, CallID         jsonspan.Value
	role, name, input, tools jsonspan.Value
	Content                  content.Shape
	output, summary          content.Shape
}

// Read reads the item at the cursor.
func Read(c *jsonspan.Cursor) (transcript.Item, *Fields) {
	f := new(Fields)
	start := c.Pos()
	for key := range c.Members() {
		f.Member(key, c)
	}
	return f.Item(c.Since(start).Span()), f
}

// Member reads the value at the cursor if key is one of an item's.
func (f *Fields) Member(key []byte, c *jsonspan.Cursor) {
	switch string(key) {
	case "type":
		f.Type = c.Value()
	case "id":
		f.ID = c.Value()
	case "call_id":
		f.CallID = c.Value()
	case "role":
		f.role = c.Value()
	case "name":
		f.name = c.Value()
	case "arguments", "input", "action":
		f.input = c.Value()
	case "tools":
		f.tools = c.Value()
	case "content":
		f.Content = content.Measure(c)
	case "output":
		f.output = content.Measure(c)
	case "summary":
		f.summary = content.Measure(c)
	}
}

// Item interprets the fields of the item that lies at whole. An item of an unknown type is Context.
func (f *Fields) Item(whole transcript.Span) transcript.Item {
	kind := string(f.Type.Text())
	switch kind {
	case "message", "":
		return f.Content.Item(f.messageKind())
	case "agent_message":
		return f.Content.Item(transcript.Prompt)
	case "reasoning":
		return transcript.Item{Kind: transcript.Thinking, Span: whole, Bytes: f.summary.Bytes + f.Content.Bytes}
	case "function_call", "custom_tool_call", "local_shell_call", "tool_search_call":
		return content.Call(f.CallID.String(), cmp.Or(f.name.String(), kind), f.input)
	case "function_call_output", "custom_tool_call_output", "local_shell_call_output":
		return f.output.Result(f.CallID.String())
	case "tool_search_output":
		return transcript.Item{
			Kind:  transcript.Result,
			Keep:  transcript.KeepToolReference,
			ID:    f.CallID.String(),
			Span:  f.tools.Span(),
			Bytes: int64(len(f.tools.Raw)),
		}
	case "web_search_call", "image_generation_call":
		return transcript.Item{Kind: transcript.Text, Span: whole, Bytes: int64(len(f.input.Raw))}
	}
	return transcript.Item{Kind: transcript.Context, Span: whole, Bytes: int64(len(f.tools.Raw))}
}

func (f *Fields) messageKind() transcript.Kind {
	if f.role.Is("assistant") {
		return transcript.Text
	}
	if f.role.Is("user") && !wording.IsCodexContext(content.Head(f.Content.First)) {
		return transcript.Prompt
	}
	return transcript.Context
}
