package archive

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Output is an elided output, checked against its hash.
type Output struct {
	content.Output
	// Raw is the JSON value as the session or the request had it.
	Raw []byte
	// Files are the stored files that hold it.
	Files []Hash
}

// outputSpan is where in a file an output lies.
type outputSpan struct {
	hash Hash
	span transcript.Span
}

// insertOutputs writes its rows in key order and several at a time, since a large session has thousands.
func insertOutputs(tx *sql.Tx, id int64, file File, places []outputSpan) error {
	const perStatement = 16
	slices.SortFunc(places, func(a, b outputSpan) int { return a.hash.compare(b.hash) })
	var insert *sql.Stmt
	args := make([]any, 0, 1+3*perStatement)
	for batch := range slices.Chunk(places, perStatement) {
		var err error
		if insert == nil || len(batch) < perStatement {
			rows := "(?1, ?, ?, ?)" + strings.Repeat(", (?1, ?, ?, ?)", len(batch)-1)
			if insert, err = tx.Prepare(`INSERT OR REPLACE INTO outputs (file, hash, start, length) VALUES ` + rows); err != nil {
				return err
			}
		}
		args = append(args[:0], id)
		for i := range batch {
			p := &batch[i]
			if !limits.SpanFits(0, p.span.Off, p.span.Len, file.Size) {
				return fmt.Errorf("output %s lies outside its document", p.hash)
			}
			args = append(args, p.hash[:], p.span.Off, p.span.Len)
		}
		if _, err := insert.Exec(args...); err != nil {
			return err
		}
	}
	return nil
}

type outputRow struct {
	outputSpan
	fileID int64
	// file is zero if no file has that id.
	file Hash
}

var allOutputs = listing[outputRow]{
	query: `SELECT o.hash, o.file, f.hash, o.start, o.length FROM outputs o LEFT JOIN files f ON f.id = o.file`,
	scan: func(rows *sql.Rows, r *outputRow) error {
		return rows.Scan(&r.hash, &r.fileID, &r.file, &r.span.Off, &r.span.Len)
	},
	key:   `o.hash, o.file`,
	keyOf: func(r *outputRow) []any { return []any{r.hash[:], r.fileID} },
}

// outputRows is for a query that picks few rows.
func (a *Archive) outputRows(ctx context.Context, clauses string, args ...any) ([]outputRow, error) {
	return collect(ctx, a, allOutputs.scan, allOutputs.query+" "+clauses, args...)
}

// Output returns the output whose hash starts with the hexadecimal digits of ref.
func (a *Archive) Output(ctx context.Context, ref string) (Output, error) {
	return a.OutputReader().Output(ctx, ref)
}

// OutputReader looks up many outputs, which is quicker if those of one file come in their order there. It is not safe for concurrent use.
type OutputReader struct {
	archive *Archive
	// doc reads the file that was used last.
	file Hash
	doc  transcript.Doc
}

// OutputReader returns a reader for calls that all have one context.
func (a *Archive) OutputReader() *OutputReader { return &OutputReader{archive: a} }

// Output is [Archive.Output].
func (r *OutputReader) Output(ctx context.Context, ref string) (Output, error) {
	low, high, ok := hashRange(ref)
	if !ok {
		return Output{}, fmt.Errorf("%q is %w: a marker's ref is %d to 64 hexadecimal digits", ref, ErrNotFound, shortestPrefix)
	}
	rows, err := r.archive.outputRows(ctx, `WHERE o.hash BETWEEN ? AND ? ORDER BY o.hash`, low[:], high[:])
	switch {
	case err != nil:
		return Output{}, err
	case len(rows) == 0:
		return Output{}, r.archive.whyMissing(ctx, ref, low, high)
	case rows[0].hash != rows[len(rows)-1].hash:
		return Output{}, fmt.Errorf("several outputs start with %s, among them %x and %x; give more digits", ref, rows[0].hash[:], rows[len(rows)-1].hash[:])
	case rows[0].hash.compare(low) < 0 || rows[0].hash.compare(high) > 0:
		return Output{}, damaged("the list of outputs is out of order")
	}
	return r.firstIntact(ctx, rows)
}

// OutputByHash returns the output that has this hash.
func (a *Archive) OutputByHash(ctx context.Context, hash [32]byte) (Output, error) {
	return a.Output(ctx, fmt.Sprintf("%x", hash))
}

// firstIntact reads an output from the first of its places that is not damaged.
func (r *OutputReader) firstIntact(ctx context.Context, rows []outputRow) (output Output, err error) {
	for _, row := range rows {
		output, err = r.read(ctx, row)
		if !errors.Is(err, ErrDamaged) {
			break
		}
	}
	for _, row := range rows {
		output.Files = append(output.Files, row.file)
	}
	return output, err
}

func (r *OutputReader) read(ctx context.Context, row outputRow) (Output, error) {
	if r.doc.ReaderAt == nil || r.file != row.file {
		doc, err := r.archive.Read(ctx, row.file)
		if err != nil {
			return Output{}, err
		}
		r.file = row.file
		r.doc = doc
	}
	return row.read(r.doc)
}

func (p outputSpan) read(doc transcript.Doc) (Output, error) {
	if !limits.SpanFits(0, p.span.Off, p.span.Len, doc.Size) {
		return Output{}, damaged("output %s lies outside its file", p.hash)
	}
	raw, err := doc.Bytes(p.span)
	if err != nil {
		return Output{}, err
	}
	decoded := content.Decode(raw)
	if decoded.Hash() != p.hash {
		return Output{}, damaged("output %s does not match its hash", p.hash)
	}
	return Output{Output: decoded, Raw: raw}, nil
}
