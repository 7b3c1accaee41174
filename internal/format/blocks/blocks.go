// Package blocks reads the content of an Anthropic message: its text, thinking, tool calls and
// tool results. That content is the same in an API request and in a record of a Claude Code
// session, so both formats index it through this package.
package blocks

import (
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Append reads the content at the cursor and appends one item for each block, or one for a plain string.
// Whatever is not thinking, a call or a result has the kind Text until the caller, who knows the
// role, says otherwise. It also returns the first text. Once items is past the limit on a history, the
// rest is skipped: that is enough to have the history refused, and a short block takes far more memory than text.
func Append(items []transcript.Item, c *jsonspan.Cursor) ([]transcript.Item, jsonspan.Value) {
	if c.Peek() == '"' {
		text := c.Value()
		return append(items, textItem(text)), text
	}
	var first jsonspan.Value
	for range c.Elements() {
		if !limits.PlanFits(0, len(items)) {
			continue
		}
		item, text := Read(c)
		items = append(items, item)
		if first.Raw == nil {
			first = text
		}
	}
	return items, first
}

// Read reads the block at the cursor. For a text block it also returns the text.
// The span of a thinking block is the whole block.
func Read(c *jsonspan.Cursor) (transcript.Item, jsonspan.Value) {
	var kind, text, thinking, id, name, input, callID jsonspan.Value
	var output content.Shape
	var failed bool
	start := c.Pos()
	for key := range c.Members() {
		switch string(key) {
		case "type":
			kind = c.Value()
		case "text":
			text = c.Value()
		case "thinking":
			thinking = c.Value()
		case "id":
			id = c.Value()
		case "name":
			name = c.Value()
		case "input":
			input = c.Value()
		case "tool_use_id":
			callID = c.Value()
		case "content":
			output = content.Measure(c)
		case "is_error":
			failed = c.Value().Bool()
		}
	}
	block := c.Since(start)
	item := transcript.Item{Kind: transcript.Text, Span: block.Span()}
	switch string(kind.Text()) {
	case "text":
		return textItem(text), text
	case "thinking", "redacted_thinking":
		item.Kind = transcript.Thinking
		item.Bytes = thinking.TextLen()
	case "tool_use":
		item = content.Call(id.String(), name.String(), input)
	case "tool_result":
		item = output.Result(callID.String())
		item.Failed = failed
	case "image":
		item.ImageTokens = content.ImageTokens(block)
	default: // a server's own call or result, or a document: the encoded ones say nothing by their length
		item.Bytes = int64(len(input.Raw)) + output.Bytes
	}
	return item, jsonspan.Value{}
}

func textItem(text jsonspan.Value) transcript.Item {
	return transcript.Item{Kind: transcript.Text, Span: text.Span(), Bytes: text.TextLen()}
}

// Signature returns what the provider signed a thinking block with. A redacted block has only its data.
func Signature(block []byte) []byte {
	var signature []byte
	c := jsonspan.New(block, 0)
	for key := range c.Members() {
		if string(key) == "signature" || string(key) == "data" {
			signature = c.Value().AppendText(signature)
		}
	}
	return signature
}
