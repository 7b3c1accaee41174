// Package wire holds what the model APIs have in common, so that a package for one API has only what sets it apart.
// Such a package implements [Dialect]. In each API a request is one JSON object that has the history in one of its
// members, which [Request] reads.
package wire

import (
	"errors"
	"fmt"

	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/format/thinking"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// ErrTooLarge refuses a request past the limit on its size.
var ErrTooLarge = fmt.Errorf("the request is larger than %d MiB, which is the limit", limits.MaxLineBytes>>20)

// Request is a request on its way to being an index.
type Request struct {
	transcript.Builder
	Meta transcript.Meta
	// Elements are those of the member that holds the history.
	Elements []transcript.Span
}

// Read indexes a request, and leaves its encoder to the caller.
// history names the member that holds the history, which read adds to r with the cursor at each element in turn.
// other is offered every member that is not common to all formats.
func (r *Request) Read(doc transcript.Doc, history string, read func(*jsonspan.Cursor), other func([]byte, *jsonspan.Cursor)) (*transcript.Index, error) {
	if !limits.LineFits(doc.Size) {
		return nil, ErrTooLarge
	}
	data, err := doc.Bytes(doc.Whole())
	if err != nil {
		return nil, err
	}
	c, histories := jsonspan.New(data, 0), 0
	// A small request is given room for small items, as it has once it is cut.
	const usualItemBytes, smallItemBytes, fewItems = 512, 96, 2048
	r.Grow(min(max(len(data)/usualItemBytes, min(len(data)/smallItemBytes, fewItems)), limits.MaxItems/10))
	var fixed []transcript.Item
	for key := range c.Members() {
		switch string(key) {
		case history:
			histories++
			if c.Peek() == '"' {
				prompt := content.Measure(c)
				r.Add(prompt.Item(transcript.Prompt), false)
				continue
			}
			for range c.Elements() {
				if !limits.PlanFits(0, r.Len()) {
					return nil, transcript.ErrTooManyItems
				}
				start := c.Pos()
				read(c)
				r.Elements = append(r.Elements, c.Since(start).Span())
			}
		case "model":
			r.Meta.Model = c.Value().String()
		case "tools", "system", "instructions":
			r.Meta.Tools = r.Meta.Tools || string(key) == "tools"
			value := c.Value()
			fixed = append(fixed, transcript.Item{Kind: transcript.Context, Span: value.Span(), Bytes: int64(len(value.Raw))})
		default:
			other(key, c)
		}
	}
	if err := c.Finish(); err != nil {
		return nil, fmt.Errorf("%w: %w", transcript.ErrForeign, err)
	}
	if histories != 1 {
		return nil, fmt.Errorf("%w: it needs exactly one %q", transcript.ErrForeign, history)
	}
	r.Prepend(fixed)
	segment, err := r.Live()
	if err != nil {
		return nil, err
	}
	r.Meta.Thinking = thinking.RuleOf(r.Meta.Model)
	return &transcript.Index{Segment: segment, Meta: r.Meta}, nil
}

// Encoder writes the change that is the same in every request: results replaced by text. Thinking is left to each API.
type Encoder struct {
	Doc   transcript.Doc
	Index *transcript.Index
}

// Encode implements [transcript.Encoder].
func (e Encoder) Encode(change transcript.Change) ([]transcript.Patch, error) {
	switch {
	case change.Copy != nil || change.Summary != "":
		return nil, errors.New("a request can't be copied or take a summary; only a saved session can")
	case change.Cache != nil:
		return nil, errors.New("only a request to Anthropic can take a cache edit")
	}
	patches := content.Patches(e.Index.Items, change.Replace)
	for i, patch := range patches {
		replaced, err := e.Doc.Bytes(patch.Span)
		if err != nil {
			return nil, err
		}
		patches[i].Data = keepingCacheMark(replaced, patch.Data)
	}
	return patches, nil
}
