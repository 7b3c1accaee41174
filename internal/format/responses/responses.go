// Package responses teaches the proxy the OpenAI Responses API, which Codex speaks: how to find the tool results in a
// request, and how to read the provider's answers.
package responses

import (
	"github.com/gobstopper/gobstopper/internal/content"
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
	index, err := r.Read(doc, "input", func(c *jsonspan.Cursor) {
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
	if err != nil {
		return nil, err
	}
	index.Encoder = encoder{Encoder: wire.Encoder{Doc: doc, Index: index}, input: r.Elements}
	return index, nil
}

// Signature implements [transcript.SignedThinking]. Reasoning that has none is known by its text.
func (Format) Signature(item []byte) []byte {
	reasoning := jsonspan.Value{Raw: item}
	if signature := reasoning.Get("encrypted_content").Text(); len(signature) > 0 {
		return signature
	}
	return append(content.Words(reasoning.Get("summary").Raw), content.Words(reasoning.Get("content").Raw)...)
}

// encoder also takes reasoning items out of the request's input.
type encoder struct {
	wire.Encoder
	input []transcript.Span
}

// Encode implements [transcript.Encoder].
func (e encoder) Encode(change transcript.Change) ([]transcript.Patch, error) {
	patches, err := e.Encoder.Encode(change)
	if err != nil || len(change.Withhold) == 0 {
		return patches, err
	}
	withheld := make(map[transcript.Span]bool, len(change.Withhold))
	for _, i := range change.Withhold {
		withheld[e.Index.Items[i].Span] = true
	}
	return append(patches, jsonspan.Remove(e.input, func(n int) bool { return withheld[e.input[n]] })...), nil
}
