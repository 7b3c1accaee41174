// Package jsonspan finds where values lie in a JSON document, so that one value can be
// replaced while every other byte stays as it was. Decoding a document and encoding it
// again would change its layout and its escapes.
//
// A [Cursor] walks the document without building values, and gives each one as its raw
// bytes and their offset. It checks the whole grammar but, like the coding clients' own
// parsers, accepts repeated keys, lone surrogates and invalid UTF-8.
//
// Scanning is most of the time that any command takes, which is why the
// scanner is our own. It is fuzzed against encoding/json.
package jsonspan

import (
	"bytes"
	"iter"
)

// Cursor reads one JSON value from start to end. After a syntax error every
// read gives nothing and every loop ends, so a caller checks once, with Finish.
type Cursor struct {
	data []byte
	base int64
	// at is where the next value starts, or just past the one last read.
	at    int
	depth int
	err   error
}

// New returns a cursor over data, which lies at offset base of its document.
func New(data []byte, base int64) *Cursor {
	c := new(Cursor)
	c.Reset(data, base)
	return c
}

// Reset points the cursor at other data.
func (c *Cursor) Reset(data []byte, base int64) {
	*c = Cursor{data: data, base: base}
	c.skipSpace()
}

// Finish reports whether the data was exactly one well-formed value, once that value has been read.
// The error is a *SyntaxError.
func (c *Cursor) Finish() error {
	c.skipSpace()
	if c.at < len(c.data) {
		c.fail(errTrailing)
	}
	return c.err
}

// Peek returns the first byte of the next value, or 0 if there is none.
func (c *Cursor) Peek() byte {
	if c.at < len(c.data) {
		return c.data[c.at]
	}
	return 0
}

// Pos is the offset in the document at which the next value starts.
func (c *Cursor) Pos() int64 { return c.base + int64(c.at) }

// Since returns everything from start, a result of Pos, to the end of what was last read.
func (c *Cursor) Since(start int64) Value {
	if c.err != nil {
		return Value{}
	}
	return Value{Off: start, Raw: c.data[start-c.base : c.at]}
}

// Value reads the next value whole.
func (c *Cursor) Value() Value {
	start := c.Pos()
	if c.Peek() != '"' {
		c.skip()
		return c.Since(start)
	}
	size := c.text()
	if c.err != nil {
		return Value{}
	}
	return Value{Off: start, Raw: c.data[start-c.base : c.at], textLen: size}
}

// Repeats moves past the next value if it is written just as earlier is: an object that was read whole at the same depth.
func (c *Cursor) Repeats(earlier []byte) bool {
	if len(earlier) == 0 || earlier[0] != '{' || !bytes.HasPrefix(c.data[c.at:], earlier) {
		return false
	}
	c.at += len(earlier)
	return true
}

// Members reads an object and yields each key with the cursor at its value. A value that the
// loop does not read is skipped, and so is anything that is not an object. Do not break out of the loop
// unless the rest of the data is of no interest.
func (c *Cursor) Members() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for key, more := c.firstKey(); more; key, more = c.nextKey() {
			before := c.at
			if c.err != nil || !yield(key) {
				return
			}
			if c.at == before {
				c.skip()
			}
		}
	}
}

// Elements is Members for an array: it yields each position with the cursor at that element.
func (c *Cursor) Elements() iter.Seq[int] {
	return func(yield func(int) bool) {
		i := 0
		for more := c.enter('[', ']'); more; more = c.next(']') {
			before := c.at
			if !yield(i) {
				return
			}
			i++
			if c.at == before {
				c.skip()
			}
		}
	}
}
