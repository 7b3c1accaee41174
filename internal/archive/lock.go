package archive

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/gobstopper/gobstopper/internal/protocol"
	sqlite3 "modernc.org/sqlite/lib"
)

// lockFile is an empty database of which only SQLite's file locks are used. They are portable, and end with their process.
// SQLite is told never to wait for one, since a waiting exclusive lock would keep new shared ones out.
type lockFile struct {
	path string
	db   *sql.DB
}

// The statements that take a lock.
const (
	sharedLock    = `BEGIN; SELECT count(*) FROM sqlite_schema`
	exclusiveLock = `BEGIN EXCLUSIVE`
)

func openLockFile(dir, name string) (*lockFile, error) {
	path := filepath.Join(dir, name)
	db, err := connect(path, "mode=rw&_pragma=journal_mode(memory)")
	return &lockFile{path: path, db: db}, err
}

// try takes the lock at once or not at all. holder describes who would be in the way.
func (l *lockFile) try(statement, holder string) (release func(), err error) {
	ctx := context.Background()
	conn, err := l.db.Conn(ctx)
	if err != nil {
		return nil, l.explain(err, holder)
	}
	release = func() {
		_, _ = conn.ExecContext(ctx, `ROLLBACK`) // it fails only if nothing was begun
		_ = conn.Close()
	}
	if _, err := conn.ExecContext(ctx, statement); err != nil {
		release()
		return nil, l.explain(err, holder)
	}
	return release, nil
}

var (
	errNoLockFile  = errors.New("it can't be opened")
	errBadLockFile = errors.New("it should be empty, and is not; the database is not at fault. Run `gobstopper archive repair`")
)

func (l *lockFile) explain(err error, holder string) error {
	switch {
	case isBusy(err):
		return lockedError(holder + " (" + l.path + ")")
	case isCorrupt(err):
		err = errBadLockFile
	case sqliteCode(err)&0xff == sqlite3.SQLITE_CANTOPEN:
		err = errNoLockFile
	}
	return fmt.Errorf("the lock file %s: %w", l.path, err)
}

// Hold keeps Prune and Forget, in any process, from removing anything until release is called.
// Work that spans several transactions takes it. It stops no other reader or writer, and a process
// that dies releases it.
func (a *Archive) Hold(ctx context.Context) (release func(), err error) {
	protocol.Step("archive.Hold")
	err = a.retry(ctx, func() error {
		release, err = a.holds.try(sharedLock, "a prune or forget")
		return err
	})
	if errors.Is(err, errNoLockFile) {
		// A database that was copied without its lock file has had no writer since.
		return func() {}, nil
	}
	return release, err
}

// unheld runs work if nobody holds the archive, and lets nobody take hold of it meanwhile. It is one attempt.
func (a *Archive) unheld(work func() error) error {
	release, err := a.holds.try(exclusiveLock, "another gobstopper command, which may be suspended, to finish with the archive")
	if err != nil {
		return err
	}
	defer release()
	return work()
}

// transactUnheld is one attempt at a write that nobody who holds the archive may see happen.
func (a *Archive) transactUnheld(change func(*sql.Tx) error) error {
	return a.unheld(func() error { return a.transact(change) })
}

// lockUpkeep makes prunes, forgets and repairs take turns. Nothing else waits for it.
func (a *Archive) lockUpkeep(ctx context.Context) (release func(), err error) {
	protocol.Step("archive.lockUpkeep")
	if err := createEmpty(filepath.Join(a.dir, upkeepName)); err != nil {
		return nil, err
	}
	lock, err := openLockFile(a.dir, upkeepName)
	if err != nil {
		return nil, err
	}
	var unlock func()
	err = a.retry(ctx, func() error {
		unlock, err = lock.try(exclusiveLock, "another prune, forget or repair, which may be suspended, to finish")
		return err
	})
	if err != nil {
		return nil, errors.Join(err, lock.db.Close())
	}
	return func() {
		unlock()
		_ = lock.db.Close() // nothing was written
	}, nil
}
