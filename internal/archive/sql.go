package archive

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// write runs change in one transaction.
func (a *Archive) write(ctx context.Context, change func(*sql.Tx) error) error {
	tx, err := a.db.BeginTx(ctx, nil)
	if err != nil {
		return a.explain(err)
	}
	if err := change(tx); err != nil {
		_ = tx.Rollback() // SQLite has often done so already, and then says that it can't
		return a.explain(err)
	}
	return a.explain(tx.Commit())
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRow(query string, args ...any) *sql.Row
}

// within returns the archive as a transaction sees it.
func (a *Archive) within(tx *sql.Tx) *Archive {
	view := *a
	view.reader = tx
	return &view
}

// collect runs a query to its end, so that no lock is held while the caller works on the rows.
func collect[T any](ctx context.Context, a *Archive, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
	rows, err := a.reader.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, a.explain(err)
	}
	defer func() { _ = rows.Close() }()
	var all []T
	for rows.Next() {
		var row T
		if err := scan(rows, &row); err != nil {
			return nil, damaged("a row can't be read: %v", err)
		}
		all = append(all, row)
	}
	return all, a.explain(rows.Err())
}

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

// explain adds the archive's path and the next step to an error of SQLite's.
func (a *Archive) explain(err error) error {
	code := sqliteCode(err)
	switch {
	case code == sqlite3.SQLITE_OK:
		return err
	case code == sqlite3.SQLITE_READONLY_ROLLBACK:
		return fmt.Errorf("%s: %w", a.Path(), errInterrupted)
	case code&0xff == sqlite3.SQLITE_CORRUPT, code == sqlite3.SQLITE_NOTADB:
		return damaged("%s: %v", a.Path(), err)
	case code == sqlite3.SQLITE_FULL:
		return fmt.Errorf("%s: the disk is full; free some space and try again: %w", a.Path(), err)
	}
	return fmt.Errorf("%s: %w", a.Path(), err)
}
