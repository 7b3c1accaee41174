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
	// chunks are in the order in which they were stored.
	chunks []chunkRow

	snapshotByID map[string]*Snapshot
	// cutFiles gives the file of each cut.
	cutFiles map[int64]Hash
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

type chunkRow struct {
	rowid int64
	hash  Hash
	// stored is the compressed size.
	stored int64
}

var allConversations = listing[conversation]{
	query: `SELECT client, session, dir, used FROM conversations`,
	scan: func(rows *sql.Rows, c *conversation) error {
		var used int64
		err := rows.Scan(&c.Client, &c.Session, &c.Dir, &used)
		c.used = time.UnixMilli(used)
		return err
	},
	key:   `client, session`,
	keyOf: func(c *conversation) []any { return []any{c.Client, c.Session} },
}

var allUses = listing[use]{
	query: `SELECT client, session, cut FROM uses`,
	scan:  func(rows *sql.Rows, u *use) error { return rows.Scan(&u.client, &u.session, &u.cut) },
	key:   `client, session, cut`,
	keyOf: func(u *use) []any { return []any{u.client, u.session, u.cut} },
}

var allCuts = listing[cutRow]{
	query: `SELECT id, hash, record FROM cuts`,
	scan:  func(rows *sql.Rows, r *cutRow) error { return rows.Scan(&r.id, &r.hash, &r.record) },
	key:   `id`,
	keyOf: func(r *cutRow) []any { return []any{r.id} },
}

var allFiles = listing[storedFile]{
	query: `SELECT id, hash, chunks FROM files`,
	scan: func(rows *sql.Rows, f *storedFile) error {
		var list []byte
		err := rows.Scan(&f.id, &f.hash, &list)
		f.chunks = decodeChunks(list)
		return err
	},
	key:   `id`,
	keyOf: func(f *storedFile) []any { return []any{f.id} },
}

var allChunks = listing[chunkRow]{
	query: `SELECT rowid, hash, length(data) FROM chunks`,
	scan:  func(rows *sql.Rows, c *chunkRow) error { return rows.Scan(&c.rowid, &c.hash, &c.stored) },
	key:   `rowid`,
	keyOf: func(c *chunkRow) []any { return []any{c.rowid} },
}

// inventory reads what refers to a thing before the thing itself, so a writer that adds
// meanwhile can't make anything look missing. With an error it gives what it could read.
func (a *Archive) inventory(ctx context.Context) (*inventory, error) {
	v := &inventory{files: map[Hash]storedFile{}, snapshotByID: map[string]*Snapshot{}, cutFiles: map[int64]Hash{}}
	var copiesErr, usesErr, conversationsErr, chunksErr error
	v.copies, copiesErr = a.Copies(ctx)
	v.uses, usesErr = allUses.collect(ctx, a)
	v.conversations, conversationsErr = allConversations.collect(ctx, a)
	snapshotsErr := v.readSnapshots(ctx, a)
	cutsErr := v.readCuts(ctx, a)
	filesErr := v.readFiles(ctx, a)
	v.chunks, chunksErr = allChunks.collect(ctx, a)
	return v, errors.Join(copiesErr, usesErr, conversationsErr, snapshotsErr, cutsErr, filesErr, chunksErr)
}

func (v *inventory) readSnapshots(ctx context.Context, a *Archive) error {
	rows, err := a.newestSnapshotRows(ctx)
	for _, row := range rows {
		s, damage := row.decode()
		if damage != nil {
			s.Session = row.session
			s.Path = row.path
		}
		v.snapshots = append(v.snapshots, listedSnapshot{s, damage})
		v.snapshotByID[s.ID] = &s
	}
	return err
}

func (v *inventory) readCuts(ctx context.Context, a *Archive) error {
	rows, err := allCuts.collect(ctx, a)
	for _, row := range rows {
		cut, damage := row.decode()
		v.cuts = append(v.cuts, listedCut{cut, damage})
		v.cutFiles[cut.ID] = cut.File.Hash
	}
	return err
}

func (v *inventory) readFiles(ctx context.Context, a *Archive) error {
	files, err := allFiles.collect(ctx, a)
	for _, f := range files {
		v.files[f.hash] = f
	}
	return err
}

// extends reports whether the file later starts with every chunk of earlier.
func (v *inventory) extends(later, earlier File) bool {
	long, short := v.files[later.Hash].chunks, v.files[earlier.Hash].chunks
	return long.startsWith(short) && short.file() == earlier && long.file() == later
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
