package archive

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// errKeptChanging reports that other processes wrote during every try at reading the whole database.
var errKeptChanging = errors.New("other processes kept writing to the database")

// unlockedTries is how often the whole database is read without a lock in the hope that nobody writes meanwhile.
const unlockedTries = 3

// structuralFaults has SQLite check its own structures. That is one long read, in which a lock would keep every
// writer out. So it takes none, and believes the faults that it finds only if nothing was written meanwhile.
func (a *Archive) structuralFaults(ctx context.Context) ([]string, error) {
	for range unlockedTries {
		before, err := a.changeCounter(ctx)
		if err != nil {
			return nil, err
		}
		faults, checkErr := a.integrityCheck(ctx)
		if checkErr == nil && len(faults) == 0 {
			return nil, nil
		}
		after, err := a.changeCounter(ctx)
		if err != nil {
			return nil, err
		}
		if after == before {
			return faults, checkErr
		}
	}
	return nil, errKeptChanging
}

// The header's change counter, which every commit alters.
const (
	changeCounterOffset = 24
	changeCounterSize   = 4
)

func (a *Archive) changeCounter(ctx context.Context) (counter string, err error) {
	query := fmt.Sprintf(`SELECT substr(data, %d, %d) FROM sqlite_dbpage WHERE pgno = 1`, changeCounterOffset+1, changeCounterSize)
	err = a.queryRow(ctx, query, &counter)
	return counter, err
}

func (a *Archive) integrityCheck(ctx context.Context) ([]string, error) {
	db, err := connect(a.Path(), "mode=ro&immutable=1")
	if err != nil {
		return nil, err
	}
	defer closeUnlocked(db.Close)
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, a.explain(err)
	}
	defer closeUnlocked(conn.Close)
	rows, err := conn.QueryContext(ctx, `PRAGMA integrity_check(20)`)
	if err != nil {
		return nil, a.explain(err)
	}
	defer func() { _ = rows.Close() }()
	var lines []string
	for rows.Next() {
		var line string
		if err := rows.Scan(&line); err != nil {
			return nil, err
		}
		lines = append(lines, line)
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "ok" }), a.explain(rows.Err())
}

// closeUnlocked closes a handle on the database that was only read, and that SQLite's locking does not know of.
// Closing any handle ends all of the process's locks on the file, so it waits until there are none.
func closeUnlocked(closeHandle func() error) {
	WhileIdle(func() { _ = closeHandle() })
}
