package jsonspan

import (
	"bytes"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Value is one well-formed JSON value as it was written. The zero Value stands for one that is absent.
// Its accessors give a zero result for a value of another type.
type Value struct {
	// Off is where Raw starts in its document.
	Off int64
	Raw []byte
	// textLen is a string's decoded length, where the scan has already found it.
	textLen int
}

// Span is where the value lies in its document.
func (v Value) Span() transcript.Span { return transcript.Span{Off: v.Off, Len: int64(len(v.Raw))} }

// Cursor reads into the value.
func (v Value) Cursor() *Cursor { return New(v.Raw, v.Off) }

// IsString reports whether the value is a string.
func (v Value) IsString() bool { return len(v.Raw) > 1 && v.Raw[0] == '"' }

// Text is a string's decoded text. It may share memory with Raw.
func (v Value) Text() []byte {
	if v.textLen > 0 && v.textLen == len(v.Raw)-len(`""`) {
		return v.Raw[1 : 1+v.textLen]
	}
	return v.decode()
}

// decode is Text for a value that the scan has not found to be a string without escapes.
func (v Value) decode() []byte {
	if !v.IsString() {
		return nil
	}
	if inner := v.Raw[1 : len(v.Raw)-1]; bytes.IndexByte(inner, '\\') < 0 {
		return inner
	}
	return v.AppendText(make([]byte, 0, len(v.Raw)))
}

// AppendText appends a string's decoded text to dst. A lone surrogate becomes U+FFFD, and bytes
// that are not UTF-8 stay as they are. Of a string that is cut short, it decodes what is there.
func (v Value) AppendText(dst []byte) []byte {
	if !v.IsString() {
		return dst
	}
	for rest := v.Raw[1 : len(v.Raw)-1]; ; {
		i := bytes.IndexByte(rest, '\\')
		if i < 0 {
			return append(dst, rest...)
		}
		dst = append(dst, rest[:i]...)
		rest = rest[i:]
		if len(rest) > 1 && shortEscapes[rest[1]] != 0 {
			dst = append(dst, shortEscapes[rest[1]])
			rest = rest[2:]
			continue
		}
		r, written := longEscape(rest)
		if written == 0 {
			return dst
		}
		dst = utf8.AppendRune(dst, r)
		rest = rest[written:]
	}
}

// String is Text as a string of its own.
func (v Value) String() string { return string(v.Text()) }

// Is reports whether the value is the string s.
func (v Value) Is(s string) bool { return v.IsString() && string(v.Text()) == s }

// Bool reports whether the value is true.
func (v Value) Bool() bool { return string(v.Raw) == "true" }

// Int is a whole number that is not negative. One that is too large gives the largest.
func (v Value) Int() int64 {
	if n, ok := smallInt(v.Raw); ok {
		return n
	}
	n, _ := strconv.ParseInt(string(bytes.TrimSuffix(v.Raw, []byte(".0"))), 10, 64) // Python writes a whole float as 12.0
	return max(n, 0)
}

// smallInt is the fast path of Int, for digits alone that can't overflow.
func smallInt(digits []byte) (n int64, ok bool) {
	const longest = 18
	for _, digit := range digits {
		if digit-'0' > 9 {
			return 0, false
		}
		n = n*10 + int64(digit-'0')
	}
	return n, len(digits) <= longest
}

// Time is an RFC 3339 string as Unix milliseconds.
func (v Value) Time() int64 {
	if !v.IsString() {
		return 0
	}
	var t time.Time
	if err := t.UnmarshalText(v.Text()); err != nil {
		return 0
	}
	return t.UnixMilli()
}

// TextLen is the length of Text, found without decoding it.
func (v Value) TextLen() int64 {
	if v.textLen > 0 || !v.IsString() {
		return int64(v.textLen)
	}
	return int64(v.Cursor().text())
}

// Quote returns s as a JSON string. Invalid UTF-8 becomes U+FFFD.
func Quote(s string) []byte {
	quoted, _ := jsontext.AppendQuote(make([]byte, 0, len(s)+8), s) // the error only reports that replacement
	return quoted
}

// Get is the value of an object's member: the last, if the key is repeated.
func (v Value) Get(key string) Value {
	var found Value
	if len(v.Raw) == 0 {
		return found
	}
	c := v.Cursor()
	for k := range c.Members() {
		if string(k) == key {
			found = c.Value()
		}
	}
	return found
}
