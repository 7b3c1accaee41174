package archive

import (
	"context"
	"database/sql"
	"slices"
)

// Losses is what a salvage knows that it could not save.
type Losses struct {
	// Tables names the tables of which rows were lost. What those rows were can't be known.
	Tables []string
	// LostSnapshots are those of which the record survived, and none of the bytes.
	LostSnapshots []Snapshot
	// Orphans are the copies whose snapshot is gone.
	Orphans []Copy
	// Recovered counts the files that survived their record, each of which is now a snapshot of the client "recovered".
	Recovered int
}

// reconcile makes salvaged rows agree with each other, by dropping those that refer only to what was lost.
// A snapshot of which any chunk survives stays, and so does every cut, which goes on applying without its originals.
func (a *Archive) reconcile(ctx context.Context, losses *Losses) error {
	v, err := a.inventory(ctx)
	if err != nil {
		return err
	}
	stored := map[Hash]bool{}
	for _, c := range v.chunks {
		stored[c.hash] = true
	}
	anyStored := func(chunks chunkList) bool {
		return slices.ContainsFunc(chunks, func(c chunk) bool { return stored[c.hash] })
	}
	staying := map[string]bool{}
	for _, s := range v.snapshots {
		if s.damage != nil || anyStored(v.chunksIn(&s.Snapshot)) {
			staying[s.ID] = true
		} else {
			losses.LostSnapshots = append(losses.LostSnapshots, s.Snapshot)
		}
	}
	losses.Orphans = slices.DeleteFunc(slices.Clone(v.copies), func(c Copy) bool { return staying[c.Snapshot] })
	// What an unfinished forget left has no record either, and must not come back.
	forgetting, err := a.isForgetting(ctx)
	if err != nil {
		return err
	}
	recovers := !forgetting && (slices.Contains(losses.Tables, "snapshots") || slices.Contains(losses.Tables, "cuts"))
	named := v.namedFiles()
	return a.write(ctx, func(tx *sql.Tx) (err error) {
		for _, s := range losses.LostSnapshots {
			if _, err := tx.Exec(`DELETE FROM snapshots WHERE id = ?`, s.ID); err != nil {
				return err
			}
		}
		for _, f := range v.files {
			switch {
			case len(f.chunks) == 0:
			case !anyStored(f.chunks):
				_, err = tx.Exec(`DELETE FROM files WHERE id = ?`, f.id)
			case recovers && !named[f.hash] && f.chunks.file().Hash == f.hash:
				losses.Recovered++
				err = insertRecovered(tx, f.chunks.file())
			}
			if err != nil {
				return err
			}
		}
		if err := restoreUses(tx, v); err != nil {
			return err
		}
		return execAll(tx, nil,
			`DELETE FROM stamps`, // so that adding the sessions again stores what was lost
			`DELETE FROM outputs WHERE file NOT IN (SELECT id FROM files)`,
			`DELETE FROM copies WHERE snapshot NOT IN (SELECT id FROM snapshots)`,
			`DELETE FROM uses WHERE cut NOT IN (SELECT id FROM cuts)`)
	})
}

func (v *inventory) namedFiles() map[Hash]bool {
	named := map[Hash]bool{}
	for _, s := range v.snapshots {
		for _, f := range s.Files() {
			named[f.Hash] = true
		}
	}
	for _, file := range v.cutFiles {
		named[file] = true
	}
	return named
}

// insertRecovered gives a file a record of its own, so that it can be searched and restored, and the next prune keeps it.
func insertRecovered(tx *sql.Tx, file File) error {
	s := &Snapshot{Client: "recovered", Session: "recovered-" + file.Hash.String(), Title: "Recovered by a repair", Source: file, Doc: file}
	record, hash, err := encodeRecord(s)
	if err != nil {
		return err
	}
	s.ID = hash.String()
	return insertRecord(tx, s, record)
}

// restoreUses gives a cut whose uses were lost back to the conversation that made it, or the next prune would remove it.
func restoreUses(tx *sql.Tx, v *inventory) error {
	used := map[int64]bool{}
	for _, u := range v.uses {
		used[u.cut] = true
	}
	for _, cut := range v.cuts {
		if used[cut.ID] || cut.damage != nil {
			continue
		}
		if err := recordUse(tx, cut.Conversation, cut.At, []int64{cut.ID}); err != nil {
			return err
		}
	}
	return nil
}
