package correspondence

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"slices"
	"testing"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/live"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/session/erase"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// testArchive is a store to which the model's other events can happen.
type testArchive interface {
	live.Store
	// lose drops every original, and keeps the records of the cuts.
	lose(ctx context.Context) error
	erase(ctx context.Context, output content.Output) error
}

// switchable is an archive that takes no originals while it is readOnly. It still takes seals, which the model leaves out.
type switchable struct {
	testArchive
	readOnly bool
}

func (s *switchable) AddCut(ctx context.Context, cut archive.Cut, doc transcript.Doc, originals []transcript.Original) (archive.Cut, error) {
	if s.readOnly && len(originals) > 0 {
		return archive.Cut{}, archive.ErrBusy
	}
	return s.testArchive.AddCut(ctx, cut, doc, originals)
}

// diskArchive is the real one.
type diskArchive struct{ *archive.Archive }

func newDiskArchive(t *testing.T) diskArchive {
	store, err := archive.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return diskArchive{store}
}

func (d diskArchive) close() { _ = d.Close() }

// lose leaves what a repair does that could save no chunk.
func (d diskArchive) lose(ctx context.Context) error {
	db, err := sql.Open("sqlite", d.Path())
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, `DELETE FROM outputs; DELETE FROM files; DELETE FROM chunks`)
	return errors.Join(err, db.Close())
}

func (d diskArchive) erase(ctx context.Context, output content.Output) error {
	_, err := erase.Output(ctx, d.Archive, marker.Ref(output.Hash()))
	return err
}

// memoryArchive keeps cuts, originals and bars, which a [live.MemoryStore] does not.
type memoryArchive struct {
	live.MemoryStore
	cuts    []archive.Cut
	outputs map[archive.Hash]content.Output
	bars    archive.Bars
}

func newMemoryArchive() *memoryArchive {
	return &memoryArchive{outputs: map[archive.Hash]content.Output{}, bars: archive.Bars{}}
}

func (m *memoryArchive) AddCut(ctx context.Context, cut archive.Cut, doc transcript.Doc, originals []transcript.Original) (archive.Cut, error) {
	cut, err := m.MemoryStore.AddCut(ctx, cut, doc, originals)
	rand.Read(cut.Stored[:])
	cut.Name = cmp.Or(cut.Name, cut.Stored)
	m.cuts = append(m.cuts, cut)
	for _, o := range originals {
		output, readErr := content.Read(doc, o.Item)
		m.outputs[o.Hash] = output
		err = errors.Join(err, readErr)
	}
	return cut, err
}

func (m *memoryArchive) Bars(context.Context) (archive.Bars, error) { return m.bars, nil }

func (m *memoryArchive) FindCuts(context.Context, archive.CutQuery) ([]archive.Cut, error) {
	return m.cuts, nil
}

func (m *memoryArchive) LostCuts(_ context.Context, cuts []*archive.Cut, _ bool) (lost []archive.CutRef, _ error) {
	for _, cut := range cuts {
		if slices.ContainsFunc(cut.Results, func(r archive.CutResult) bool { return m.outputs[r.Hash].Text == nil }) {
			lost = append(lost, cut.Ref())
		}
	}
	return lost, nil
}

func (m *memoryArchive) OutputByHash(_ context.Context, hash [32]byte) (archive.Output, error) {
	output, found := m.outputs[hash]
	if !found {
		return archive.Output{}, archive.ErrNotFound
	}
	return archive.Output{Output: output}, nil
}

func (m *memoryArchive) lose(context.Context) error {
	clear(m.outputs)
	return nil
}

func (m *memoryArchive) erase(_ context.Context, output content.Output) error {
	delete(m.outputs, output.Hash())
	m.bars[archive.OutputBar(output.Bare())] = true
	return nil
}
