// Package responses teaches the proxy the OpenAI Responses API, which Codex speaks: how to find the tool results in a
// request, and how to read the provider's answers.
package responses

import (
	"github.com/gobstopper/gobstopper/internal/format/respitem"
	"github.com/gobstopper/gobstopper/internal/format/wire"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Format reads and edits Responses requests.
type Format struct{}

// Name implements [transcript.Format].
func (Format) Name() string { return "responses" }

// Index implements [transcript.Format].
func (Format) Index(doc transcript.Doc, _ transcript.Options) (*transcript.Index, error) {
	var r wire.Request
	return r.Read(doc, "input", func(c *jsonspan.Cursor) {
		var fields respitem.Fields
		start := c.Pos()
		for key := range c.Members() {
			fields.Member(key, c)
		}
		item := fields.Item(c.Since(start).Span())
		r.Meta.Compacting = fields.Type.Is("compaction_trigger")
		r.Meta.Tools = r.Meta.Tools || fields.Type.Is("additional_tools")
		r.Add(item, item.Kind.Answer() && r.AfterAnswer())
	}, func(key []byte, c *jsonspan.Cursor) {
		switch string(key) {
		case "previous_response_id", "conversation":
			r.Meta.Partial = r.Meta.Partial || c.Peek() != 'n'
		}
	})
}
