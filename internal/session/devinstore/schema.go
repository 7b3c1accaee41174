package devinstore

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/format/devin"
)

// table names the columns that are read. They vary with Devin's version, so only some are required.
type table struct {
	name               string
	required, optional []string
}

var (
	sessions = &table{
		name:     devin.Sessions,
		required: []string{"id"},
		optional: []string{"working_directory", "model", "title", "created_at", "last_activity_at", "main_chain_id", "hidden"},
	}
	nodes = &table{
		name:     devin.Nodes,
		required: []string{"session_id", "node_id", "parent_node_id", "chat_message"},
		optional: []string{"created_at", "metadata"},
	}
)

// view is a store as one transaction sees it.
type view struct {
	tx *sql.Tx
	// columns holds those of each table that are wanted and present.
	columns map[*table][]string
}

func newView(tx *sql.Tx) (*view, error) {
	v := &view{tx, map[*table][]string{}}
	for _, t := range []*table{sessions, nodes} {
		var names sql.NullString
		if err := tx.QueryRow(`SELECT group_concat(name, char(10)) FROM pragma_table_info(?)`, t.name).Scan(&names); err != nil {
			return nil, err
		}
		if !names.Valid {
			return nil, unknownSchema("no table " + t.name)
		}
		present := strings.Split(names.String, "\n")
		for _, name := range slices.Concat(t.required, t.optional) {
			if slices.Contains(present, name) {
				v.columns[t] = append(v.columns[t], name)
			} else if slices.Contains(t.required, name) {
				return nil, unknownSchema("no column " + t.name + "." + name)
			}
		}
	}
	return v, nil
}

func unknownSchema(missing string) error {
	return fmt.Errorf("the schema of Devin's store is unknown: it has %s; give gobstopper the file that `devin --export FILE` writes instead", missing)
}

// each calls visit with every row that the clauses select. A row is valid until visit returns.
func (v *view) each(t *table, clauses string, args []any, visit func([]devin.Column) error) error {
	row := make([]devin.Column, len(v.columns[t]))
	selected := make([]string, len(row))
	targets := make([]any, len(row))
	for i, name := range v.columns[t] {
		// The plus hides the declared type, from which the driver would turn text into times.
		row[i].Name = name
		selected[i] = "+" + name
		targets[i] = (*column)(&row[i])
	}
	rows, err := v.tx.Query("SELECT "+strings.Join(selected, ", ")+" FROM "+t.name+" "+clauses, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return rows.Err()
}

type column devin.Column

// Scan implements [sql.Scanner].
func (c *column) Scan(value any) error {
	_, c.Number = value.(int64)
	switch value := value.(type) {
	case nil:
		c.Value = nil
	case string:
		c.Value = []byte(value)
	case []byte:
		c.Value = append([]byte{}, value...)
	default:
		c.Value = fmt.Append([]byte{}, value)
	}
	return nil
}
