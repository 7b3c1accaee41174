package admit

import (
	"cmp"
	"iter"
	"slices"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Plan is a selection as patches to one document. The patches are sorted, apart, inside the
// document, and clear of every live item that the selection does not name.
type Plan struct {
	doc     transcript.Doc
	change  transcript.Change
	patches []transcript.Patch
}

// Encode has the format write the selection, and checks what it wrote. as is nil for a request.
func (s *Selection) Encode(as *transcript.Copy) (*Plan, error) {
	doc, index := s.gate.doc, s.gate.index
	change := s.change
	change.Copy = as
	patches, err := index.Encoder.Encode(change)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(patches, func(a, b transcript.Patch) int {
		return cmp.Or(cmp.Compare(a.Span.Off, b.Span.Off), cmp.Compare(a.Span.Len, b.Span.Len))
	})
	ends := make([]int64, len(patches))
	var from int64
	for i, p := range patches {
		if !limits.SpanFits(from, p.Span.Off, p.Span.Len, doc.Size) {
			return nil, refuse(Spans, "the patch at offset %d overlaps another or leaves the document", p.Span.Off)
		}
		from = p.Span.End()
		ends[i] = from
	}
	named := make([]bool, len(index.Items))
	for _, r := range change.Replace {
		named[r.Item] = true
	}
	for _, i := range change.Withhold {
		named[i] = true
	}
	for i := range index.Items {
		span := index.Items[i].Span
		if next := limits.Find(ends, span.Off); !named[i] && next < len(patches) && patches[next].Span.Off < span.End() {
			return nil, refuse(OnlyOutput, "the patch at offset %d touches an item that the plan does not name", patches[next].Span.Off)
		}
	}
	return &Plan{doc, change, patches}, nil
}

// Doc is the document that the plan was admitted for.
func (p *Plan) Doc() transcript.Doc { return p.doc }

// Change is what the patches are meant to do. The caller must not alter it.
func (p *Plan) Change() transcript.Change { return p.change }

// Patches yields the patches in document order.
func (p *Plan) Patches() iter.Seq[transcript.Patch] { return slices.Values(p.patches) }

// Size is the length of the document once it is patched.
func (p *Plan) Size() int64 {
	size := p.doc.Size
	for _, patch := range p.patches {
		size += int64(len(patch.Data)) - patch.Span.Len
	}
	return size
}
