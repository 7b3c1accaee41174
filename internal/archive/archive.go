// Package archive is what makes a cut reversible. A marker replaces a tool's output only once the original is stored
// here, where it outlives the client's own files. One SQLite database holds snapshots of sessions, the outputs that
// markers stand for, and the proxy's cuts. Everything that the package returns has been checked against a hash.
// docs/archive-format.md describes what is stored.
//
// An Archive is safe for concurrent use, and any number of processes may share one. A call waits for another
// process's lock for as long as its context lasts.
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
	upkeepName   = "upkeep.lock"
	readOnly     = "_pragma=query_only(on)"
)

// The errors that a caller may want to tell apart.
var (
	// ErrNotFound reports a name that stands for nothing in the archive.
	ErrNotFound = errors.New("not in the archive")
	// ErrDamaged reports stored bytes that are missing or fail their hash.
	ErrDamaged = errors.New("the archive is damaged")
	// ErrCorrupt is an ErrDamaged in the database's own structure, which [Repair] mends.
	ErrCorrupt = fmt.Errorf("%w: this file was cut short or overwritten; `gobstopper archive repair` saves what can still be read, and deletes nothing", ErrDamaged)
	// ErrErased is an ErrNotFound for an output or a session that was erased.
	ErrErased error = erasedError{}
	// ErrBusy reports that the time to wait ran out while another process had the archive locked.
	ErrBusy = errors.New("the archive is busy")
	// ErrNewer refuses an archive in a format that this version does not know.
	ErrNewer = errors.New("the archive was written by a newer gobstopper")
	// ErrNoArchive is what OpenReadOnly returns where nothing was ever archived.
	ErrNoArchive = errors.New("nothing has been archived yet")
)

// Archive is an open archive.
type Archive struct {
	dir string
	db  *sql.DB
	// format is the version that the database had once it was opened.
	format int
	// tx is set in the view of a transaction. See within.
	tx *sql.Tx
	// holds is the lock that Hold takes.
	holds *lockFile
	pacer *pacer
	// temporary is set if dir is a private copy, which goes at Close.
	temporary bool
	// isWriter is set if it was opened for writing, and isCramped in the view for a full disk. See usingReserve.
	isWriter, isCramped bool
}

// DefaultDir is the folder of the user's archive.
func DefaultDir() (string, error) {
	base, err := fileio.DataHome()
	if err != nil {
		return "", fmt.Errorf("can't place the archive: %w", err)
	}
	return filepath.Join(base, "gobstopper"), nil
}

// Open is [OpenContext] for a caller that has no context. It waits 30 seconds for a lock.
func Open(dir string) (*Archive, error) {
	ctx, cancel := context.WithTimeout(context.Background(), openTimeout)
	defer cancel()
	return OpenContext(ctx, dir)
}

// OpenReadOnly is [OpenReadOnlyContext] for a caller that has no context. It waits 30 seconds for a lock.
func OpenReadOnly(dir string) (*Archive, error) {
	ctx, cancel := context.WithTimeout(context.Background(), openTimeout)
	defer cancel()
	return OpenReadOnlyContext(ctx, dir)
}

// OpenContext opens the archive in dir for reading and writing, and creates it if need be. ctx bounds only the opening.
func OpenContext(ctx context.Context, dir string) (*Archive, error) {
	if err := create(dir); err != nil {
		return nil, fmt.Errorf("creating the archive: %w", err)
	}
	// With synchronous=EXTRA the removal of the journal, which is what commits, is durable too.
	// On macOS only fullfsync reaches the disk itself. Without it a power cut could leave a copy and lose its originals.
	a, err := open(ctx, dir, "_txlock=exclusive&_pragma=synchronous(extra)&_pragma=fullfsync(on)&_pragma=secure_delete(on)", (*Archive).migrate)
	if err == nil {
		a.isWriter = true
	}
	return a, err
}

// OpenReadOnlyContext opens the archive in dir for reading. It needs no right to write there.
func OpenReadOnlyContext(ctx context.Context, dir string) (*Archive, error) {
	if _, err := os.Stat(filepath.Join(dir, databaseName)); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w in %s", ErrNoArchive, dir)
	}
	a, err := open(ctx, dir, readOnly, (*Archive).readable)
	if errors.Is(err, errInterrupted) {
		if rolledBack, copyErr := openRolledBack(ctx, dir); copyErr == nil {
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
		if err := createEmpty(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

// createEmpty does not open a file that exists: closing it would drop this process's locks on it.
func createEmpty(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

func open(ctx context.Context, dir, options string, prepare func(*Archive, context.Context) error) (*Archive, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	a := &Archive{dir: dir, pacer: new(pacer)}
	// Even a reader asks for mode=rw: SQLite falls back to reading where it may not
	// write, and where it may, it can roll back what a killed writer left.
	a.db, err = connect(a.Path(), "mode=rw&"+busyTimeout+"&"+options)
	if err != nil {
		return nil, err
	}
	a.holds, err = openLockFile(dir, lockName)
	if err != nil {
		return nil, errors.Join(err, a.db.Close())
	}
	if err := prepare(a, ctx); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

// connect prepares connections to the database at an absolute path. The file is not opened until the first statement.
func connect(path, options string) (*sql.DB, error) {
	path = "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	return sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options}).String())
}

// Close releases the archive. What was stored is already durable.
func (a *Archive) Close() error {
	err := errors.Join(a.db.Close(), a.holds.db.Close())
	if a.isWriter {
		a.keepReserve()
	}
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
	err = a.queryRow(ctx, `SELECT (SELECT count(*) FROM cuts), page_count * page_size FROM pragma_page_count, pragma_page_size`, &u.Cuts, &u.Bytes)
	return u, err
}
