package archive

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/gobstopper/gobstopper/internal/fileio"
	"github.com/gobstopper/gobstopper/internal/protocol"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Keep stores a state of a session and returns its snapshot's id. When it returns, the snapshot is durable
// and [Archive.Output] finds each of its originals. Keeping the same state again gives the same id.
// The archive stays held until the copy that is being made, if any, is published.
func (a *Archive) Keep(ctx context.Context, in transcript.Snapshot) (string, error) {
	release, err := a.Hold(ctx)
	if err != nil {
		return "", err
	}
	defer releaseAfter(in.Published, release)
	k := &snapshotWriter{writer: writer{archive: a, held: true}, files: map[Hash]chunkList{}}
	protocol.Step("archive.Keep: chunks")
	s, err := k.snapshot(ctx, in)
	if err != nil {
		return "", err
	}
	record, hash, err := encodeRecord(s)
	if err != nil {
		return "", err
	}
	s.ID = hash.String()
	if k.anyErased, err = a.anyErased(ctx); err != nil {
		return "", err
	}
	outputs, err := k.outputsOf(ctx, in, s)
	if err != nil {
		return "", err
	}
	lifted, err := a.liftedBy(ctx, in, s)
	if err != nil {
		return "", err
	}
	// A small snapshot takes one transaction. The stamp is last, since it says that nothing is missing.
	const outputsPerStep = 256
	steps := []func(*sql.Tx) error{func(tx *sql.Tx) error { return k.insertSnapshot(tx, s, record, in) }}
	for batch := range slices.Chunk(outputs, outputsPerStep) {
		steps = append(steps, func(tx *sql.Tx) error { return k.listOutputs(tx, s, batch) })
	}
	for _, bar := range lifted {
		steps = append(steps, func(tx *sql.Tx) error { return deleteBar(tx, bar) })
	}
	steps = append(steps, func(tx *sql.Tx) error { return insertStamp(tx, s.ID, in.Stamp) })
	run := func(tx *sql.Tx, step func(*sql.Tx) error) error { return step(tx) }
	protocol.Step("archive.Keep: records")
	if err := a.inBatches(ctx, a.transact, each(steps, run)); err != nil {
		return "", err
	}
	return s.ID, nil
}

// releaseAfter calls release once published is closed, or at once if it is nil.
func releaseAfter(published <-chan struct{}, release func()) {
	if published == nil {
		release()
		return
	}
	go func() {
		<-published
		release()
	}()
}

// snapshotWriter gathers the files of one snapshot.
type snapshotWriter struct {
	writer
	files map[Hash]chunkList
	// docID is the row of the file in which the outputs lie, once that is stored.
	docID int64
	// anyErased is set if Forget has erased some output, which this snapshot may store again.
	anyErased bool
}

func (k *snapshotWriter) snapshot(ctx context.Context, in transcript.Snapshot) (*Snapshot, error) {
	s := &Snapshot{
		Client: in.Client, Format: in.Format, Session: in.Meta.ID, Title: in.Meta.Title, Dir: in.Meta.Dir,
		Model: in.Meta.Model, Path: fileio.Absolute(in.Path), Subagent: in.Meta.Subagent, Updated: in.Meta.Updated.UTC(), Erased: in.Erased,
	}
	if s.Updated.Year() < 0 || s.Updated.Year() > 9999 {
		s.Updated = time.Time{} // RFC 3339 has no such year
	}
	last, err := k.archive.lastState(ctx, s)
	if err != nil {
		return nil, err
	}
	if s.Source, err = k.file(ctx, in.Source, last.Source); err != nil {
		return nil, err
	}
	s.Doc = s.Source
	if in.Derived {
		if s.Doc, err = k.file(ctx, in.Doc, last.Doc); err != nil {
			return nil, err
		}
	}
	for _, side := range in.Side {
		file, err := k.sideFile(ctx, side, last)
		if errors.Is(err, fs.ErrNotExist) {
			continue // the client removed it meanwhile
		}
		if err != nil {
			return nil, fmt.Errorf("archiving %s: %w", side.Path, err)
		}
		s.Side = append(s.Side, SideFile{side.Name, file})
	}
	return s, nil
}

// lastState is the snapshot that s most likely grew from, or an empty one.
func (a *Archive) lastState(ctx context.Context, s *Snapshot) (Snapshot, error) {
	rows, err := a.snapshotRows(ctx, `WHERE session = ? ORDER BY path = ? DESC, added DESC, rowid DESC LIMIT 1`, s.Session, s.Path)
	if len(rows) == 0 {
		return Snapshot{}, err
	}
	last, _ := rows[0].decode() // a damaged record names no files, and so none is shared
	return last, nil
}

func (k *snapshotWriter) file(ctx context.Context, doc transcript.Doc, last File) (File, error) {
	earlier, err := k.archive.chunksOf(ctx, last.Hash)
	if err != nil && !errors.Is(err, ErrDamaged) {
		return File{}, err
	}
	list, err := k.add(ctx, doc, earlier)
	if err != nil {
		return File{}, err
	}
	file := list.file()
	k.files[file.Hash] = list
	return file, nil
}

func (k *snapshotWriter) sideFile(ctx context.Context, side transcript.SideFile, last Snapshot) (File, error) {
	var earlier File
	if i := slices.IndexFunc(last.Side, func(f SideFile) bool { return f.Name == side.Name }); i >= 0 {
		earlier = last.Side[i].File
	}
	if side.Path == "" {
		return k.file(ctx, side.Content, earlier)
	}
	opened, err := os.Open(side.Path)
	if err != nil {
		return File{}, err
	}
	defer func() { _ = opened.Close() }()
	info, err := opened.Stat()
	if err != nil {
		return File{}, err
	}
	return k.file(ctx, transcript.Doc{ReaderAt: opened, Size: info.Size()}, earlier)
}

func (k *snapshotWriter) insertSnapshot(tx *sql.Tx, s *Snapshot, record []byte, in transcript.Snapshot) error {
	if err := k.flush(tx); err != nil {
		return err
	}
	for _, file := range s.Files() {
		id, err := insertFile(tx, k.files[file.Hash])
		if err != nil {
			return err
		}
		if file == s.Doc {
			k.docID = id
		}
	}
	err := insertRecord(tx, s, record)
	if err == nil && (in.CopyID != "" || in.CopyPath != "") {
		err = insertCopy(tx, Copy{ID: in.CopyID, Path: in.CopyPath, Snapshot: s.ID})
	}
	return err
}

func insertRecord(tx *sql.Tx, s *Snapshot, record []byte) error {
	now := time.Now().UnixMilli()
	_, err := tx.Exec(`INSERT OR REPLACE INTO snapshots (id, session, path, added, record) VALUES (?, ?, ?, ?, ?)`, s.ID, s.Session, s.Path, now, record)
	return err
}

func (k *snapshotWriter) listOutputs(tx *sql.Tx, s *Snapshot, outputs []outputSpan) error {
	protocol.Step("archive.listOutputs")
	if err := insertOutputs(tx, k.docID, s.Doc, outputs); err != nil {
		return err
	}
	if !k.anyErased {
		return nil
	}
	for _, output := range outputs {
		if err := unmarkIfStored(tx, output.hash); err != nil {
			return err
		}
	}
	return nil
}

// AddCopy records a copy that was made from a snapshot that is already stored.
func (a *Archive) AddCopy(ctx context.Context, c Copy) error {
	return a.write(ctx, func(tx *sql.Tx) error { return insertCopy(tx, c) })
}

func insertCopy(tx *sql.Tx, c Copy) error {
	_, err := tx.Exec(`INSERT INTO copies (id, path, snapshot, made) VALUES (?, ?, ?, ?)`, c.ID, fileio.Absolute(c.Path), c.Snapshot, time.Now().UnixMilli())
	return err
}
