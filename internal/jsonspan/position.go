package jsonspan

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"
)

// Position describes an offset in data as a line and a column.
func Position(data []byte, offset int64) string {
	before := data[:min(offset, int64(len(data)))]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("line %d, column %d", bytes.Count(before, []byte("\n"))+1, utf8.RuneCount(line)+1)
}

// Explain is Finish with the line and column of the error.
func (c *Cursor) Explain() error {
	syntax, failed := errors.AsType[*SyntaxError](c.Finish())
	if !failed {
		return nil
	}
	return fmt.Errorf("%s: malformed JSON: %w", Position(c.data, syntax.Offset-c.base), syntax.Err)
}
