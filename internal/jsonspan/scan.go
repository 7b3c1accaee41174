package jsonspan

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"

	"github.com/gobstopper/gobstopper/internal/limits"
)

// ErrTooDeep is the cause of a SyntaxError for nesting past the limit.
var ErrTooDeep = fmt.Errorf("nested more than %d levels deep, which is the limit", limits.MaxDepth)

var (
	errTrailing  = errors.New("more text follows the value")
	errCharacter = errors.New("unexpected character")
)

// SyntaxError says where JSON went wrong. It holds none of the text.
type SyntaxError struct {
	// Offset counts bytes from the start of the document.
	Offset int64
	// Err is io.ErrUnexpectedEOF if the JSON stops short.
	Err error
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("invalid JSON at byte %d: %v", e.Offset, e.Err)
}

func (e *SyntaxError) Unwrap() error { return e.Err }

// fail records the first error and moves to the end of the data, where nothing more can be read.
func (c *Cursor) fail(err error) {
	if c.at >= len(c.data) {
		c.at = len(c.data)
		err = io.ErrUnexpectedEOF
	}
	if c.err == nil {
		c.err = &SyntaxError{c.Pos(), err}
	}
	c.at = len(c.data)
}

func (c *Cursor) skipSpace() {
	for c.at < len(c.data) {
		if b := c.data[c.at]; b > ' ' || b != ' ' && b != '\n' && b != '\r' && b != '\t' {
			return
		}
		c.at++
	}
}

// enter opens an object or an array, and reports whether it has a first entry. It skips any other value.
func (c *Cursor) enter(opening, closing byte) bool {
	if c.Peek() != opening {
		c.skip()
		return false
	}
	c.depth++
	if !limits.DepthFits(c.depth) {
		c.fail(ErrTooDeep)
		return false
	}
	c.at++
	c.skipSpace()
	if c.Peek() != closing {
		return true
	}
	c.at++
	c.depth--
	return false
}

// next moves past a comma to the next entry, or reports false and moves past the end.
func (c *Cursor) next(closing byte) bool {
	c.skipSpace()
	switch c.Peek() {
	case ',':
		c.at++
		c.skipSpace()
		return true
	case closing:
		c.at++
		c.depth--
	default:
		c.fail(errCharacter)
	}
	return false
}

// firstKey opens an object and reads its first key, if it has one. It skips any other value.
func (c *Cursor) firstKey() (key []byte, found bool) {
	if limits.DepthFits(c.depth + 1) {
		if key := c.shortKey('{'); key != nil {
			c.depth++
			return key, true
		}
	}
	if !c.enter('{', '}') {
		return nil, false
	}
	return c.key(), true
}

// nextKey reads the next member's key, or reports false and moves past the object's end.
func (c *Cursor) nextKey() (key []byte, found bool) {
	if key := c.shortKey(','); key != nil {
		return key, true
	}
	if !c.next('}') {
		return nil, false
	}
	return c.key(), true
}

// key reads a member's key and its colon.
func (c *Cursor) key() []byte {
	if c.Peek() != '"' {
		c.fail(errCharacter)
		return nil
	}
	start := c.at
	size := c.text()
	raw := c.data[start:c.at]
	c.skipSpace()
	if c.Peek() != ':' {
		c.fail(errCharacter)
		return nil
	}
	c.at++
	c.skipSpace()
	if size == len(raw)-2 {
		return raw[1 : len(raw)-1]
	}
	return Value{Raw: raw}.Text()
}

// shortKey is the fast path of firstKey and nextKey. It reads the byte before a key, the key and its colon, if the key
// is short, has no escape, and has no space around it or its colon. Otherwise it gives nil and does not move.
func (c *Cursor) shortKey(before byte) []byte {
	const start, window = len(`,"`), 32
	if len(c.data)-c.at < start+window+len(`:0`) {
		return nil
	}
	rest := (*[start + window + len(`:0`)]byte)(c.data[c.at:])
	if rest[0] != before || rest[1] != '"' {
		return nil
	}
	for i := start; i < start+window; i += 8 {
		if found := findSpecial(binary.LittleEndian.Uint64(rest[i:])); found != 0 {
			end := i + bits.TrailingZeros64(found)/8
			if rest[end] != '"' || rest[end+1] != ':' || rest[end+2] <= ' ' {
				break
			}
			c.at += end + len(`":`)
			return rest[start:end]
		}
	}
	return nil
}

// skip checks the next value and moves past it.
func (c *Cursor) skip() {
	switch c.Peek() {
	case '"':
		c.text()
	case '{':
		for _, more := c.firstKey(); more; _, more = c.nextKey() {
			c.skip()
		}
	case '[':
		for more := c.enter('[', ']'); more; more = c.next(']') {
			c.skip()
		}
	case 't':
		c.literal("true")
	case 'f':
		c.literal("false")
	case 'n':
		c.literal("null")
	default:
		c.number()
	}
}

// literal reads true, false or null.
func (c *Cursor) literal(want string) {
	if end := c.at + len(want); end <= len(c.data) && string(c.data[c.at:end]) == want {
		c.at = end
		return
	}
	for i := range len(want) { // to find where it goes wrong
		if !c.accept(want[i]) {
			c.fail(errCharacter)
			return
		}
	}
}

func (c *Cursor) number() {
	c.accept('-')
	if !c.accept('0') {
		c.digits()
	}
	if c.accept('.') {
		c.digits()
	}
	if b := c.Peek(); b == 'e' || b == 'E' {
		c.at++
		if sign := c.Peek(); sign == '+' || sign == '-' {
			c.at++
		}
		c.digits()
	}
}

// accept moves past the next byte if it is b, and reports whether it was.
func (c *Cursor) accept(b byte) bool {
	if c.Peek() != b {
		return false
	}
	c.at++
	return true
}

// digits reads one digit or more.
func (c *Cursor) digits() {
	end := c.at
	for end < len(c.data) && c.data[end]-'0' <= 9 {
		end++
	}
	if end == c.at {
		c.fail(errCharacter)
		return
	}
	c.at = end
}
