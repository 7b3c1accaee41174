package tomledit

import (
	"bytes"
	"slices"
)

func splice(doc []byte, start, end int, text string) []byte {
	return slices.Concat(doc[:start], []byte(text), doc[end:])
}

func newline(doc []byte) string {
	if bytes.Contains(doc, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// textStart is the offset of the first line.
func textStart(doc []byte) int { return len(doc) - len(bytes.TrimPrefix(doc, []byte(byteOrderMark))) }

// lineStart is the offset of the line that holds an offset.
func lineStart(doc []byte, at int) int {
	return max(bytes.LastIndexByte(doc[:at], '\n')+1, textStart(doc))
}

// nextLine is the offset of the line after the one that holds an offset, or else the end.
func nextLine(doc []byte, at int) int {
	if length := bytes.IndexByte(doc[at:], '\n'); length >= 0 {
		return at + length + 1
	}
	return len(doc)
}

// lacksLastNewline reports whether the document ends in the middle of a line.
func lacksLastNewline(doc []byte) bool { return lineStart(doc, len(doc)) < len(doc) }

// insertLine puts a line before the one at an offset. A document that does not end with a newline still won't.
func insertLine(doc []byte, at int, line string) []byte {
	if at == len(doc) && lacksLastNewline(doc) {
		return splice(doc, at, at, newline(doc)+line)
	}
	return splice(doc, at, at, line+newline(doc))
}

// removeLines undoes insertLine, for the lines that hold two offsets and those between.
func removeLines(doc []byte, start, end int) []byte {
	start = lineStart(doc, start)
	end = nextLine(doc, end)
	if end == len(doc) && lacksLastNewline(doc) {
		return bytes.TrimSuffix(bytes.TrimSuffix(doc[:start], []byte("\n")), []byte("\r"))
	}
	return splice(doc, start, end, "")
}

// lineBefore returns the offset and the trimmed text of the line before the one that starts at an offset, if there is one.
func lineBefore(doc []byte, at int) (start int, text []byte, found bool) {
	if at == textStart(doc) {
		return at, nil, false
	}
	start = lineStart(doc, at-1)
	return start, bytes.TrimSpace(doc[start:at]), true
}

// aboveComments is the offset of the comments that stand directly above a line, which belong to it.
// Those that open the document belong to all of it.
func aboveComments(doc []byte, line int) int {
	for at := line; ; {
		start, text, found := lineBefore(doc, at)
		switch {
		case !found:
			return line
		case !bytes.HasPrefix(text, []byte("#")):
			return at
		}
		at = start
	}
}
