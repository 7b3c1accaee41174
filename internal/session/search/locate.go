package search

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/format/devin"
	"github.com/gobstopper/gobstopper/internal/format/jsonl"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// A large session is indexed only in a window that ends with the line in question, so that a hit costs the same in a
// session of any size. A window serves earlier lines too, as long as it holds some of what led to them.
const (
	window = 1 << 20
	leadIn = window / 4
)

// locator finds the items on the lines of a document, which are asked for from last to first.
type locator struct {
	doc    transcript.Doc
	format transcript.Format
	// items are sorted by offset. They serve the lines that start at or after from.
	items []transcript.Item
	from  int64
}

func newLocator(doc transcript.Doc, t *target) (*locator, error) {
	switch {
	case t.rows && devin.IsRows(doc):
		items, err := devin.Abandoned(doc)
		return &locator{items: items}, err
	case t.format == nil:
		return &locator{items: t.items}, nil
	}
	return &locator{doc: doc, format: t.format, from: doc.Size}, nil
}

// itemsOn returns the items that overlap a line.
func (l *locator) itemsOn(line transcript.Span) ([]transcript.Item, error) {
	if line.Off < l.from && line.Off > 2*window {
		if err := l.indexWindow(line); err != nil {
			return nil, err
		}
	}
	lacksCall := func(item transcript.Item) bool { return item.Kind == transcript.Result && item.Tool == "" }
	if line.Off < l.from || l.from > 0 && slices.ContainsFunc(l.overlapping(line), lacksCall) {
		if err := l.index(l.doc, 0, 0); err != nil {
			return nil, err
		}
		l.from = 0
	}
	return l.overlapping(line), nil
}

func (l *locator) overlapping(line transcript.Span) []transcript.Item {
	first, _ := slices.BinarySearchFunc(l.items, line.Off+1, func(item transcript.Item, off int64) int { return cmp.Compare(item.Span.End(), off) })
	last := first
	for last < len(l.items) && l.items[last].Span.Off < line.End() {
		last++
	}
	return l.items[first:last]
}

// indexWindow indexes the document's first record, which may say how the rest is laid out, and the lines that lead
// up to this one. If that gives nothing, as for a document that is not made of lines, the line is still not served.
func (l *locator) indexWindow(line transcript.Span) error {
	header := jsonl.NewScanner(l.doc.Slice(transcript.Span{Len: window}))
	header.Scan()
	if header.Err() != nil || header.Next == window {
		return header.Err()
	}
	partial, err := bufio.NewReader(io.NewSectionReader(l.doc, line.Off-window, window)).ReadBytes('\n')
	if err != nil {
		return err
	}
	start := line.Off - window + int64(len(partial))
	firstRecord := l.doc.Slice(transcript.Span{Len: header.Next})
	recent := l.doc.Slice(transcript.Span{Off: start, Len: line.End() - start})
	doc := transcript.Join(firstRecord, recent)
	if err := l.index(doc, header.Next, start-header.Next); err != nil || len(l.items) == 0 {
		return err
	}
	l.from = min(start+leadIn, line.Off)
	return nil
}

// index keeps the items of doc that lie at or after skip, moved by shift.
// A document that its format refuses has none, and its hits are records.
func (l *locator) index(doc transcript.Doc, skip, shift int64) error {
	l.items = nil
	index, err := l.format.Index(doc, transcript.Options{Past: true})
	if errors.Is(err, archive.ErrDamaged) || errors.Is(err, context.Canceled) {
		return err
	}
	if index == nil {
		return nil
	}
	for _, item := range index.EveryItem() {
		if item.Span.Off >= skip {
			item.Span.Off += shift
			l.items = append(l.items, item)
		}
	}
	return nil
}
