// Package marker writes and recognises the short text that takes the place of a tool output once
// that is cut from a session. A marker tells the agent how large the output was and, where
// the original is archived, which command prints it.
package marker

import (
	"bytes"
	"encoding/hex"
	"regexp"
	"strconv"
	"strings"
)

const (
	prefix      = "[output elided by gobstopper: "
	suffix      = " bytes; original retained in local history]"
	showCommand = " Files are intact. To read it: gobstopper show "

	// RefLen is how many hexadecimal digits of an output's hash a marker gives.
	RefLen = 16
)

// Bare is the marker for an output of this many bytes, without the command that prints it.
func Bare(size int64) string { return prefix + strconv.FormatInt(size, 10) + suffix }

// BareLen is len(Bare(size)).
func BareLen(size int64) int64 {
	var digits [20]byte
	return int64(len(prefix) + len(strconv.AppendInt(digits[:0], size, 10)) + len(suffix))
}

// WithRef is the bare marker followed by the command that gives the output back, or the first page of a large one.
func WithRef(size int64, hash [32]byte) string {
	return Bare(size) + showCommand + Ref(hash) + showFlags(size)
}

// WithRefLen is len(WithRef(size, hash)) for any hash.
func WithRefLen(size int64) int64 {
	return BareLen(size) + int64(len(showCommand)+RefLen+len(showFlags(size)))
}

// Ref is the name by which a marker refers to the output with this hash.
func Ref(hash [32]byte) string { return hex.EncodeToString(hash[:RefLen/2]) }

// Starts reports whether text begins with a marker.
func Starts(text []byte) bool {
	rest, ok := bytes.CutPrefix(text, []byte(prefix))
	after := bytes.TrimLeft(rest, "0123456789")
	return ok && len(after) < len(rest) && bytes.HasPrefix(after, []byte(suffix))
}

// SizeIn returns the size of the output whose marker text begins with, or 0 if it begins with none.
func SizeIn(text []byte) int64 {
	if !Starts(text) {
		return 0
	}
	digits, _, _ := bytes.Cut(text[len(prefix):], []byte(" "))
	size, _ := strconv.ParseInt(string(digits), 10, 64) // too many digits give the largest size
	return size
}

// refSyntax does not depend on the words before the command, which differ between releases.
var refSyntax = regexp.MustCompile(`\A[^\n]*? show ([0-9a-f]{` + strconv.Itoa(RefLen) + `})`)

// RefIn returns the ref of the marker that text begins with. A bare marker has none.
func RefIn(text []byte) (ref string, found bool) {
	if !Starts(text) {
		return "", false
	}
	match := refSyntax.FindSubmatch(text)
	if match == nil {
		return "", false
	}
	return string(match[1]), true
}

// OutlineStart comes between a marker's command and its outline, which takes the rest of the line.
const OutlineStart = " |"

// WithoutOutline is a marker with nothing of its output in it. What follows its line stays.
func WithoutOutline(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	command, _, _ := strings.Cut(line, OutlineStart)
	return command + text[len(line):]
}

// Notice is the sentence that tells a person that n outputs were elided from a prompt.
func Notice(n int) string {
	return "Gobstopper elided " + strconv.Itoa(n) + " stale tool outputs in the prompt; history is retained."
}
