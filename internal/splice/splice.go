// Package splice writes the edited form of a session or a request without disturbing what
// was not edited. It streams the source to a writer and swaps in the byte ranges that a plan
// replaces. It takes only a plan that package admit has checked.
package splice

import (
	"bufio"
	"context"
	"io"
	"sync"

	"github.com/gobstopper/gobstopper/internal/admit"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

const bufferBytes = 256 << 10

type buffers struct {
	in  []byte
	out *bufio.Writer
}

// bufferPool saves a proxy from allocating buffers for every request.
var bufferPool = sync.Pool{New: func() any {
	return &buffers{in: make([]byte, bufferBytes), out: bufio.NewWriterSize(nil, bufferBytes)}
}}

// Write streams the patched document to w. Every byte outside the patches is copied as it is.
func Write(ctx context.Context, w io.Writer, plan *admit.Plan) error {
	doc := plan.Doc()
	b := bufferPool.Get().(*buffers)
	source := window{doc: doc, buffer: b.in}
	out := b.out
	out.Reset(w)
	defer func() {
		out.Reset(nil)
		bufferPool.Put(b)
	}()
	var from int64
	for patch := range plan.Patches() {
		if err := source.copy(ctx, out, from, patch.Span.Off); err != nil {
			return err
		}
		if _, err := out.Write(patch.Data); err != nil {
			return err
		}
		from = patch.Span.End()
	}
	if err := source.copy(ctx, out, from, doc.Size); err != nil {
		return err
	}
	return out.Flush()
}

// window reads a document forward in large pieces, however close together the patches are.
type window struct {
	doc      transcript.Doc
	buffer   []byte
	buffered transcript.Span
}

func (w *window) copy(ctx context.Context, out io.Writer, from, to int64) error {
	for from < to {
		if from >= w.buffered.End() {
			if err := ctx.Err(); err != nil {
				return err
			}
			w.buffered = transcript.Span{Off: from, Len: min(int64(len(w.buffer)), w.doc.Size-from)}
			if err := w.doc.Fill(w.buffer[:w.buffered.Len], from); err != nil {
				return err
			}
		}
		end := min(to, w.buffered.End())
		if _, err := out.Write(w.buffer[from-w.buffered.Off : end-w.buffered.Off]); err != nil {
			return err
		}
		from = end
	}
	return nil
}
