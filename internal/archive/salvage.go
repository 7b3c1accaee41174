package archive

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/archive/dbfile"
)

// salvage makes a new archive in dir from the rows that can still be read in the database at path.
func salvage(ctx context.Context, path, dir string) (losses Losses, err error) {
	file, err := os.Open(path)
	if err != nil {
		return Losses{}, err
	}
	defer closeUnlocked(file.Close)
	info, err := file.Stat()
	if err != nil {
		return Losses{}, err
	}
	draft, err := OpenContext(ctx, dir)
	if err != nil {
		return Losses{}, err
	}
	defer func() { err = errors.Join(err, draft.Close()) }()
	tables, err := draft.tables(ctx)
	if err != nil {
		return Losses{}, err
	}
	source := dbfile.NewSalvager(dbfile.FromReader(file, info.Size(), pageSize))
	roots := findRoots(source, tables)
	for _, table := range tables {
		root, exists := roots[table.name]
		if !exists {
			continue
		}
		whole, err := draft.copyTable(ctx, table, source, root)
		if err != nil {
			return Losses{}, draft.explain(err)
		}
		if !whole {
			losses.Tables = append(losses.Tables, table.name)
		}
	}
	err = draft.reconcile(ctx, &losses)
	return losses, err
}

// table is a table of the current format.
type table struct {
	name     string
	root     uint32
	hasRowid bool
	// columns are in the order in which a row stores them.
	columns []column
}

type column struct {
	name    string
	integer bool
	// inKey is set for a column of the primary key.
	inKey bool
}

// tables lists every table. SQLite's own table of the highest ids is first, since filling the others would add to it.
func (a *Archive) tables(ctx context.Context) ([]table, error) {
	scanTable := func(rows *sql.Rows, t *table) error { return rows.Scan(&t.name, &t.root, &t.hasRowid) }
	tables, err := collect(ctx, a, scanTable, `SELECT s.name, s.rootpage, NOT l.wr FROM sqlite_schema s JOIN pragma_table_list l USING (name)
		WHERE s.type = 'table' ORDER BY s.name != 'sqlite_sequence', s.rootpage`)
	if err != nil {
		return nil, err
	}
	scanColumn := func(rows *sql.Rows, c *column) error { return rows.Scan(&c.name, &c.integer, &c.inKey) }
	for i, t := range tables {
		order := `cid`
		if !t.hasRowid {
			order = `pk = 0, pk, cid`
		}
		tables[i].columns, err = collect(ctx, a, scanColumn, `SELECT name, type = 'INTEGER', pk > 0 FROM pragma_table_info(?) ORDER BY `+order, t.name)
		if err != nil {
			return nil, err
		}
	}
	return tables, nil
}

// findRoots gives the root page of each table that the damaged database has. Every archive creates its
// tables in one order, so if its own list is lost they are looked for where a new archive has them.
func findRoots(source *dbfile.Salvager, tables []table) map[string]uint32 {
	roots := map[string]uint32{}
	whole, _ := source.Rows(dbfile.SchemaRoot, func(row dbfile.Row) error {
		if len(row.Values) == 5 { // type, name, tbl_name, rootpage, sql
			name, _ := row.Values[1].(string)
			root, _ := row.Values[3].(int64)
			roots[name] = uint32(root)
		}
		return nil
	})
	for _, t := range tables {
		if _, listed := roots[t.name]; !listed && !whole && source.MayBeRoot(t.root) {
			roots[t.name] = t.root
		}
	}
	return roots
}

// copyTable reports whether every row was saved. Nobody else uses a draft, so its one transaction may be long.
func (a *Archive) copyTable(ctx context.Context, t table, source *dbfile.Salvager, root uint32) (whole bool, err error) {
	tx, err := a.db.Begin()
	if err != nil {
		return false, err
	}
	defer func() { _ = tx.Rollback() }()
	// A row from before a column was added has fewer values, and so a statement of its own.
	inserts := map[int]*sql.Stmt{}
	misfits := 0
	whole, err = source.Rows(root, func(row dbfile.Row) (err error) {
		values, fits := t.values(row)
		if !fits {
			misfits++
			return nil
		}
		if inserts[len(values)] == nil {
			if inserts[len(values)], err = tx.Prepare(t.insertion(len(values))); err != nil {
				return err
			}
		}
		_, err = inserts[len(values)].Exec(values...)
		return cmp.Or(err, ctx.Err())
	})
	if err != nil {
		return false, err
	}
	return whole && misfits == 0, tx.Commit()
}

// values gives the values of a row's columns, and reports whether it can be a row of this table.
func (t table) values(row dbfile.Row) (values []any, fits bool) {
	if len(row.Values) == 0 || len(row.Values) > len(t.columns) {
		return nil, false
	}
	values = slices.Clone(row.Values)
	for i, value := range values {
		_, integer := value.(int64)
		switch c := t.columns[i]; {
		case value == nil && c.integer && c.inKey && t.hasRowid:
			values[i] = row.Rowid
		case value != nil && c.integer && !integer:
			return nil, false
		}
	}
	return values, true
}

func (t table) insertion(values int) string {
	var names []string
	for _, c := range t.columns[:values] {
		names = append(names, `"`+c.name+`"`)
	}
	return fmt.Sprintf(`INSERT OR IGNORE INTO "%s" (%s) VALUES (%s)`, t.name, strings.Join(names, ", "), placeholders(values))
}
