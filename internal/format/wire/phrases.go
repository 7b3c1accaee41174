package wire

import (
	"bytes"
	"slices"
)

// Says reports whether an error's text has one of these phrases, which are in lower case.
func Says(text []byte, phrases ...string) bool {
	text = bytes.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return bytes.Contains(text, []byte(phrase)) })
}
