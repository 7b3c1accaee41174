package session

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// The library gives a host's archive only a reader of the session's bytes. Gobstopper's own archive needs more: the
// side files, and where each elided output lies. A host's code may stand between the two and wrap the reader or replace
// the context, so the whole snapshot is attached to both, and either is enough.

type snapshotKey struct{}

type snapshotReader struct {
	io.Reader
	snapshot transcript.Snapshot
}

// AttachSnapshot returns a context and a reader of the snapshot's source, from which [AttachedSnapshot] gets the snapshot back.
func AttachSnapshot(ctx context.Context, snapshot transcript.Snapshot) (context.Context, io.Reader) {
	return context.WithValue(ctx, snapshotKey{}, snapshot), &snapshotReader{snapshot.Source.Reader(), snapshot}
}

// AttachedSnapshot returns the snapshot that source or ctx holds. Any reader but the one from [AttachSnapshot]
// is read to its end, and must give the snapshot's bytes.
func AttachedSnapshot(ctx context.Context, source io.Reader) (transcript.Snapshot, error) {
	if own, ok := source.(*snapshotReader); ok {
		return own.snapshot, nil
	}
	snapshot, ok := ctx.Value(snapshotKey{}).(transcript.Snapshot)
	if !ok || source == nil {
		return transcript.Snapshot{}, errors.New("Snapshot.Source must be the one that Compact gave, or wrap it and come with Compact's context")
	}
	comparison := &comparingWriter{ctx: ctx, want: snapshot.Source}
	if _, err := io.Copy(comparison, source); err != nil {
		return transcript.Snapshot{}, fmt.Errorf("Snapshot.Source: %w", err)
	}
	if comparison.written < snapshot.Source.Size {
		return transcript.Snapshot{}, fmt.Errorf("Snapshot.Source: %w: it ends after %d of %d", errOtherBytes, comparison.written, snapshot.Source.Size)
	}
	return snapshot, nil
}

var errOtherBytes = errors.New("its bytes differ from the session's")

// comparingWriter fails as soon as what is written to it is not the start of a document.
type comparingWriter struct {
	ctx     context.Context
	want    transcript.Doc
	written int64
}

func (w *comparingWriter) Write(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	span := transcript.Span{Off: w.written, Len: int64(len(p))}
	if span.End() > w.want.Size {
		return 0, fmt.Errorf("%w: it has more than %d", errOtherBytes, w.want.Size)
	}
	want, err := w.want.Bytes(span)
	if err != nil {
		return 0, err
	}
	if !bytes.Equal(p, want) {
		return 0, errOtherBytes
	}
	w.written = span.End()
	return len(p), nil
}
