package archive

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gobstopper/gobstopper/internal/progress"
	"github.com/gobstopper/gobstopper/internal/protocol"
)

// sweep carries out a removal in short transactions, between which anybody may read and write. What refers to a thing
// goes before the thing, so the archive is whole after each of them, and the next sweep removes what a kill leaves.
type sweep struct {
	archive *Archive
	*Removal
	inventory *inventory
	// outputs lists the outputs of every file.
	outputs []outputRow
	// seen says how far the sweep knows the records. See spareNew.
	seen lastRows
}

// remove deletes what choose picks.
func (a *Archive) remove(ctx context.Context, choose func(*inventory) *Removal) error {
	release, err := a.lockUpkeep(ctx)
	if err != nil {
		return err
	}
	defer release()
	return a.sweep(ctx, choose)
}

// sweep is remove for a caller that has the lock on upkeep.
func (a *Archive) sweep(ctx context.Context, choose func(*inventory) *Removal) error {
	s, err := a.planSweep(ctx, choose)
	if err != nil {
		return err
	}
	for _, stage := range s.stages() {
		if err := stage(ctx); err != nil {
			return fmt.Errorf("%w; `gobstopper archive prune --yes` removes what is left", err)
		}
	}
	s.tally(s.inventory)
	return nil
}

func (a *Archive) planSweep(ctx context.Context, choose func(*inventory) *Removal) (*sweep, error) {
	s := &sweep{archive: a}
	// Nobody is in the middle of a snapshot at this moment, so each is either complete or counts as new.
	note := func(tx *sql.Tx) (err error) {
		s.seen, err = readLastRows(tx)
		return err
	}
	protocol.Step("archive.planSweep: note")
	err := a.writeUnheld(ctx, note)
	if err != nil {
		return nil, err
	}
	protocol.Step("archive.planSweep: choose")
	if s.inventory, err = a.inventory(ctx); err != nil {
		return nil, err
	}
	if s.outputs, err = allOutputs.collect(ctx, a); err != nil {
		return nil, err
	}
	s.Removal = choose(s.inventory)
	return s, nil
}

func (s *sweep) stages() []func(context.Context) error {
	doomed := slices.DeleteFunc(slices.Clone(s.outputs), func(o outputRow) bool { return !s.files[o.file] })
	superseded := slices.DeleteFunc(slices.Clone(doomed), func(o outputRow) bool { return s.successors[o.file] == Hash{} })
	erased := s.erasedOutputs()
	return []func(context.Context) error{
		s.noteForgetting,
		stage(s, erased, s.markErased),
		stage(s, superseded, s.handOver),
		modelled("archive.deleteSnapshot", stage(s, slices.Clone(s.Snapshots), s.deleteSnapshot)),
		modelled("archive.deleteCut", stage(s, slices.Sorted(maps.Keys(s.cuts)), s.deleteCut)),
		modelled("archive.deleteConversation", stage(s, slices.Collect(maps.Keys(s.conversations)), s.deleteConversation)),
		modelled("archive.deleteOutput", stage(s, doomed, s.deleteOutput)),
		stage(s, s.danglingRows(), deleteDangling),
		modelled("archive.deleteFile", stage(s, slices.Collect(maps.Keys(s.files)), s.deleteFile)),
		modelled("archive.deleteChunk", stage(s, s.chunksFromTheEnd(), s.deleteChunk)),
		stage(s, erased, unmarkIfStored),
		s.shrink,
		s.finishForgetting,
	}
}

// stage makes a change for each item, in transactions that first spare what was added meanwhile.
func stage[T any](s *sweep, items []T, change func(*sql.Tx, T) error) func(context.Context) error {
	return func(ctx context.Context) error {
		if len(items) == 0 {
			return nil
		}
		transact := func(batch func(*sql.Tx) error) error {
			return s.archive.transactUnheld(func(tx *sql.Tx) error { return s.sparingNew(ctx, tx, batch) })
		}
		count := progress.Begin(len(items), "record")
		defer count.End()
		counted := func(tx *sql.Tx, item T) error {
			count.Add(1)
			return change(tx, item)
		}
		return s.archive.inBatches(ctx, transact, each(items, counted))
	}
}

// modelled gives a stage its name in the model of this protocol.
func modelled(name string, stage func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		protocol.Step(name)
		return stage(ctx)
	}
}

// handOver lists an output in the later state of its session, which has it at the same place.
func (s *sweep) handOver(tx *sql.Tx, o outputRow) error {
	successor := s.inventory.files[s.successors[o.file]]
	_, err := tx.Exec(`INSERT OR IGNORE INTO outputs (hash, file, start, length) VALUES (?, ?, ?, ?)`, o.hash[:], successor.id, o.span.Off, o.span.Len)
	return err
}

func (s *sweep) deleteSnapshot(tx *sql.Tx, snapshot Snapshot) error {
	if err := s.spareIfCopied(tx, snapshot.ID); err != nil {
		return err
	}
	if !s.snapshots[snapshot.ID] {
		return nil
	}
	if _, handedOver := s.successors[snapshot.Doc.Hash]; !handedOver {
		// The session's other states may rely on this one's list of outputs, so they are read again at the next add.
		_, err := tx.Exec(`DELETE FROM stamps WHERE snapshot IN (SELECT id FROM snapshots WHERE session = ? AND path = ?)`, snapshot.Session, snapshot.Path)
		if err != nil {
			return err
		}
	}
	return execAll(tx, []any{snapshot.ID},
		`DELETE FROM copies WHERE snapshot = ?`,
		`DELETE FROM stamps WHERE snapshot = ?`,
		`DELETE FROM snapshots WHERE id = ?`)
}

func (s *sweep) deleteCut(tx *sql.Tx, id int64) error {
	if err := s.spareIfUsed(tx, id); err != nil {
		return err
	}
	if !s.cuts[id] {
		return nil
	}
	return execAll(tx, []any{id},
		`DELETE FROM uses WHERE cut = ?`,
		`DELETE FROM cuts WHERE id = ?`)
}

func (s *sweep) deleteConversation(tx *sql.Tx, c conversationKey) error {
	ended, err := s.hasEnded(tx, c)
	if err != nil || !ended {
		return err
	}
	return execAll(tx, []any{c.client, c.session},
		`DELETE FROM uses WHERE client = ? AND session = ?`,
		`UPDATE accounts SET session = '' WHERE client = ? AND session = ?`,
		`DELETE FROM conversations WHERE client = ? AND session = ?`)
}

func (s *sweep) deleteOutput(tx *sql.Tx, o outputRow) error {
	if !s.files[o.file] {
		return nil
	}
	_, err := tx.Exec(`DELETE FROM outputs WHERE hash = ? AND file = ?`, o.hash[:], o.fileID)
	return err
}

func (s *sweep) deleteFile(tx *sql.Tx, file Hash) error {
	if !s.files[file] {
		return nil
	}
	_, err := tx.Exec(`DELETE FROM files WHERE id = ?`, s.inventory.files[file].id)
	return err
}

// chunksFromTheEnd puts the last stored chunks first, so that shrinking the file does not move those that are about to go.
func (s *sweep) chunksFromTheEnd() []Hash {
	var hashes []Hash
	for _, c := range slices.Backward(s.inventory.chunks) {
		if s.chunks[c.hash] {
			hashes = append(hashes, c.hash)
		}
	}
	return hashes
}

func (s *sweep) deleteChunk(tx *sql.Tx, hash Hash) error {
	if !s.chunks[hash] {
		return nil
	}
	if _, err := tx.Exec(`DELETE FROM chunks WHERE hash = ?`, hash[:]); err != nil {
		return err
	}
	// Giving a page back searches the list of free pages, so that list is kept short.
	_, err := giveBackPages(tx)
	return err
}

func (s *sweep) shrink(ctx context.Context) error {
	return s.archive.inBatches(ctx, s.archive.transact, giveBackPages)
}

// giveBackPages shortens the file by some of its free pages, which are enough for any chunk.
func giveBackPages(tx *sql.Tx) (more bool, err error) {
	const most = 2 * maxChunk / pageSize
	rows, err := tx.Query(fmt.Sprintf(`PRAGMA incremental_vacuum(%d)`, most))
	if err != nil {
		return false, err
	}
	given := 0
	for rows.Next() { // the pragma gives back one page for each row that is read from it
		given++
	}
	return given == most, errors.Join(rows.Err(), rows.Close())
}

// danglingRow is the statement that deletes a row if what the row refers to is still missing.
type danglingRow struct {
	statement string
	args      []any
}

// danglingRows finds the rows that refer to nothing, as a use does that was recorded just after its cut went.
func (s *sweep) danglingRows() []danglingRow {
	var rows []danglingRow
	add := func(statement string, args ...any) { rows = append(rows, danglingRow{statement, args}) }
	for _, c := range s.inventory.copies {
		if s.inventory.snapshotByID[c.Snapshot] == nil {
			add(`DELETE FROM copies WHERE snapshot = ?1 AND NOT EXISTS (SELECT 1 FROM snapshots WHERE id = ?1)`, c.Snapshot)
		}
	}
	for _, u := range s.inventory.uses {
		if _, stored := s.inventory.cutFiles[u.cut]; !stored {
			add(`DELETE FROM uses WHERE cut = ?1 AND NOT EXISTS (SELECT 1 FROM cuts WHERE id = ?1)`, u.cut)
		}
	}
	for _, o := range s.outputs {
		if o.file == (Hash{}) {
			add(`DELETE FROM outputs WHERE hash = ?1 AND file = ?2 AND NOT EXISTS (SELECT 1 FROM files WHERE id = ?2)`, o.hash[:], o.fileID)
		}
	}
	return rows
}

func deleteDangling(tx *sql.Tx, row danglingRow) error { return execAll(tx, row.args, row.statement) }
