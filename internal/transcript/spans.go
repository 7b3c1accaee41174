package transcript

import "slices"

const (
	// longestGap is about as many bytes as can be copied in the time of one more read of a file.
	longestGap = 8 << 10
	// longestRead keeps what is read at once in the processor's cache.
	longestRead = 128 << 10
)

// SpanReader reads many small spans of a document, those that lie close together at once. The zero value is ready to use.
type SpanReader struct{ buffer []byte }

// Each calls visit with the position and the bytes of each span in turn. It must not change or keep them.
func (r *SpanReader) Each(doc Doc, spans []Span, visit func(n int, raw []byte)) error {
	for n := 0; n < len(spans); {
		whole, count := firstNeighbours(spans[n:])
		data, err := r.read(doc, whole)
		if err != nil {
			return err
		}
		for end := n + count; n < end; n++ {
			visit(n, data[spans[n].Off-whole.Off:][:spans[n].Len])
		}
	}
	return nil
}

func (r *SpanReader) read(doc Doc, span Span) ([]byte, error) {
	if span.Len == 0 {
		return nil, nil
	}
	if _, inMemory := doc.ReaderAt.(memory); inMemory {
		return doc.Bytes(span)
	}
	r.buffer = slices.Grow(r.buffer[:0], int(span.Len))[:span.Len]
	return r.buffer, doc.Fill(r.buffer, span.Off)
}

// firstNeighbours gives the span that covers the first few, and how many those are.
func firstNeighbours(spans []Span) (whole Span, count int) {
	whole = spans[0]
	for count = 1; count < len(spans); count++ {
		start := min(whole.Off, spans[count].Off)
		wider := Span{Off: start, Len: max(whole.End(), spans[count].End()) - start}
		if wider.Len > longestRead || wider.Len > whole.Len+spans[count].Len+longestGap {
			break
		}
		whole = wider
	}
	return whole, count
}
