package archive

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"strconv"

	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// ValueRef is the ref of the JSON value at a span of a stored file. It resolves to the value's text and images.
func ValueRef(file Hash, s transcript.Span) string {
	return fmt.Sprintf("%s:%d+%d", file, s.Off, s.Len)
}

// BytesRef is the ref of a span of a stored file, such as a record. It resolves to those very bytes.
func BytesRef(file Hash, s transcript.Span) string {
	return fmt.Sprintf("%s@%d+%d", file, s.Off, s.Len)
}

var spanRef = regexp.MustCompile(`^([0-9a-f]{16})([:@])(\d{1,18})\+(\d{1,18})$`)

// IsSpanRef reports whether a ref is from [ValueRef] or [BytesRef].
func IsSpanRef(ref string) bool { return spanRef.MatchString(ref) }

// Resolve returns what a ref stands for, whether it is from a marker, [ValueRef] or [BytesRef].
func (a *Archive) Resolve(ctx context.Context, ref string) (Output, error) {
	parts := spanRef.FindStringSubmatch(ref)
	if parts == nil {
		return a.Output(ctx, ref)
	}
	files, err := a.filesNamed(ctx, parts[1])
	if err != nil {
		return Output{}, err
	}
	if len(files) != 1 {
		return Output{}, fmt.Errorf("%s is %w; its snapshot may have been pruned, so search again", ref, ErrNotFound)
	}
	doc, err := a.Read(ctx, files[0])
	if err != nil {
		return Output{}, err
	}
	off, _ := strconv.ParseInt(parts[3], 10, 64) // 18 digits always fit
	length, _ := strconv.ParseInt(parts[4], 10, 64)
	if !limits.SpanFits(0, off, length, doc.Size) {
		return Output{}, fmt.Errorf("%s is %w: it lies outside its file", ref, ErrNotFound)
	}
	raw, err := doc.Bytes(transcript.Span{Off: off, Len: length})
	if err != nil {
		return Output{}, err
	}
	if parts[2] == "@" {
		return Output{Output: content.Output{Text: raw}, Raw: raw, Files: files}, nil
	}
	if bytes.HasSuffix(raw, []byte(`  `)) { // a value ends so only once it has been overwritten
		return Output{}, fmt.Errorf("%s was %w", ref, ErrErased)
	}
	c := jsonspan.New(raw, 0)
	c.Value()
	if c.Finish() != nil {
		return Output{}, fmt.Errorf("%s is %w: no value starts and ends there", ref, ErrNotFound)
	}
	return Output{Output: content.Decode(raw), Raw: raw, Files: files}, nil
}

// filesNamed lists the files whose hash starts with a prefix or, if there are none, those that an erasure has put in their place.
func (a *Archive) filesNamed(ctx context.Context, prefix string) ([]Hash, error) {
	low, high, _ := hashRange(prefix)
	files, err := collect(ctx, a, scanOne[Hash], `SELECT hash FROM files WHERE hash BETWEEN ? AND ?`, low[:], high[:])
	if err != nil || len(files) > 0 || a.format < formatWithBars {
		return files, err
	}
	return collect(ctx, a, scanOne[Hash], `SELECT f.hash FROM replaced r JOIN files f ON f.hash = r.new WHERE r.old BETWEEN ? AND ?`, low[:], high[:])
}

// Holders lists the files in which a marker's ref for this hash finds its output.
func (a *Archive) Holders(ctx context.Context, output Hash) ([]Hash, error) {
	return collect(ctx, a, scanOne[Hash], `SELECT f.hash FROM outputs o JOIN files f ON f.id = o.file WHERE o.hash = ?`, output[:])
}

// HoldersOfRef is Holders for a marker's ref.
func (a *Archive) HoldersOfRef(ctx context.Context, ref string) ([]Hash, error) {
	low, high, ok := hashRange(ref)
	if !ok {
		return nil, nil
	}
	return collect(ctx, a, scanOne[Hash], `SELECT f.hash FROM outputs o JOIN files f ON f.id = o.file WHERE o.hash BETWEEN ? AND ?`, low[:], high[:])
}

// SpansIn lists where a file is known to hold any of these outputs.
func (a *Archive) SpansIn(ctx context.Context, file Hash, outputs []Hash) (spans []transcript.Span, err error) {
	for _, output := range outputs {
		rows, err := a.outputRows(ctx, `WHERE o.hash = ? AND f.hash = ?`, output[:], file[:])
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			spans = append(spans, row.span)
		}
	}
	return spans, nil
}
