package archive

import (
	"bytes"
	"context"
	"database/sql"
	"errors"

	"github.com/gobstopper/gobstopper/internal/archive/dbfile"
)

// SQLite overwrites a row when it is deleted, but not the copies that were left behind when the row moved from
// page to page in its life. VACUUM would drop those, and lock the database for as long as it takes to copy it all.

// scrub overwrites the unused parts of every page of every table and index. Writers may come between its
// transactions, since they move only live rows.
func (a *Archive) scrub(ctx context.Context) error {
	const pagesPerStep = 64
	first := uint32(1)
	return a.inBatches(ctx, a.transact, func(tx *sql.Tx) (more bool, err error) {
		file, err := a.within(tx).pages(ctx)
		if err != nil {
			return false, err
		}
		pages, err := file.TreePages(first, first+pagesPerStep-1)
		if err != nil {
			return false, err
		}
		for _, page := range pages {
			if err := scrubPage(tx, file, page); err != nil {
				return false, err
			}
		}
		first += pagesPerStep
		return first <= file.Pages, nil
	})
}

// pages gives the database's pages as a transaction sees them.
func (a *Archive) pages(ctx context.Context) (dbfile.File, error) {
	var file dbfile.File
	var hasMap bool
	err := a.queryRow(ctx, `SELECT page_size, page_count, auto_vacuum > 0 FROM pragma_page_size, pragma_page_count, pragma_auto_vacuum`,
		&file.PageSize, &file.Pages, &hasMap)
	if err == nil && !hasMap {
		err = errors.New("another program has turned the database's auto_vacuum off")
	}
	file.Read = func(number uint32) (data []byte, err error) {
		err = a.tx.QueryRow(`SELECT data FROM sqlite_dbpage WHERE pgno = ?`, number).Scan(&data)
		return data, err
	}
	return file, err
}

func scrubPage(tx *sql.Tx, file dbfile.File, number uint32) error {
	page, err := file.Read(number)
	if err != nil {
		return err
	}
	scrubbed, err := dbfile.Scrubbed(page)
	if err != nil {
		return ErrCorrupt
	}
	if bytes.Equal(scrubbed, page) {
		return nil
	}
	_, err = tx.Exec(`UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?`, scrubbed, number)
	return err
}
