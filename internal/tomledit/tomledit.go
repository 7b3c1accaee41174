// Package tomledit changes single values in a TOML file that a person keeps, and leaves every other byte as it is:
// comments, order, indentation, line endings and a byte order mark. Removing what was added gives the same bytes again.
//
// A key is given as its parts, and is found however the document spells it: under a header, dotted, or in an inline table.
// A value is given as TOML text. The functions do not check a document, so parse it before an edit and after.
package tomledit

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Value returns a key's value as it is written.
func Value(doc []byte, key ...string) (text string, found bool) {
	e, found := findValue(doc, key)
	return string(doc[e.value:e.end]), found
}

// Text returns a key's value if that is a string, and otherwise "".
func Text(doc []byte, key ...string) string {
	written, _ := Value(doc, key...)
	var decoded struct{ Value string }
	_ = toml.Unmarshal([]byte("Value = "+written), &decoded) // it fails for what is no string
	return decoded.Value
}

func findValue(doc []byte, key []string) (entry, bool) {
	for _, e := range outline(doc) {
		if !e.isHeader && !e.inArray && slices.Equal(e.key, key) {
			return e, true
		}
	}
	return entry{}, false
}

// Has reports whether the document has a key, as a value or as a table.
func Has(doc []byte, key ...string) bool {
	return slices.ContainsFunc(outline(doc), func(e entry) bool { return e.isUnder(key) })
}

// Set gives a key a value. A new key goes at the end of the innermost of its tables that the document has, dotted if need be.
func Set(doc []byte, value string, key ...string) []byte {
	return SetWithComment(doc, value, "", key...)
}

// SetWithComment is Set, with a comment after a key that gets a new line of its own.
func SetWithComment(doc []byte, value, comment string, key ...string) []byte {
	if e, found := findValue(doc, key); found {
		return splice(doc, e.value, e.end, value)
	}
	if comment != "" {
		comment = " # " + comment
	}
	entries := outline(doc)
	last, found := lastNeighbour(entries, key)
	switch {
	case !found && len(entries) == 0:
		return insertLine(doc, len(doc), assignment(key, value)+comment)
	case !found:
		return insertLine(doc, aboveComments(doc, lineStart(doc, entries[0].start)), assignment(key, value)+comment)
	case last.encloses(key): // it is empty, or one of its members would be last
		return splice(doc, last.value+1, last.value+1, assignment(key[len(last.key):], value))
	case last.isInline:
		return splice(doc, last.end, last.end, ", "+assignment(key[last.depth:], value))
	}
	return insertLine(doc, nextLine(doc, last.end), assignment(key[last.depth:], value)+comment)
}

// lastNeighbour finds the last of the entries that lead deepest into a key's tables.
func lastNeighbour(entries []entry, key []string) (last entry, found bool) {
	deepest := 0
	for _, e := range entries {
		reach := e.reach(key)
		if reach >= 0 && e.encloses(key) {
			reach = len(e.key)
		}
		if reach >= deepest {
			deepest = reach
			last = e
			found = true
		}
	}
	return last, found
}

// AddTable puts a header for a table at the end of the document, after a blank line. The document must not have that table.
func AddTable(doc []byte, key ...string) []byte {
	header := "[" + spell(key) + "]"
	if len(doc) > textStart(doc) {
		header = newline(doc) + header
	}
	return insertLine(doc, len(doc), header)
}

// CanInsertTable reports whether [InsertTable] can give a new table a header: the document has one already,
// and none of the tables around the new one is an inline table.
func CanInsertTable(doc []byte, key ...string) bool {
	entries := outline(doc)
	isAround := func(e entry) bool { return e.encloses(key) }
	return slices.ContainsFunc(entries, func(e entry) bool { return e.isHeader }) && !slices.ContainsFunc(entries, isAround)
}

// InsertTable puts a header for a new table before the document's first. Unlike one at the end,
// it does not take in the lines that someone later adds to the document.
func InsertTable(doc []byte, key ...string) []byte {
	entries := outline(doc)
	first := entries[slices.IndexFunc(entries, func(e entry) bool { return e.isHeader })]
	at := aboveComments(doc, lineStart(doc, first.start))
	if start, text, found := lineBefore(doc, at); found && len(text) == 0 {
		doc = splice(doc, at, at, string(doc[start:at])) // alike, so that it does not matter which of the two is later removed
	}
	return insertLine(doc, at, "["+spell(key)+"]")
}

// RemoveIfEmpty takes out a table's header, if no value is written under it.
func RemoveIfEmpty(doc []byte, key ...string) []byte {
	entries := outline(doc)
	i := slices.IndexFunc(entries, func(e entry) bool { return e.isHeader && slices.Equal(e.key, key) })
	if i < 0 || i+1 < len(entries) && !entries[i+1].isHeader {
		return doc
	}
	return removeEntry(doc, entries[i])
}

// Remove takes out a value, or a table with all that is in it. A comment goes only with the line that it ends.
func Remove(doc []byte, key ...string) []byte {
	for {
		entries := outline(doc)
		i := slices.IndexFunc(entries, func(e entry) bool { return e.isUnder(key) && !e.isHeader })
		if i < 0 {
			i = slices.IndexFunc(entries, func(e entry) bool { return e.isUnder(key) })
		}
		if i < 0 {
			return doc
		}
		doc = removeEntry(doc, entries[i])
	}
}

func removeEntry(doc []byte, e entry) []byte {
	if e.isInline {
		return removeMember(doc, e)
	}
	start := lineStart(doc, e.start)
	if before, text, found := lineBefore(doc, start); e.isHeader && found && len(text) == 0 {
		start = before
	}
	return removeLines(doc, start, e.end)
}

// removeMember takes a member of an inline table out together with the comma before it, or else the one after it.
func removeMember(doc []byte, e entry) []byte {
	if before, hasComma := bytes.CutSuffix(bytes.TrimRight(doc[:e.start], " \t"), []byte(",")); hasComma {
		return splice(doc, len(before), e.end, "")
	}
	if after, hasComma := bytes.CutPrefix(bytes.TrimLeft(doc[e.end:], " \t"), []byte(",")); hasComma {
		return splice(doc, e.start, len(doc)-len(bytes.TrimLeft(after, " \t")), "")
	}
	return splice(doc, e.start, e.end, "")
}

func assignment(key []string, value string) string { return spell(key) + " = " + value }

const bareKeyCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

func spell(key []string) string {
	parts := slices.Clone(key)
	for i, part := range parts {
		if part == "" || strings.Trim(part, bareKeyCharacters) != "" {
			parts[i] = String(part)
		}
	}
	return strings.Join(parts, ".")
}

// String is text as a TOML string. One that holds double quotes is written as a literal string if it can be, to be readable.
func String(text string) string {
	isControl := func(r rune) bool { return r < ' ' || r == 0x7f }
	if strings.Contains(text, `"`) && !strings.Contains(text, "'") && !strings.ContainsFunc(text, isControl) {
		return "'" + text + "'"
	}
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted) // JSON's escapes are TOML's too
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string can always be encoded
	return strings.ReplaceAll(strings.TrimSpace(quoted.String()), "\x7f", `\u007f`)
}

// Strings is a list of texts as a TOML array.
func Strings(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = String(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
