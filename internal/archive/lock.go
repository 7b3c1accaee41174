package archive

import (
	"context"

	sqlite3 "modernc.org/sqlite/lib"
)

// Hold keeps Prune and Forget, in any process, from removing anything until release is called.
// Work that spans several transactions takes it. It stops no other reader or writer, and a process
// that dies releases it.
func (a *Archive) Hold(ctx context.Context) (release func(), err error) {
	release, err = a.lock(ctx, `BEGIN; SELECT count(*) FROM sqlite_schema`)
	if sqliteCode(err) == sqlite3.SQLITE_CANTOPEN {
		// A database that was copied without its lock file has had no writer since.
		return func() {}, nil
	}
	return release, err
}

// lockExclusive waits until nobody holds the archive, and keeps it so until release is called.
func (a *Archive) lockExclusive(ctx context.Context) (release func(), err error) {
	return a.lock(ctx, `BEGIN EXCLUSIVE`)
}

// lock uses SQLite's own file locks, which are portable and let a waiting exclusive lock go ahead of new shared ones.
func (a *Archive) lock(ctx context.Context, begin string) (func(), error) {
	for {
		release, err := a.tryLock(ctx, begin)
		if sqliteCode(err) != sqlite3.SQLITE_BUSY {
			return release, a.explain(err)
		}
	}
}

func (a *Archive) tryLock(ctx context.Context, begin string) (func(), error) {
	conn, err := a.lockDB.Conn(ctx)
	if err != nil {
		return nil, err
	}
	release := func() {
		_, _ = conn.ExecContext(context.Background(), `ROLLBACK`) // it fails only if nothing was begun
		_ = conn.Close()
	}
	if _, err := conn.ExecContext(context.Background(), begin); err != nil {
		release()
		return nil, err
	}
	return release, nil
}
