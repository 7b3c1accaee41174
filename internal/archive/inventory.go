package archive

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"
)

// inventory is everything in the archive but the chunks' bytes and the list of outputs.
type inventory struct {
	// snapshots are in the order of Snapshots.
	snapshots     []listedSnapshot
	cuts          []listedCut
	copies        []Copy
	conversations []conversation
	uses          []use
	files         map[Hash]storedFile
	// chunks gives each chunk's compressed size.
	chunks map[Hash]int64
}

// listedSnapshot is a snapshot, or what its row says about it if its record is damaged.
type listedSnapshot struct {
	Snapshot
	damage error
}

type listedCut struct {
	Cut
	damage error
}

type storedFile struct {
	id     int64
	hash   Hash
	chunks chunkList
}

type conversation struct {
	Conversation
	used time.Time
}

// conversationKey is a row's key in the table of conversations.
type conversationKey struct{ client, session string }

func (c Conversation) key() conversationKey { return conversationKey{c.Client, c.Session} }

// use says that a conversation relies on a cut.
type use struct {
	conversationKey
	cut int64
}

func (a *Archive) conversations(ctx context.Context) ([]conversation, error) {
	scan := func(rows *sql.Rows, c *conversation) error {
		var used int64
		err := rows.Scan(&c.Client, &c.Session, &c.Dir, &used)
		c.used = time.UnixMilli(used)
		return err
	}
	return collect(ctx, a, scan, `SELECT client, session, dir, used FROM conversations`)
}

func (a *Archive) uses(ctx context.Context) ([]use, error) {
	scan := func(rows *sql.Rows, u *use) error { return rows.Scan(&u.client, &u.session, &u.cut) }
	return collect(ctx, a, scan, `SELECT client, session, cut FROM uses`)
}

func (a *Archive) filesAfter(ctx context.Context, id int64) ([]storedFile, error) {
	scan := func(rows *sql.Rows, f *storedFile) error {
		var list []byte
		err := rows.Scan(&f.id, &f.hash, &list)
		f.chunks = decodeChunks(list)
		return err
	}
	return collect(ctx, a, scan, `SELECT id, hash, chunks FROM files WHERE id > ?`, id)
}

// inventory reads what refers to a thing before the thing itself, so a writer that adds
// meanwhile can't make anything look missing. With an error it gives what it could read.
func (a *Archive) inventory(ctx context.Context) (*inventory, error) {
	v := &inventory{files: map[Hash]storedFile{}, chunks: map[Hash]int64{}}
	var copiesErr, usesErr, conversationsErr error
	v.copies, copiesErr = a.Copies(ctx)
	v.uses, usesErr = a.uses(ctx)
	v.conversations, conversationsErr = a.conversations(ctx)
	snapshotsErr := v.readSnapshots(ctx, a)
	cutsErr := v.readCuts(ctx, a)
	filesErr := v.readFiles(ctx, a)
	chunksErr := v.readChunks(ctx, a)
	return v, errors.Join(copiesErr, usesErr, conversationsErr, snapshotsErr, cutsErr, filesErr, chunksErr)
}

func (v *inventory) readSnapshots(ctx context.Context, a *Archive) error {
	rows, err := a.snapshotRows(ctx, newestFirst)
	for _, row := range rows {
		s, damage := row.decode()
		if damage != nil {
			s.Session = row.session
			s.Path = row.path
		}
		v.snapshots = append(v.snapshots, listedSnapshot{s, damage})
	}
	return err
}

func (v *inventory) readCuts(ctx context.Context, a *Archive) error {
	rows, err := a.cutRows(ctx, 0)
	for _, row := range rows {
		cut, damage := row.decode()
		v.cuts = append(v.cuts, listedCut{cut, damage})
	}
	return err
}

func (v *inventory) readFiles(ctx context.Context, a *Archive) error {
	files, err := a.filesAfter(ctx, 0)
	for _, f := range files {
		v.files[f.hash] = f
	}
	return err
}

func (v *inventory) readChunks(ctx context.Context, a *Archive) error {
	scan := func(rows *sql.Rows, c *chunk) error { return rows.Scan(&c.hash, &c.size) }
	chunks, err := collect(ctx, a, scan, `SELECT hash, length(data) FROM chunks`)
	for _, c := range chunks {
		v.chunks[c.hash] = int64(c.size)
	}
	return err
}

// extends reports whether the file later starts with every chunk of earlier.
func (v *inventory) extends(later, earlier File) bool {
	long, short := v.files[later.Hash].chunks, v.files[earlier.Hash].chunks
	return len(short) <= len(long) && slices.Equal(long[:len(short)], short) && short.file() == earlier && long.file() == later
}

// supersedes reports whether later is a state of the same session that holds every byte of earlier.
func (v *inventory) supersedes(later, earlier *Snapshot) bool {
	if later.Lineage() != earlier.Lineage() || !v.extends(later.Source, earlier.Source) || !v.extends(later.Doc, earlier.Doc) {
		return false
	}
	sides := map[string]File{}
	for _, side := range later.Side {
		sides[side.Name] = side.File
	}
	return !slices.ContainsFunc(earlier.Side, func(side SideFile) bool { return !v.extends(sides[side.Name], side.File) })
}
