package archive

import (
	"context"
	"database/sql"
	"maps"
	"slices"

	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/protocol"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// One output lies in the middle of files that must stay. It is overwritten by as many other bytes, so that everything else
// keeps its place. That makes new chunks, files and records, which one transaction puts in the place of the old.

// Erasure says where an output is stored, and what to put there.
type Erasure struct {
	// Outputs are the hashes of the forms in which it is stored, and Bars keep those out from then on.
	Outputs []Hash
	Bars    Bars
	// Snapshots and Cuts hold it. Each snapshot is as it is to be, but for its ID and for the patches to its files.
	Snapshots []Snapshot
	Cuts      []ErasedCut
	// Patches, by file, are in order, and each is as long as its span.
	Patches map[Hash][]transcript.Patch
}

// ErasedCut is a cut with the positions of the results to erase.
type ErasedCut struct {
	Cut
	Positions []int
}

// Erase overwrites an output wherever find says that it is, and then every trace of it in the database's file.
// It sets the first bar before it calls find, so that no proxy or hook can add a place that find has missed.
func (a *Archive) Erase(ctx context.Context, first Bar, find func() (*Erasure, error)) (*Erasure, error) {
	release, err := a.lockUpkeep(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	protocol.Step("archive.Erase: bar")
	if err := a.writeUnheld(ctx, func(tx *sql.Tx) error { return insertBar(tx, first) }); err != nil {
		return nil, err
	}
	protocol.Step("archive.Erase: find")
	erasure, err := find()
	if err != nil {
		return nil, err
	}
	e := &eraser{writer: writer{archive: a, held: true}, Erasure: erasure, files: map[Hash]patchedFile{}} // only upkeep removes chunks
	if err := e.patchFiles(ctx); err != nil {
		return nil, err
	}
	protocol.Step("archive.swap")
	if err := a.writeUnheld(ctx, e.swap); err != nil {
		return nil, err
	}
	return erasure, a.sweep(ctx, leftovers)
}

// writeUnheld waits until nobody is in the middle of a snapshot, and then writes.
func (a *Archive) writeUnheld(ctx context.Context, change func(*sql.Tx) error) error {
	return a.paced(ctx, func() error { return a.transactUnheld(change) })
}

type eraser struct {
	writer
	*Erasure
	// files holds what takes the place of each file.
	files map[Hash]patchedFile
}

type patchedFile struct {
	File
	chunks chunkList
}

func (e *eraser) patchFiles(ctx context.Context) error {
	patches := maps.Clone(e.Patches)
	for _, cut := range e.Cuts {
		spans := cut.Spans()
		patches[cut.File.Hash] = nil
		for _, n := range cut.Positions {
			patches[cut.File.Hash] = append(patches[cut.File.Hash], transcript.Overwrite(spans[n], `""`))
		}
	}
	for file, own := range patches {
		if err := e.patchFile(ctx, file, own); err != nil {
			return err
		}
	}
	return nil
}

// patchFile keeps the sizes of a file's chunks, so that a session's later states still start with its earlier ones.
func (e *eraser) patchFile(ctx context.Context, file Hash, patches []transcript.Patch) error {
	chunks, err := e.archive.chunksOf(ctx, file)
	if err != nil {
		return err
	}
	doc, err := e.archive.Read(ctx, file)
	if err != nil {
		return err
	}
	doc = doc.Patched(patches)
	var span transcript.Span
	for i, c := range chunks {
		span = transcript.Span{Off: span.End(), Len: int64(c.size)}
		if !slices.ContainsFunc(patches, func(p transcript.Patch) bool { return p.Span.Off < span.End() && span.Off < p.Span.End() }) {
			continue
		}
		data, err := doc.Bytes(span)
		if err != nil {
			return err
		}
		chunks[i].hash = chunkHash(data)
		if err := e.store(ctx, chunks[i], data, compressorFor(doc.Size)); err != nil {
			return err
		}
	}
	e.files[file] = patchedFile{File: chunks.file(), chunks: chunks}
	return nil
}

func (e *eraser) patched(file File) File {
	if patched, found := e.files[file.Hash]; found {
		return patched.File
	}
	return file
}

// swap puts the new records in the place of the old. What is left of the output then belongs to no record.
func (e *eraser) swap(tx *sql.Tx) error {
	if err := e.flush(tx); err != nil {
		return err
	}
	for bar := range e.Bars {
		if err := insertBar(tx, bar); err != nil {
			return err
		}
	}
	for _, output := range e.Outputs {
		if _, err := tx.Exec(`DELETE FROM outputs WHERE hash = ?`, output[:]); err != nil {
			return err
		}
		if err := insertErased(tx, output); err != nil {
			return err
		}
	}
	for old, file := range e.files {
		if err := replaceFile(tx, old, file.chunks); err != nil {
			return err
		}
	}
	for _, s := range slices.Backward(e.Snapshots) {
		if err := e.swapSnapshot(tx, s); err != nil {
			return err
		}
	}
	for _, cut := range e.Cuts {
		if err := e.swapCut(tx, cut); err != nil {
			return err
		}
	}
	return insertForgetting(tx)
}

// replaceFile stores a file that has its outputs where an old one has them, and to which the refs into that one lead.
func replaceFile(tx *sql.Tx, old Hash, chunks chunkList) error {
	id, err := insertFile(tx, chunks)
	if err != nil {
		return err
	}
	file := chunks.file().Hash
	err = execAll(tx, []any{old[:], file[:]}, `UPDATE replaced SET new = ?2 WHERE new = ?1`, `INSERT OR REPLACE INTO replaced (old, new) VALUES (?1, ?2)`)
	if err != nil {
		return err
	}
	_, err = tx.Exec(`INSERT OR IGNORE INTO outputs (hash, file, start, length)
		SELECT hash, ?, start, length FROM outputs WHERE file = (SELECT id FROM files WHERE hash = ?)`, id, old[:])
	return err
}

func (e *eraser) swapSnapshot(tx *sql.Tx, s Snapshot) error {
	old := s.ID
	s.Was = append(slices.Clip(s.Was), old)
	s.Source = e.patched(s.Source)
	s.Doc = e.patched(s.Doc)
	s.Side = slices.Clone(s.Side)
	for i := range s.Side {
		s.Side[i].File = e.patched(s.Side[i].File)
	}
	record, hash, err := encodeRecord(&s)
	if err != nil {
		return err
	}
	if _, err := tx.Exec(`UPDATE snapshots SET id = ?, path = ?, record = ? WHERE id = ?`, hash.String(), s.Path, record, old); err != nil {
		return err
	}
	if _, err := tx.Exec(`UPDATE copies SET snapshot = ? WHERE snapshot = ?`, hash.String(), old); err != nil {
		return err
	}
	_, err = tx.Exec(`DELETE FROM stamps WHERE snapshot = ?`, old)
	return err
}

// swapCut gives the cut a new ID, which is how a running proxy hears of it. It keeps its name.
func (e *eraser) swapCut(tx *sql.Tx, erased ErasedCut) error {
	cut := erased.Cut
	cut.Results = slices.Clone(cut.Results)
	for _, n := range erased.Positions {
		cut.Results[n].Erased = true
		cut.Results[n].Subject = ""
		cut.Results[n].Marker = marker.WithoutOutline(cut.Results[n].Marker)
	}
	cut.File = e.patched(cut.File)
	if err := insertCutRecord(tx, &cut); err != nil {
		return err
	}
	if _, err := tx.Exec(`UPDATE uses SET cut = ? WHERE cut = ?`, cut.ID, erased.ID); err != nil {
		return err
	}
	_, err := tx.Exec(`DELETE FROM cuts WHERE id = ?`, erased.ID)
	return err
}
