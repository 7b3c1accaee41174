package archive

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"
)

// Removal is what Prune or Forget removes.
type Removal struct {
	Snapshots []Snapshot
	// Cuts counts the proxy's cuts.
	Cuts int
	// Bytes is the compressed size of the chunks that nothing needs any more.
	Bytes int64

	conversations map[conversationKey]bool
	cuts          map[int64]bool
	// successors gives, for the document of a superseded snapshot, the later one that takes over its outputs.
	successors map[Hash]Hash
	files      []storedFile
	chunks     map[Hash]bool
	// keptFiles are the files that stay.
	keptFiles map[Hash]storedFile
}

func newRemoval() *Removal {
	return &Removal{conversations: map[conversationKey]bool{}, cuts: map[int64]bool{}, successors: map[Hash]Hash{}}
}

// complete adds to the chosen snapshots, cuts and conversations whatever only they needed.
func (r *Removal) complete(v *inventory) {
	used := map[int64]bool{}
	for _, u := range v.uses {
		used[u.cut] = used[u.cut] || !r.conversations[u.conversationKey]
	}
	for _, cut := range v.cuts {
		if !used[cut.ID] {
			r.cuts[cut.ID] = true
		}
	}
	r.Cuts = len(r.cuts)
	r.chooseFiles(v)
	r.chunks = map[Hash]bool{}
	for hash := range v.chunks {
		r.chunks[hash] = true
	}
	r.keepChunksOf(slices.Collect(maps.Values(r.keptFiles)))
	for hash := range r.chunks {
		r.Bytes += v.chunks[hash]
	}
}

func (r *Removal) chooseFiles(v *inventory) {
	removed := map[string]bool{}
	for _, s := range r.Snapshots {
		removed[s.ID] = true
	}
	// needed has an entry for each file that some record names. A damaged record may name any of the others.
	needed := map[Hash]bool{}
	keepsDamagedRecord := false
	note := func(stays bool, damage error, files ...File) {
		if stays && damage != nil {
			keepsDamagedRecord = true
		}
		for _, f := range files {
			needed[f.Hash] = needed[f.Hash] || stays
		}
	}
	for _, s := range v.snapshots {
		note(!removed[s.ID], s.damage, s.Files()...)
	}
	for _, cut := range v.cuts {
		note(!r.cuts[cut.ID], cut.damage, cut.File)
	}
	r.keptFiles = map[Hash]storedFile{}
	for hash, f := range v.files {
		// A row whose hash is damaged still keeps its chunks.
		stays, named := needed[hash]
		if stays || !named && (keepsDamagedRecord || needed[f.chunks.file().Hash]) {
			r.keptFiles[hash] = f
		} else {
			r.files = append(r.files, f)
		}
	}
}

// keepChunksOf takes the chunks of these files off the list of those to delete.
func (r *Removal) keepChunksOf(files []storedFile) {
	for _, f := range files {
		for _, c := range f.chunks {
			delete(r.chunks, c.hash)
		}
	}
}

// remove deletes what choose picks. The records go in one transaction, with the choice made inside it.
// The chunks follow in short ones; any that a crash leaves behind go with the next removal.
func (a *Archive) remove(ctx context.Context, choose func(*inventory) *Removal) (*Removal, error) {
	release, err := a.lockExclusive(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	var r *Removal
	err = a.write(ctx, func(tx *sql.Tx) error {
		v, err := a.within(tx).inventory(ctx)
		if err != nil {
			return err
		}
		r = choose(v)
		return r.deleteRecords(tx, v)
	})
	if err != nil {
		return nil, err
	}
	return r, a.deleteChunks(ctx, r)
}

func (r *Removal) deleteRecords(tx *sql.Tx, v *inventory) (err error) {
	exec := func(query string, args ...any) {
		if err == nil {
			_, err = tx.Exec(query, args...)
		}
	}
	for _, s := range r.Snapshots {
		exec(`DELETE FROM snapshots WHERE id = ?`, s.ID)
	}
	for c := range r.conversations {
		exec(`DELETE FROM conversations WHERE client = ? AND session = ?`, c.client, c.session)
		exec(`DELETE FROM uses WHERE client = ? AND session = ?`, c.client, c.session)
	}
	for id := range r.cuts {
		exec(`DELETE FROM cuts WHERE id = ?`, id)
	}
	exec(`CREATE TEMP TABLE successors (file INTEGER PRIMARY KEY, successor INTEGER)`)
	for _, f := range r.files {
		exec(`DELETE FROM files WHERE id = ?`, f.id)
		if successor, ok := r.successors[f.hash]; ok {
			exec(`INSERT INTO successors VALUES (?, ?)`, f.id, v.files[successor].id)
		}
	}
	exec(`INSERT OR IGNORE INTO outputs (hash, file, start, length) SELECT hash, successor, start, length FROM outputs JOIN successors USING (file)`)
	exec(`DROP TABLE successors`)
	exec(`DELETE FROM outputs WHERE file NOT IN (SELECT id FROM files)`)
	exec(`DELETE FROM copies WHERE snapshot NOT IN (SELECT id FROM snapshots)`)
	exec(`DELETE FROM uses WHERE cut NOT IN (SELECT id FROM cuts)`)
	return err
}

func (a *Archive) deleteChunks(ctx context.Context, r *Removal) error {
	const perTransaction = 64
	var lastFile int64
	for _, f := range r.keptFiles {
		lastFile = max(lastFile, f.id)
	}
	for batch := range slices.Chunk(slices.Collect(maps.Keys(r.chunks)), perTransaction) {
		err := a.write(ctx, func(tx *sql.Tx) error {
			// A proxy does not wait for a removal, so a new cut may need one of these chunks again.
			added, err := a.within(tx).filesAfter(ctx, lastFile)
			if err != nil {
				return err
			}
			r.keepChunksOf(added)
			for _, hash := range batch {
				if !r.chunks[hash] {
					continue
				}
				if _, err := tx.Exec(`DELETE FROM chunks WHERE hash = ?`, hash[:]); err != nil {
					return err
				}
			}
			// The pragma gives back one page for each row that is read from it.
			_, err = collect(ctx, a.within(tx), func(*sql.Rows, *struct{}) error { return nil }, `PRAGMA incremental_vacuum`)
			return err
		})
		if err != nil {
			return errors.Join(err, errors.New("some bytes remain; `gobstopper archive prune --yes` removes them"))
		}
	}
	return nil
}
