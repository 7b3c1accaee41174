package archive

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
)

// Snapshot is one archived state of a session. Its JSON is what is stored, and ID is the hash of that.
type Snapshot struct {
	ID string `json:"-"`
	// Added is when this state was last archived.
	Added time.Time `json:"-"`

	Client   string    `json:"client"`
	Format   string    `json:"format"`
	Session  string    `json:"session"`
	Title    string    `json:"title,omitzero"`
	Dir      string    `json:"dir,omitzero"`
	Model    string    `json:"model,omitzero"`
	Path     string    `json:"path,omitzero"`
	Subagent bool      `json:"subagent,omitzero"`
	Updated  time.Time `json:"updated,omitzero"`
	// Source is the original. Doc is what was indexed: the same file, unless it was decompressed or joined with a parent.
	Source File       `json:"source"`
	Doc    File       `json:"doc"`
	Side   []SideFile `json:"side,omitzero"`
	// Erased lists the refs of the outputs that were erased from its files, and Was the ids that it had until then.
	Erased []string `json:"erased,omitzero"`
	Was    []string `json:"was,omitzero"`
}

// SideFile is a file that the client kept beside a session.
type SideFile struct {
	// Name is relative to the folder of the session's file, with forward slashes.
	Name string `json:"name"`
	File File   `json:"file"`
}

// Files lists every file of the snapshot.
func (s *Snapshot) Files() []File {
	files := []File{s.Source}
	if s.Doc != s.Source {
		files = append(files, s.Doc)
	}
	for _, side := range s.Side {
		files = append(files, side.File)
	}
	return files
}

// Lineage is the same for every state of one session. A subagent's transcript may have
// its parent's id, and a session may have none, so the file's name tells those apart.
func (s *Snapshot) Lineage() string {
	if s.Subagent || s.Session == "" {
		return s.Session + "/" + filepath.Base(s.Path)
	}
	return s.Session
}

// Copy is a compacted session whose markers point into a snapshot.
type Copy struct{ ID, Path, Snapshot string }

type snapshotRow struct {
	rowid             int64
	id, session, path string
	added             int64
	record            []byte
}

var allSnapshots = listing[snapshotRow]{
	query: `SELECT rowid, id, session, path, added, record FROM snapshots`,
	scan: func(rows *sql.Rows, r *snapshotRow) error {
		return rows.Scan(&r.rowid, &r.id, &r.session, &r.path, &r.added, &r.record)
	},
	key:   `rowid`,
	keyOf: func(r *snapshotRow) []any { return []any{r.rowid} },
}

// snapshotRows is for a query that picks few rows.
func (a *Archive) snapshotRows(ctx context.Context, clauses string, args ...any) ([]snapshotRow, error) {
	return collect(ctx, a, allSnapshots.scan, allSnapshots.query+" "+clauses, args...)
}

// newestSnapshotRows lists every row, the last archived first.
func (a *Archive) newestSnapshotRows(ctx context.Context) ([]snapshotRow, error) {
	rows, err := allSnapshots.collect(ctx, a)
	// A snapshot that is archived again moves to the end of the table, so it may have been read twice.
	latest := map[string]snapshotRow{}
	for _, row := range rows {
		latest[row.id] = row
	}
	newestFirst := func(a, b snapshotRow) int {
		return cmp.Or(cmp.Compare(b.added, a.added), cmp.Compare(b.rowid, a.rowid))
	}
	return slices.SortedFunc(maps.Values(latest), newestFirst), err
}

func (r snapshotRow) decode() (Snapshot, error) {
	s := Snapshot{ID: r.id, Added: time.UnixMilli(r.added)}
	if Hash(sha256.Sum256(r.record)).String() == r.id {
		if err := json.Unmarshal(r.record, &s); err == nil {
			return s, nil
		}
	}
	return s, damaged("the record of snapshot %q does not match its hash", r.id)
}

// Snapshots lists the snapshots, the last archived first. With an error that is [ErrDamaged] it still gives those that are intact.
func (a *Archive) Snapshots(ctx context.Context) ([]Snapshot, error) {
	rows, err := a.newestSnapshotRows(ctx)
	return decodeAll(rows, snapshotRow.decode, err)
}

// decodeAll gives the rows that decode, and err or else the first failure.
func decodeAll[R, T any](rows []R, decode func(R) (T, error), err error) ([]T, error) {
	all := make([]T, 0, len(rows))
	for _, row := range rows {
		value, failure := decode(row)
		if failure == nil {
			all = append(all, value)
		} else if err == nil {
			err = failure
		}
	}
	return all, err
}

// Snapshot returns the snapshot that has exactly this id.
func (a *Archive) Snapshot(ctx context.Context, id string) (Snapshot, error) {
	rows, err := a.snapshotRows(ctx, `WHERE id = ?`, id)
	if err != nil {
		return Snapshot{}, err
	}
	if len(rows) == 0 {
		return Snapshot{}, fmt.Errorf("snapshot %q is %w", id, ErrNotFound)
	}
	return rows[0].decode()
}

type copyRow struct {
	rowid int64
	Copy
}

var allCopies = listing[copyRow]{
	query: `SELECT rowid, id, path, snapshot FROM copies`,
	scan:  func(rows *sql.Rows, c *copyRow) error { return rows.Scan(&c.rowid, &c.ID, &c.Path, &c.Snapshot) },
	key:   `rowid`,
	keyOf: func(c *copyRow) []any { return []any{c.rowid} },
}

// Copies lists the copies that were made, the newest first.
func (a *Archive) Copies(ctx context.Context) ([]Copy, error) {
	rows, err := allCopies.collect(ctx, a)
	var copies []Copy
	for _, row := range slices.Backward(rows) {
		copies = append(copies, row.Copy)
	}
	return copies, err
}
