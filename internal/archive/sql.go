package archive

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// write runs change in one transaction. The lock is taken first, so change runs at most once and the commit waits for nobody.
// Inside change, the archive can be read only through [Archive.within].
func (a *Archive) write(ctx context.Context, change func(*sql.Tx) error) error {
	return a.paced(ctx, func() error { return a.transact(change) })
}

// paced is retry for an attempt that writes.
func (a *Archive) paced(ctx context.Context, attempt func() error) error {
	if rest := a.pacer.rest(time.Now()); rest > 0 {
		if err := sleep(ctx, rest); err != nil {
			return err
		}
	}
	return a.explain(a.retry(ctx, attempt))
}

// transact is one attempt at a write.
func (a *Archive) transact(change func(*sql.Tx) error) error {
	tx, err := a.db.Begin()
	if err != nil {
		return err
	}
	began := time.Now()
	defer func() {
		_ = tx.Rollback() // after a commit, and after many failures, there is nothing to roll back
		a.pacer.wrote(began, time.Now())
	}()
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// exec runs a statement by itself.
func (a *Archive) exec(ctx context.Context, statement string, args ...any) error {
	return a.paced(ctx, func() error {
		_, err := a.db.Exec(statement, args...)
		return err
	})
}

// within returns the archive as a transaction sees it.
func (a *Archive) within(tx *sql.Tx) *Archive {
	view := *a
	view.tx = tx
	return &view
}

// query hands the rows of a query to read, which may be called again if a lock refuses the query.
func (a *Archive) query(ctx context.Context, read func(*sql.Rows) error, query string, args ...any) error {
	run := a.db.Query
	if a.tx != nil {
		run = a.tx.Query
	}
	attempt := func() error {
		rows, err := run(query, args...)
		if err != nil {
			return err
		}
		defer func() { _ = rows.Close() }()
		if err := read(rows); err != nil {
			return damaged("a row can't be read: %v", err)
		}
		return rows.Err()
	}
	if a.tx != nil {
		return a.explain(attempt()) // it has the lock already
	}
	return a.explain(a.retry(ctx, attempt))
}

// collect runs a short query to its end, so that no lock is held while the caller works on the rows.
func collect[T any](ctx context.Context, a *Archive, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
	var all []T
	read := func(rows *sql.Rows) error {
		all = nil
		for rows.Next() {
			var row T
			if err := scan(rows, &row); err != nil {
				return err
			}
			all = append(all, row)
		}
		return nil
	}
	err := a.query(ctx, read, query, args...)
	return all, err
}

// queryRow scans the only row of a query.
func (a *Archive) queryRow(ctx context.Context, query string, into ...any) error {
	scan := func(rows *sql.Rows, _ *struct{}) error { return rows.Scan(into...) }
	_, err := collect(ctx, a, scan, query)
	return err
}

// execAll runs statements that take the same arguments.
func execAll(tx *sql.Tx, args []any, statements ...string) error {
	for _, statement := range statements {
		if _, err := tx.Exec(statement, args...); err != nil {
			return err
		}
	}
	return nil
}

// placeholders is a list of n parameters, of which there is at least one.
func placeholders(n int) string { return "?" + strings.Repeat(", ?", n-1) }

func scanOne[T any](rows *sql.Rows, value *T) error { return rows.Scan(value) }

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

func sqliteCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code()
	}
	return sqlite3.SQLITE_OK
}

func isCorrupt(err error) bool {
	code := sqliteCode(err) & 0xff
	return code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB
}

// explain adds the archive's path and the next step to an error of SQLite's.
func (a *Archive) explain(err error) error {
	code := sqliteCode(err)
	switch {
	case code == sqlite3.SQLITE_OK:
		return err
	case code == sqlite3.SQLITE_READONLY_ROLLBACK:
		return fmt.Errorf("%s: %w", a.Path(), errInterrupted)
	case isCorrupt(err):
		return fmt.Errorf("%s: %w", a.Path(), ErrCorrupt)
	case code == sqlite3.SQLITE_READONLY_DBMOVED:
		return fmt.Errorf("%s was moved or replaced while it was open; try again: %w", a.Path(), err)
	case code == sqlite3.SQLITE_FULL:
		return fmt.Errorf("%s: the disk is full; free some space, as `gobstopper archive prune` may, and try again: %w", a.Path(), err)
	}
	return fmt.Errorf("%s: %w", a.Path(), err)
}
