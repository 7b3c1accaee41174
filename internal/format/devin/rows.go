// Package devin makes a session of the Devin agent readable as a file.
//
// Devin keeps its sessions as rows of a SQLite database, its store, and everything else here
// works on files. So a session becomes two: the rows file holds every row that was read, dead
// branches too, and the export holds the messages that Devin would send, in the Agent Trajectory
// Interchange Format (ATIF). The store itself is read by package devinstore, so that this one links no SQLite.
package devin

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"fmt"
	"io"

	"github.com/gobstopper/gobstopper/internal/format/jsonl"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// The tables of the store that are read.
const (
	Sessions = "sessions"
	Nodes    = "message_nodes"
)

// Column is one cell of a row. Value is the text of what SQLite holds, or nil for NULL.
type Column struct {
	Name  string
	Value []byte
	// Number is set where Value is an integer.
	Number bool
}

// RowWriter writes a rows file: a JSON object a row, the session's first and then its nodes.
type RowWriter struct{ *bufio.Writer }

// NewRowWriter returns a writer, which must be flushed.
func NewRowWriter(w io.Writer) RowWriter { return RowWriter{bufio.NewWriterSize(w, 64<<10)} }

// Row writes one row. Text that is a JSON object on one line stands as it is, and other text as a string;
// what a string could not give back exactly is written in base64, under the column's name and "_base64".
func (w RowWriter) Row(table string, columns []Column) error {
	line := fmt.Appendf(w.AvailableBuffer(), `{"devin_table":%q`, table)
	for _, c := range columns {
		name := c.Name
		value := c.Value
		switch {
		case value == nil:
			value = []byte("null")
		case c.Number || holdsJSON(c.Name) && isObjectLine(value): // written as it is
		default:
			value = jsonspan.Quote(string(c.Value))
			if decoded := (jsonspan.Value{Raw: value}).Text(); !bytes.Equal(decoded, c.Value) {
				name += "_base64"
				value = jsonspan.Quote(base64.StdEncoding.EncodeToString(c.Value))
			}
		}
		line = fmt.Appendf(line, ",%q:", name)
		line = append(line, value...)
	}
	_, err := w.Write(append(line, "}\n"...))
	return err
}

func holdsJSON(column string) bool { return column == "chat_message" || column == "metadata" }

func isObjectLine(text []byte) bool {
	return len(asObject(text).Raw) == len(text) && len(text) > 0 && bytes.IndexByte(text, '\n') < 0
}

// asObject is the JSON object that text holds, or the zero value.
func asObject(text []byte) jsonspan.Value {
	c := jsonspan.New(text, 0)
	v := c.Value()
	if err := c.Finish(); err == nil && v.Raw[0] == '{' {
		return v
	}
	return jsonspan.Value{}
}

// IsRows reports whether doc starts like a rows file.
func IsRows(doc transcript.Doc) bool { return startsWith(doc, `{"devin_table":`) }

// IsStore reports whether doc starts like a SQLite database.
func IsStore(doc transcript.Doc) bool { return startsWith(doc, "SQLite format 3\x00") }

func startsWith(doc transcript.Doc, prefix string) bool {
	head, err := doc.Bytes(transcript.Span{Len: min(doc.Size, int64(len(jsonl.BOM+prefix)))})
	return err == nil && bytes.HasPrefix(bytes.TrimPrefix(head, []byte(jsonl.BOM)), []byte(prefix))
}

// row is what the export needs of a line of a rows file.
type row struct {
	table, id, parent, created jsonspan.Value
	// cell is the chat_message as it was written, and message the object that it holds.
	cell, message jsonspan.Value
}

func readRow(c *jsonspan.Cursor) row {
	var r row
	for key := range c.Members() {
		switch string(key) {
		case "devin_table":
			r.table = c.Value()
		case "node_id":
			r.id = c.Value()
		case "parent_node_id":
			r.parent = c.Value()
		case "created_at":
			r.created = c.Value()
		case "chat_message":
			r.cell = c.Value()
			r.message = r.cell
			if r.cell.IsString() {
				r.message = asObject(r.cell.Text())
			}
		case "chat_message_base64":
			r.cell = c.Value()
			text, _ := base64.StdEncoding.AppendDecode(nil, r.cell.Text()) // what does not decode is no object
			r.message = asObject(text)
		}
	}
	return r
}
