// Package devinstore reads sessions from the SQLite database in which the Devin agent keeps them.
//
// Devin may be running meanwhile, and rewrites all of a session's rows on every save. So the
// database is opened read-only, and a session is read in one transaction.
package devinstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/gobstopper/gobstopper/internal/format/devin"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Reader reads stores. A path is absolute.
type Reader struct{}

// Sessions lists the sessions that are not hidden. It reads no message.
func (Reader) Sessions(path string) ([]transcript.Meta, error) {
	var found []transcript.Meta
	err := read(path, func(v *view) error {
		return v.each(sessions, "", nil, func(row []devin.Column) error {
			if cell(row, "hidden") != "1" {
				seconds, _ := strconv.ParseInt(cell(row, "last_activity_at"), 10, 64) // a session with no time is the oldest
				found = append(found, transcript.Meta{
					ID:      cell(row, "id"),
					Title:   cell(row, "title"),
					Dir:     cell(row, "working_directory"),
					Updated: time.Unix(seconds, 0),
				})
			}
			return nil
		})
	})
	return found, err
}

// Rows writes the rows file of one session.
func (Reader) Rows(w io.Writer, path, id string) error {
	out := devin.NewRowWriter(w)
	return read(path, func(v *view) error {
		known := false
		err := v.each(sessions, "WHERE id = ?", []any{id}, func(row []devin.Column) error {
			known = true
			return out.Row(devin.Sessions, row)
		})
		if err != nil {
			return err
		}
		if !known {
			return errors.New("the store has no session with this id")
		}
		err = v.each(nodes, "WHERE session_id = ? ORDER BY node_id", []any{id}, func(row []devin.Column) error {
			return out.Row(devin.Nodes, row)
		})
		if err != nil {
			return err
		}
		return out.Flush()
	})
}

func cell(row []devin.Column, name string) string {
	for _, c := range row {
		if c.Name == name {
			return string(c.Value)
		}
	}
	return ""
}

// read runs do in one transaction on a connection that can't write.
func read(path string, do func(*view) error) error {
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "mode=ro&_pragma=busy_timeout(1000)"}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	tx, err := db.BeginTx(context.Background(), &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return explain(err)
	}
	defer func() { _ = tx.Rollback() }()
	v, err := newView(tx)
	if err == nil {
		err = do(v)
	}
	return explain(err)
}

func explain(err error) error {
	var failure *sqlite.Error
	if !errors.As(err, &failure) {
		return err
	}
	switch failure.Code() & 0xff {
	case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED:
		return errors.New("another program has locked Devin's store; try again")
	case sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT:
		return errors.New("this is not a SQLite database, or it is damaged")
	case sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY:
		return errors.New("can't open Devin's store: it must be readable, and while Devin is not running SQLite must be able to put its -shm file beside it")
	}
	return fmt.Errorf("can't read Devin's store: %w", err)
}
