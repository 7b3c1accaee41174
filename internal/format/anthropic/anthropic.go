// Package anthropic teaches the proxy the Anthropic Messages API, which Claude Code speaks: how to find the tool
// results in a request, how to leave thinking out of one, and how to read the provider's answers.
package anthropic

import (
	"slices"

	"github.com/gobstopper/gobstopper/internal/client/wording"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/format/blocks"
	"github.com/gobstopper/gobstopper/internal/format/thinking"
	"github.com/gobstopper/gobstopper/internal/format/wire"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Format reads and edits Messages requests.
type Format struct{}

// Name implements [transcript.Format].
func (Format) Name() string { return "anthropic" }

// Index implements [transcript.Format].
func (Format) Index(doc transcript.Doc, _ transcript.Options) (*transcript.Index, error) {
	r := &request{doc: doc}
	index, err := r.Read(doc, "messages", r.readMessage, func(key []byte, c *jsonspan.Cursor) {
		if string(key) == "context_management" {
			r.management = c.Value()
		}
	})
	if err != nil {
		return nil, err
	}
	index.Meta.Thinking = thinking.AnthropicRuleOf(index.Meta.Model)
	for i := range index.Items {
		if item := &index.Items[i]; item.Kind == transcript.Result && item.Span.Off < r.compacted {
			item.Sent, item.ImageTokens = 0, 0
		}
	}
	r.index = index
	r.Builder = transcript.Builder{} // it is done with
	index.Encoder = r
	return index, nil
}

// request is what was found in one request. Once that is indexed, it is its encoder.
type request struct {
	wire.Request
	doc   transcript.Doc
	index *transcript.Index
	// thinkers are the messages that hold thinking.
	thinkers   []thinker
	management jsonspan.Value
	// compacted is the offset of the last summary that the provider wrote. The model is shown nothing before it.
	compacted int64
	// items and spans are those of the message that is being read.
	items []transcript.Item
	spans []transcript.Span
}

// thinker is a message's position, and all of its blocks.
type thinker struct {
	message int
	blocks  []transcript.Span
}

func (r *request) readMessage(c *jsonspan.Cursor) {
	var role jsonspan.Value
	r.items, r.spans = r.items[:0], r.spans[:0]
	for key := range c.Members() {
		switch string(key) {
		case "role":
			role = c.Value()
		case "content":
			r.readContent(c)
		}
	}
	if slices.ContainsFunc(r.items, func(item transcript.Item) bool { return item.Kind == transcript.Thinking }) {
		r.thinkers = append(r.thinkers, thinker{len(r.Elements), slices.Clone(r.spans)})
	}
	begun := false
	for _, item := range r.items {
		switch {
		case role.Is("assistant"):
		case item.Kind != transcript.Text:
		case role.Is("user"):
			item.Kind = r.userKind(item)
		default:
			item.Kind = transcript.Context
		}
		r.Add(item, begun)
		begun = begun || item.Kind != transcript.Result && item.Kind != transcript.Context
	}
}

func (r *request) readContent(c *jsonspan.Cursor) {
	r.items, r.spans = r.items[:0], r.spans[:0]
	if c.Peek() != '[' {
		r.items, _ = blocks.Append(r.items, c)
		return
	}
	for range c.Elements() {
		if !limits.PlanFits(0, len(r.items)) {
			continue // one more is enough to have the request refused
		}
		start := c.Pos()
		item, text := blocks.Read(c)
		block := c.Since(start)
		r.items = append(r.items, item)
		r.spans = append(r.spans, block.Span())
		// A compaction that failed has no content, and counts for nothing.
		if item.Kind == transcript.Text && text.Raw == nil && item.Bytes > 0 && block.Get("type").Is("compaction") {
			r.compacted = start
		}
	}
}

// userKind tells what a person wrote from what Claude Code adds in their role.
func (r *request) userKind(item transcript.Item) transcript.Kind {
	raw, _ := r.doc.Bytes(item.Span) // the span was just read from this document
	if wording.IsClaudeContext(content.Head(jsonspan.Value{Raw: raw})) {
		return transcript.Context
	}
	return transcript.Prompt
}
