package tomledit

import (
	"bytes"
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"
)

const byteOrderMark = "\ufeff"

// entry is a table's header, or a key with its value.
type entry struct {
	// key is the whole key, from the top of the document.
	key []string
	// depth is how many parts of the key name the table that the entry is written in. For a header that is all of them.
	depth int
	// start and end are the entry's offsets, and value is where its value starts.
	start, value, end int
	isHeader          bool
	// isTable is set for a value that is an inline table, and isInline for a member of one.
	isTable, isInline bool
	// inArray is set for an entry of an array of tables, where a key names no single value.
	inArray bool
}

// outline lists a document's entries, up to its first error.
func outline(doc []byte) []entry {
	text := bytes.TrimPrefix(doc, []byte(byteOrderMark))
	r := reader{doc: doc, offset: len(doc) - len(text)}
	var parser unstable.Parser
	var table entry
	parser.Reset(text)
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			r.addValue(node, table)
			continue
		}
		key, start, end := r.keyOf(node)
		table = entry{key: key, depth: len(key), start: start, end: end, isHeader: true, inArray: node.Kind == unstable.ArrayTable}
		r.entries = append(r.entries, table)
	}
	return r.entries
}

type reader struct {
	doc []byte
	// offset is that of the text that the parser was given.
	offset  int
	entries []entry
}

func (r *reader) addValue(node *unstable.Node, table entry) {
	key, start, keyEnd := r.keyOf(node)
	e := entry{
		key: slices.Concat(table.key, key), depth: len(table.key),
		start: start, value: len(r.doc) - len(bytes.TrimLeft(r.doc[keyEnd:], " \t=")), end: r.offset + int(node.Raw.Offset+node.Raw.Length),
		isTable: node.Value().Kind == unstable.InlineTable, isInline: table.isTable, inArray: table.inArray,
	}
	r.entries = append(r.entries, e)
	if !e.isTable {
		return
	}
	for members := node.Value().Children(); members.Next(); {
		r.addValue(members.Node(), e)
	}
}

// keyOf returns the parts of a header's or a value's key, and its offsets.
func (r *reader) keyOf(node *unstable.Node) (parts []string, start, end int) {
	for key := node.Key(); key.Next(); {
		part := key.Node()
		if parts == nil {
			start = r.offset + int(part.Raw.Offset)
		}
		parts = append(parts, string(part.Data))
		end = r.offset + int(part.Raw.Offset+part.Raw.Length)
	}
	return parts, start, end
}

// sharedParts counts the parts at the start of two keys that are the same.
func sharedParts(a, b []string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// isUnder reports whether the entry has this key, or lies in the table that has it.
func (e entry) isUnder(key []string) bool { return sharedParts(e.key, key) == len(key) }

// encloses reports whether the entry is an inline table in which this key would lie.
func (e entry) encloses(key []string) bool { return e.isTable && sharedParts(e.key, key) == len(e.key) }

// reach says how many tables deep a key would be, if it were written next to the entry. It is -1 if it can't be written there.
func (e entry) reach(key []string) int {
	table := e.key
	if !e.isHeader {
		table = e.key[:len(e.key)-1]
	}
	shared := sharedParts(table, key[:len(key)-1])
	if shared < e.depth || e.inArray {
		return -1
	}
	return shared
}
