package jsonspan

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	eachByte = 0x0101010101010101
	highBits = 0x8080808080808080
)

// findSpecial sets the high bit of the first byte of w that is a quote, a backslash or a control
// character. It may set later ones wrongly, and is zero if there is none.
func findSpecial(w uint64) uint64 {
	// Flipping one bit puts the quote, 0x22, just above the control characters, so one test covers both.
	return ((w ^ eachByte*0x02) - eachByte*0x21 | ((w ^ eachByte*'\\') - eachByte)) &^ w & highBits
}

// text checks the string at the cursor, many bytes at a time, moves past it, and returns its decoded length.
func (c *Cursor) text() int {
	data := c.data
	i := c.at + 1
	// The decoded length so far is size+i. Each escape takes from size the bytes that decoding it saves.
	size := -i
	for {
		if vectors && i < len(data) && data[i] != '\\' {
			length, escapes := runVectors(data[i:])
			i += length
			size -= escapes
			if i < len(data) && data[i] == '"' {
				c.at = i + 1
				return size + i
			}
		}
		for ; i+8 <= len(data); i += 8 {
			if found := findSpecial(binary.LittleEndian.Uint64(data[i:])); found != 0 {
				i += bits.TrailingZeros64(found) / 8
				break
			}
		}
		if i >= len(data) || data[i] < ' ' {
			break
		}
		switch {
		case data[i] == '"':
			c.at = i + 1
			return size + i
		case data[i] != '\\':
			i++
		case i+1 < len(data) && shortEscapes[data[i+1]] != 0:
			i += 2
			size--
		default:
			r, written := longEscape(data[i:])
			if written == 0 {
				c.at = i + escapePrefixLen(data[i:])
				c.fail(errCharacter)
				return 0
			}
			i += written
			size += utf8.RuneLen(r) - written
		}
	}
	c.at = i
	c.fail(errCharacter)
	return 0
}

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// longEscape reads the \u escape, or the pair of them, that starts s. Its length is 0 if there is none.
func longEscape(s []byte) (r rune, length int) {
	r, ok := codeUnit(s)
	if !ok {
		return 0, 0
	}
	if !utf16.IsSurrogate(r) {
		return r, 6
	}
	second, _ := codeUnit(s[6:])
	r = utf16.DecodeRune(r, second)
	if r == utf8.RuneError {
		return r, 6
	}
	return r, 12
}

// codeUnit reads the UTF-16 code unit in the \u escape that starts s.
func codeUnit(s []byte) (r rune, ok bool) {
	if escapePrefixLen(s) < 6 {
		return 0, false
	}
	for _, digit := range s[2:6] {
		r = r<<4 | rune(digit&0xf+9*(digit>>6)) // a letter of either case has bit 6 set, and its low bits are 9 short of its value
	}
	return r, true
}

// escapePrefixLen is how many bytes at the start of s fit a \u escape, up to all six.
func escapePrefixLen(s []byte) int {
	for i, b := range s[:min(len(s), 6)] {
		if i < 2 && b != `\u`[i] || i >= 2 && b-'0' > 9 && (b|0x20)-'a' > 5 {
			return i
		}
	}
	return min(len(s), 6)
}
