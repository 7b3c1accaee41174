package archive

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// A marker finds its output by hash, in the list of outputs. If the archive behind a copy was lost, nothing says
// which of the source's results the copy elided. So a session that is added has all of its results listed.

// outputsOf returns the outputs to list for a snapshot, in the order of their hashes.
func (k *snapshotWriter) outputsOf(ctx context.Context, in transcript.Snapshot, s *Snapshot) ([]outputSpan, error) {
	var places []outputSpan
	for _, original := range in.Originals {
		places = append(places, outputSpan{original.Hash, original.Item.Span})
	}
	// A copy needs only its own originals, but any of the other results may be one that was erased and is now stored again.
	if len(in.Originals) == 0 || k.anyErased {
		results, err := hashResults(ctx, in)
		if err != nil {
			return nil, err
		}
		if results, err = k.notYetListed(ctx, s, results); err != nil {
			return nil, err
		}
		places = append(places, results...)
	}
	slices.SortFunc(places, func(a, b outputSpan) int { return a.hash.compare(b.hash) })
	return places, nil
}

// hashResults reads the results that are not among the originals.
func hashResults(ctx context.Context, in transcript.Snapshot) ([]outputSpan, error) {
	done := map[transcript.Span]bool{}
	for _, original := range in.Originals {
		done[original.Item.Span] = true
	}
	var places []outputSpan
	var reader content.Reader
	for _, item := range in.Results {
		if done[item.Span] {
			continue
		}
		done[item.Span] = true
		output, err := reader.Read(in.Doc, item)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		places = append(places, outputSpan{output.Hash(), item.Span})
	}
	return places, nil
}

// notYetListed leaves out the outputs that an earlier state of the session lists, so that growth costs only the new ones.
func (k *snapshotWriter) notYetListed(ctx context.Context, s *Snapshot, places []outputSpan) ([]outputSpan, error) {
	if len(places) == 0 {
		return nil, nil
	}
	earlier, err := k.earlierDocs(ctx, s)
	if err != nil || len(earlier) == 0 {
		return places, err
	}
	const perQuery = 64
	listed := map[Hash]bool{}
	for batch := range slices.Chunk(places, perQuery) {
		var hashes []any
		for _, p := range batch {
			hashes = append(hashes, p.hash[:])
		}
		found, err := k.archive.outputRows(ctx, `WHERE o.hash IN (`+placeholders(len(hashes))+`)`, hashes...)
		if err != nil {
			return nil, err
		}
		for _, o := range found {
			listed[o.hash] = listed[o.hash] || earlier[o.file]
		}
	}
	return slices.DeleteFunc(places, func(p outputSpan) bool { return listed[p.hash] }), nil
}

// earlierDocs finds the documents of the session that this one grew from. Their chunks are its own, and so were just found intact.
func (k *snapshotWriter) earlierDocs(ctx context.Context, s *Snapshot) (map[Hash]bool, error) {
	rows, err := k.archive.snapshotRows(ctx, `WHERE session = ? AND path = ?`, s.Session, s.Path)
	if err != nil {
		return nil, err
	}
	earlier := map[Hash]bool{}
	for _, row := range rows {
		state, damage := row.decode()
		if damage != nil || state.Doc.Size >= s.Doc.Size {
			continue
		}
		chunks, err := k.archive.chunksOf(ctx, state.Doc.Hash)
		if errors.Is(err, ErrDamaged) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if k.files[s.Doc.Hash].startsWith(chunks) {
			earlier[state.Doc.Hash] = true
		}
	}
	return earlier, nil
}
