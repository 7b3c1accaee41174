// Package archive is what makes a cut reversible. A marker replaces a tool's output only once the original is stored
// here, where it outlives the client's own files. One SQLite database holds snapshots of sessions, the outputs that
// markers stand for, and the proxy's cuts. Everything that the package returns has been checked against a hash.
// docs/archive-format.md describes what is stored.
//
// An Archive is safe for concurrent use, and any number of processes may share one.
package archive

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/gobstopper/gobstopper/internal/fileio"
)

const (
	databaseName = "archive.db"
	lockName     = "archive.lock"
	readOnly     = "_pragma=query_only(on)"
)

// The errors that a caller may want to tell apart.
var (
	// ErrNotFound reports a name that stands for nothing in the archive.
	ErrNotFound = errors.New("not in the archive")
	// ErrDamaged reports stored bytes that are missing or fail their hash.
	ErrDamaged = errors.New("the archive is damaged")
	// ErrNewer refuses an archive in a format that this version does not know.
	ErrNewer = errors.New("the archive was written by a newer gobstopper")
	// ErrNoArchive is what OpenReadOnly returns where nothing was ever archived.
	ErrNoArchive = errors.New("nothing has been archived yet")
)

// Archive is an open archive.
type Archive struct {
	dir string
	db  *sql.DB
	// reader is db, or a transaction of it. See within.
	reader querier
	// lockDB is an empty database of which only the file locks are used. See Hold.
	lockDB *sql.DB
	// temporary is set if dir is a private copy, which goes at Close.
	temporary bool
}

// DefaultDir is the folder of the user's archive.
func DefaultDir() (string, error) {
	base, err := fileio.DataHome()
	if err != nil {
		return "", fmt.Errorf("can't place the archive: %w", err)
	}
	return filepath.Join(base, "gobstopper"), nil
}

// Open opens the archive in dir for reading and writing, and creates it if need be.
func Open(dir string) (*Archive, error) {
	if err := create(dir); err != nil {
		return nil, fmt.Errorf("creating the archive: %w", err)
	}
	// With synchronous=EXTRA the removal of the journal, which is what commits, is durable too.
	return open(dir, "_txlock=immediate&_pragma=synchronous(extra)&_pragma=secure_delete(on)", (*Archive).migrate)
}

// OpenReadOnly opens the archive in dir for reading. It needs no right to write there.
func OpenReadOnly(dir string) (*Archive, error) {
	if _, err := os.Stat(filepath.Join(dir, databaseName)); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w in %s", ErrNoArchive, dir)
	}
	a, err := open(dir, readOnly, (*Archive).readable)
	if errors.Is(err, errInterrupted) {
		if rolledBack, copyErr := openRolledBack(dir); copyErr == nil {
			return rolledBack, nil
		}
	}
	return a, err
}

func create(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for _, name := range []string{lockName, databaseName} {
		// An existing file is not opened: closing it would drop this process's locks on it.
		file, err := os.OpenFile(filepath.Join(dir, name), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
		if err == nil {
			err = file.Close()
		}
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

func open(dir, options string, prepare func(*Archive) error) (*Archive, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	a := &Archive{dir: dir}
	a.db, err = a.connect(databaseName, "_pragma=busy_timeout(30000)&"+options)
	if err != nil {
		return nil, err
	}
	a.reader = a.db
	a.lockDB, err = a.connect(lockName, "_pragma=busy_timeout(1000)&_pragma=journal_mode(memory)")
	if err != nil {
		return nil, errors.Join(err, a.db.Close())
	}
	if err := prepare(a); err != nil {
		return nil, errors.Join(a.explain(err), a.Close())
	}
	return a, nil
}

// connect asks for mode=rw even to read: SQLite falls back to reading where it may not
// write, and where it may, it can roll back what a killed writer left.
func (a *Archive) connect(name, options string) (*sql.DB, error) {
	path := "/" + strings.TrimPrefix(filepath.ToSlash(filepath.Join(a.dir, name)), "/")
	return sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: "mode=rw&" + options}).String())
}

// Close releases the archive. What was stored is already durable.
func (a *Archive) Close() error {
	err := errors.Join(a.db.Close(), a.lockDB.Close())
	if a.temporary {
		return errors.Join(err, os.RemoveAll(a.dir))
	}
	return err
}

// Path is the database's file.
func (a *Archive) Path() string { return filepath.Join(a.dir, databaseName) }

// Usage is how much the archive holds.
type Usage struct {
	Cuts int `json:"cuts"`
	// Bytes is the size of the database.
	Bytes int64 `json:"bytes"`
}

// Usage measures the archive.
func (a *Archive) Usage(ctx context.Context) (u Usage, err error) {
	row := a.db.QueryRowContext(ctx, `SELECT (SELECT count(*) FROM cuts), page_count * page_size FROM pragma_page_count, pragma_page_size`)
	err = row.Scan(&u.Cuts, &u.Bytes)
	return u, a.explain(err)
}
