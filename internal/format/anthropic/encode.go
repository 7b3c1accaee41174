package anthropic

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/gobstopper/gobstopper/internal/format/wire"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Encode implements [transcript.Encoder].
func (r *request) Encode(change transcript.Change) ([]transcript.Patch, error) {
	cache := change.Cache
	change.Cache = nil
	patches, err := wire.Encoder{Doc: r.doc, Index: r.index}.Encode(change)
	if err != nil {
		return nil, err
	}
	patches = append(patches, r.withhold(change.Withhold)...)
	if cache == nil {
		return patches, nil
	}
	more, err := r.clearResults(cache)
	return append(patches, more...), err
}

// withhold takes thinking blocks out. A message that would be left empty, which the provider refuses, goes with them.
func (r *request) withhold(positions []int) []transcript.Patch {
	if len(positions) == 0 {
		return nil
	}
	gone := make(map[transcript.Span]bool, len(positions))
	for _, i := range positions {
		gone[r.index.Items[i].Span] = true
	}
	var patches []transcript.Patch
	emptied := make([]bool, len(r.Elements))
	for _, thinker := range r.thinkers {
		m, blocks := thinker.message, thinker.blocks
		removed := jsonspan.Remove(blocks, func(i int) bool { return gone[blocks[i]] })
		emptied[m] = len(removed) > 0 && len(removed) == len(blocks)
		if !emptied[m] {
			patches = append(patches, removed...)
		}
	}
	return append(patches, jsonspan.Remove(r.Elements, func(m int) bool { return emptied[m] })...)
}

type amount struct {
	Type  string `json:"type"`
	Value int64  `json:"value"`
}

type clearToolUses struct {
	Type    string   `json:"type"`
	Trigger amount   `json:"trigger"`
	Keep    amount   `json:"keep"`
	AtLeast amount   `json:"clear_at_least"`
	Exclude []string `json:"exclude_tools,omitempty"`
}

// clearResults adds the edit with which the provider clears old results, after the client's own edits.
// It adds nothing if the client has asked for that already.
func (r *request) clearResults(cache *transcript.CacheEdit) ([]transcript.Patch, error) {
	const editType = "clear_tool_uses_20250919"
	edit, err := json.Marshal(clearToolUses{
		Type:    editType,
		Trigger: amount{"input_tokens", cache.Trigger},
		Keep:    amount{"tool_uses", int64(cache.KeepRecent)},
		AtLeast: amount{"input_tokens", cache.AtLeast},
		Exclude: cache.Exclude,
	})
	if err != nil {
		return nil, err
	}
	edits := r.management.Get("edits")
	c := edits.Cursor()
	for range c.Elements() {
		if c.Value().Get("type").Is(editType) {
			return nil, nil
		}
	}
	list := slices.Concat([]byte(`"edits":[`), edit, []byte("]"))
	switch {
	case edits.Raw != nil && edits.Raw[0] == '[':
		return appendTo(edits, edit), nil
	case r.management.Raw == nil:
		data, err := r.doc.Bytes(r.doc.Whole())
		return appendTo(jsonspan.Value{Raw: data}, slices.Concat([]byte(`"context_management":{`), list, []byte("}"))), err
	case r.management.Raw[0] == 'n':
		return []transcript.Patch{{Span: r.management.Span(), Data: slices.Concat([]byte("{"), list, []byte("}"))}}, nil
	case r.management.Raw[0] == '{' && edits.Raw == nil:
		return appendTo(r.management, list), nil
	}
	return nil, errors.New("the request's context_management is of an unknown shape")
}

// appendTo makes data the last element of an array, or the last member of an object.
func appendTo(container jsonspan.Value, data []byte) []transcript.Patch {
	const space = " \t\r\n"
	whole := bytes.TrimRight(container.Raw, space)
	open := bytes.TrimRight(whole[:len(whole)-1], space)
	if last := open[len(open)-1]; last != '[' && last != '{' {
		data = slices.Concat([]byte(","), data)
	}
	return []transcript.Patch{{Span: transcript.Span{Off: container.Off + int64(len(open))}, Data: data}}
}
