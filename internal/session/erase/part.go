package erase

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// note stands in a session in the place of what was erased.
const note = `"[erased from gobstopper's archive]"`

// part is one file of a session.
type part struct {
	// name is that of a side file, and otherwise "".
	name string
	doc  transcript.Doc
	// items are by offset. isIndexed is unset if the session's format can't read the file.
	items     []transcript.Item
	isIndexed bool

	patches []transcript.Patch
	// isDropped is set for a side file that is the output.
	isDropped bool
}

// newPart indexes a file, unless it is plain text. format may be nil.
func newPart(name string, doc transcript.Doc, format transcript.Format) (*part, error) {
	p := &part{name: name, doc: doc}
	if format == nil || p.isPlain() {
		return p, nil
	}
	index, err := format.Index(doc, transcript.Options{Past: true})
	if errors.Is(err, archive.ErrDamaged) || errors.Is(err, context.Canceled) {
		return nil, err
	}
	if index != nil && (index.Meta.ID != "" || len(index.Items) > 0) {
		p.items = index.EveryItem()
		p.isIndexed = true
	}
	return p, nil
}

func (p *part) isPlain() bool { return p.name != "" && !strings.EqualFold(path.Ext(p.name), ".jsonl") }

func (p *part) isChanged() bool { return p.isDropped || len(p.patches) > 0 }

// addResults adds the results at these spans, unless the format has found them.
func (p *part) addResults(spans []transcript.Span) {
	for _, span := range spans {
		if at, known := p.itemAt(span.Off); !known {
			p.items = slices.Insert(p.items, at, transcript.Item{Kind: transcript.Result, Span: span})
		}
	}
}

// itemAt returns the position of the item that holds an offset, or else where one would be.
func (p *part) itemAt(off int64) (position int, found bool) {
	at, _ := slices.BinarySearchFunc(p.items, off+1, func(item transcript.Item, off int64) int { return cmp.Compare(item.Span.End(), off) })
	return at, at < len(p.items) && p.items[at].Span.Off <= off
}

// eachResult reads the results, of which a plain file is one. ref is set for a marker, and is that of its output.
func (p *part) eachResult(visit func(item *transcript.Item, output content.Output, ref string)) error {
	if p.isPlain() {
		text, err := p.doc.Bytes(p.doc.Whole())
		if len(text) > 0 && err == nil {
			visit(&transcript.Item{ID: p.name}, content.Output{Text: text}, "")
		}
		return err
	}
	for i := range p.items {
		item := &p.items[i]
		if item.Kind != transcript.Result {
			continue
		}
		output, err := content.Read(p.doc, item)
		if err != nil {
			return err
		}
		ref, _ := marker.RefIn(output.Text)
		visit(item, output, ref)
	}
	return nil
}

// blank works out how to take what is barred out of a session's files. It returns the refs of the outputs that they held or quoted.
func blank(parts []*part, bars archive.Bars) (refs []string, err error) {
	var outputs []content.Output
	for _, p := range parts {
		err := p.eachResult(func(item *transcript.Item, output content.Output, ref string) {
			switch {
			case ref != "" && bars[archive.MarkerBar(ref)]:
				p.blankOutline(item.Span, string(output.Text))
				refs = append(refs, ref)
			case ref == "" && bars.HasOutput(item.ID, output):
				p.blankResult(item.Span)
				outputs = append(outputs, output)
				refs = append(refs, marker.Ref(output.Hash()))
			}
		})
		if err != nil {
			return nil, err
		}
	}
	for _, p := range parts {
		if err := p.blankCopies(outputs); err != nil {
			return nil, err
		}
		slices.SortFunc(p.patches, func(a, b transcript.Patch) int { return cmp.Compare(a.Span.Off, b.Span.Off) })
	}
	return slices.Compact(slices.Sorted(slices.Values(refs))), nil
}

func (p *part) blankResult(span transcript.Span) {
	if p.isPlain() {
		p.isDropped = true
		return
	}
	p.overwrite(span)
}

func (p *part) blankOutline(span transcript.Span, text string) {
	short := marker.WithoutOutline(text)
	quoted := jsonspan.Quote(short)
	if short != text && int64(len(quoted)) <= span.Len {
		p.patches = append(p.patches, transcript.Overwrite(span, string(quoted)))
	}
}

// overwrite puts the note in the place of a JSON value or, where it does not fit, an empty string.
func (p *part) overwrite(span transcript.Span) {
	value := note
	if span.Len < int64(len(note)) {
		value = `""`
	}
	if span.Len >= int64(len(value)) {
		p.patches = append(p.patches, transcript.Overwrite(span, value))
	}
}

// isNamedBy reports whether an output is only the start of this side file, to which it refers for the rest.
func (p *part) isNamedBy(output content.Output) bool {
	return strings.Contains(p.name, "tool-results/") && bytes.Contains(output.Text, []byte(path.Base(p.name)))
}

// pathOfDoc is where a snapshot belongs once its document stands in for a source that can't be patched.
func pathOfDoc(source string) string { return strings.TrimSuffix(source, ".zst") }
