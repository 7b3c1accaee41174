package archive

import (
	"context"
	"database/sql"
	"errors"
	"slices"
)

// A sweep chooses from an inventory that is already out of date. So in the transaction that would
// delete a thing it looks for whatever has come to need that thing since, and then spares it.

// lastRows are the highest rowids of the two kinds of record. Only a sweep deletes
// records, and only one runs at a time, so each record that is stored later has a higher one.
type lastRows struct{ snapshot, cut int64 }

func readLastRows(tx *sql.Tx) (last lastRows, err error) {
	row := tx.QueryRow(`SELECT (SELECT ifnull(max(rowid), 0) FROM snapshots), (SELECT ifnull(max(id), 0) FROM cuts)`)
	err = row.Scan(&last.snapshot, &last.cut)
	return last, err
}

// sparingNew runs a batch of deletions, unless there are too many new records to read in one transaction.
func (s *sweep) sparingNew(ctx context.Context, tx *sql.Tx, batch func(*sql.Tx) error) error {
	all, err := s.spareNew(ctx, s.archive.within(tx))
	if err != nil || !all {
		return err
	}
	if err := batch(tx); err != nil {
		return err
	}
	s.seen, err = readLastRows(tx) // SQLite gives the rowid of a deleted last row out again
	return err
}

// spareNew spares some of the records that were stored since the sweep last looked, and reports whether that was all of them.
func (s *sweep) spareNew(ctx context.Context, view *Archive) (all bool, err error) {
	const most = 200
	snapshots, snapshotsErr := view.snapshotRows(ctx, `WHERE rowid > ? ORDER BY rowid LIMIT ?`, s.seen.snapshot, most)
	cuts, cutsErr := collect(ctx, view, allCuts.scan, allCuts.query+` WHERE id > ? ORDER BY id LIMIT ?`, s.seen.cut, most)
	if err := errors.Join(snapshotsErr, cutsErr); err != nil {
		return false, err
	}
	var files []File
	for _, row := range snapshots {
		snapshot, err := row.decode()
		if err != nil {
			return false, err
		}
		s.spareSnapshot(row.id)
		files = append(files, snapshot.Files()...)
		s.seen.snapshot = row.rowid
	}
	for _, row := range cuts {
		cut, err := row.decode()
		if err != nil {
			return false, err
		}
		delete(s.cuts, cut.ID)
		files = append(files, cut.File)
		s.seen.cut = cut.ID
	}
	for _, file := range files {
		chunks, err := view.chunksOf(ctx, file.Hash)
		if err != nil && !errors.Is(err, ErrDamaged) {
			return false, err
		}
		s.spareFile(file.Hash)
		s.spareChunks(chunks)
	}
	return len(snapshots) < most && len(cuts) < most, nil
}

// spareIfCopied spares a snapshot if a copy of it exists by now, which it may not have when the sweep chose.
func (s *sweep) spareIfCopied(tx *sql.Tx, id string) error {
	if s.forgets {
		return nil
	}
	copies, err := collect(context.Background(), s.archive.within(tx), allCopies.scan, allCopies.query+` WHERE snapshot = ?`, id)
	if slices.ContainsFunc(copies, func(c copyRow) bool { return s.exists(c.ID, c.Path) }) {
		s.spareSnapshot(id)
	}
	return err
}

// spareIfUsed spares a cut on which a conversation that goes on relies by now.
func (s *sweep) spareIfUsed(tx *sql.Tx, id int64) error {
	if s.forgottenCuts[id] {
		return nil
	}
	uses, err := collect(context.Background(), s.archive.within(tx), allUses.scan, allUses.query+` WHERE cut = ?`, id)
	if err != nil {
		return err
	}
	for _, u := range uses {
		ended, err := s.hasEnded(tx, u.conversationKey)
		if err != nil {
			return err
		}
		if !ended {
			delete(s.cuts, id)
			s.spareFile(s.inventory.cutFiles[id])
		}
	}
	return nil
}

// hasEnded reports whether a conversation is still to be removed. For a prune, that takes it not to have been used since it
// was chosen. For a forget, its session must still be barred: archiving it meanwhile lifts the bar, and it may have new cuts.
func (s *sweep) hasEnded(tx *sql.Tx, c conversationKey) (bool, error) {
	lastUse, chosen := s.conversations[c]
	if !chosen {
		return false, nil
	}
	if s.forgets {
		return s.archive.within(tx).isBarred(context.Background(), sessionBars(c.session, ""))
	}
	var usedSince bool
	err := tx.QueryRow(`SELECT count(*) FROM conversations WHERE client = ? AND session = ? AND used > ?`,
		c.client, c.session, lastUse.UnixMilli()).Scan(&usedSince)
	return !usedSince, err
}

// spareSnapshot spares a snapshot's files too. If its session is a copy, a prune also spares what that copy's markers point into.
func (s *sweep) spareSnapshot(id string) {
	if !s.snapshots[id] {
		return
	}
	delete(s.snapshots, id)
	snapshot := s.inventory.snapshotByID[id]
	for _, file := range snapshot.Files() {
		s.spareFile(file.Hash)
	}
	for _, c := range s.inventory.copies {
		if c.ID == snapshot.Session && !s.forgets {
			s.spareSnapshot(c.Snapshot)
		}
	}
}

func (s *sweep) spareFile(file Hash) {
	delete(s.files, file)
	s.spareChunks(s.inventory.files[file].chunks)
}
