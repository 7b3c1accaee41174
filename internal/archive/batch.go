package archive

import (
	"context"
	"database/sql"
	"fmt"
	"time"
)

// While a process reads the database nobody can write it, and while one writes nobody can read. So work
// that grows with the archive is split into batches, each of which holds the lock for about this long.
const (
	readBatchTime  = 15 * time.Millisecond
	writeBatchTime = 40 * time.Millisecond
)

// inBatches calls step until it has no more to do, several times in each transaction. transact is one attempt at a transaction.
func (a *Archive) inBatches(ctx context.Context, transact func(func(*sql.Tx) error) error, step func(*sql.Tx) (more bool, err error)) error {
	more := true
	batch := func(tx *sql.Tx) (err error) {
		for began := time.Now(); more && err == nil && time.Since(began) < writeBatchTime; {
			more, err = step(tx)
			if a.isCramped {
				break
			}
		}
		return err
	}
	for more {
		if err := a.paced(ctx, func() error { return transact(batch) }); err != nil {
			return err
		}
	}
	return nil
}

// each makes the step for inBatches that changes one item after another.
func each[T any](items []T, change func(*sql.Tx, T) error) func(*sql.Tx) (bool, error) {
	return func(tx *sql.Tx) (more bool, err error) {
		if len(items) == 0 {
			return false, nil
		}
		err = change(tx, items[0])
		items = items[1:]
		return len(items) > 0, err
	}
}

// listing is a query of a whole table.
type listing[T any] struct {
	// query is SELECT ... FROM ..., with no further clauses.
	query string
	scan  func(*sql.Rows, *T) error
	// key names the columns by which the table is ordered, and keyOf gives their values in a row.
	key   string
	keyOf func(*T) []any
}

// collect reads the table in batches. Of the rows that are added or removed meanwhile, it may give any.
// With an error it gives what it could read.
func (l listing[T]) collect(ctx context.Context, a *Archive) ([]T, error) {
	return l.collectAfter(ctx, a, nil)
}

// collectAfter is collect for the rows whose key is above this one.
func (l listing[T]) collectAfter(ctx context.Context, a *Archive, after []any) ([]T, error) {
	var all []T
	resumed := map[string]bool{}
	for {
		batch, more, err := l.batchAfter(ctx, a, after)
		all = append(all, batch...)
		if err != nil || !more {
			return all, err
		}
		after = l.keyOf(&all[len(all)-1])
		position := fmt.Sprintf("%#v", after)
		if resumed[position] {
			return all, fmt.Errorf("%s: %w", a.Path(), ErrCorrupt) // its rows are out of order
		}
		resumed[position] = true
	}
}

func (l listing[T]) batchAfter(ctx context.Context, a *Archive, key []any) (batch []T, more bool, err error) {
	query := l.query
	if key != nil {
		query += fmt.Sprintf(` WHERE (%s) > (%s)`, l.key, placeholders(len(key)))
	}
	read := func(rows *sql.Rows) error {
		began := time.Now()
		for !more && rows.Next() {
			var row T
			if err := l.scan(rows, &row); err != nil {
				return err
			}
			batch = append(batch, row)
			more = time.Since(began) > readBatchTime
		}
		return nil
	}
	err = a.query(ctx, read, query+` ORDER BY `+l.key, key...)
	return batch, more, err
}
