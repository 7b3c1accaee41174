package outline

import (
	"bytes"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gobstopper/gobstopper/internal/client/wording"
)

// keywords are the parts of words with which compilers, test runners and shells report a failure.
// "rror" stands for both "Error" and "error".
var keywords = [...]string{
	"rror:", "rror[", "rror TS", "rror  ", "ERROR", "ERR!", "FAIL", "Failed", "failed", "FATAL", "fatal:", "panic:", "panicked at", "Exception:",
	"undefined:", "command not found", "No such file", "Permission denied", "Segmentation fault",
}

// failure returns the first line that reports an error. For an output whose tool failed
// without such a line, that is the first line that says more than the exit code.
func failure(text []byte, failed bool) []byte {
	if isEscaped(text) {
		text = bytes.ReplaceAll(text, []byte(`\n`), []byte("\n"))
	}
	if line := firstReport(text); line != nil || !failed {
		return line
	}
	first, rest, _ := bytes.Cut(bytes.TrimSpace(text), []byte("\n"))
	if wording.IsExitCodeLine(first) && len(rest) > 0 {
		first, _, _ = bytes.Cut(bytes.TrimSpace(rest), []byte("\n"))
	}
	return first
}

// keywordMasks has, for each of the first three positions in a keyword and each byte, a bit for every keyword with that byte there.
var keywordMasks = func() (masks [3][256]uint32) {
	for n, keyword := range keywords {
		for position := range masks {
			masks[position][keyword[position]] |= 1 << n
		}
	}
	return masks
}()

func firstReport(text []byte) []byte {
	const furthest = 200 // a report comes near the start of its line
	for at := 0; at+2 < len(text); at++ {
		for mask := keywordMasks[0][text[at]] & keywordMasks[1][text[at+1]] & keywordMasks[2][text[at+2]]; mask != 0; mask &= mask - 1 {
			keyword := keywords[bits.TrailingZeros32(mask)]
			if !bytes.HasPrefix(text[at:], []byte(keyword)) {
				continue
			}
			from := max(at-furthest, 0)
			start := from + bytes.LastIndexByte(text[from:at], '\n') + 1
			after, _, _ := bytes.Cut(text[at+len(keyword):min(at+furthest, len(text))], []byte("\n"))
			if (start > from || from == 0) && isReport(text[start:at], after, keyword) {
				line, _, _ := bytes.Cut(text[start:], []byte("\n"))
				return line
			}
		}
	}
	return nil
}

// isReport tells a report of a failure from a count of none, and from source code that has the keyword in a name, a string, a comment or an argument.
func isReport(before, after []byte, keyword string) bool {
	count := func(text string) int { return bytes.Count(before, []byte(text)) }
	inName := bytes.HasSuffix(before, []byte("_")) || bytes.HasPrefix(after, []byte("_")) ||
		strings.EqualFold(keyword, "failed") && len(before) > 0 && classes[before[len(before)-1]] != 0
	none := bytes.HasSuffix(before, []byte(" 0 ")) || string(before) == "0 " || bytes.HasPrefix(after, []byte(": 0"))
	inCode := count(`"`)%2 == 1 || count("'")%2 == 1 || count("`")%2 == 1 || count("// ") > 0 || count("(") > count(")") || count("{") > count("}")
	return !inName && !none && !inCode && !isField(before, after, keyword) && !isAdjective(before, after, keyword)
}

// isField reports whether the keyword names a field or a variable, as in "error: err," and "lastError: Error | null = null;".
func isField(before, after []byte, keyword string) bool {
	after = bytes.TrimSpace(after)
	return keyword == "rror:" && (bytes.HasSuffix(after, []byte(",")) || bytes.HasSuffix(after, []byte(";"))) && bytes.Count(before, []byte(":")) < 2
}

// isAdjective reports whether the keyword is the "failed" of "a list of failed jobs", and not that of "failed to open" or "2 failed".
func isAdjective(before, after []byte, keyword string) bool {
	words := bytes.Fields(after)
	earlier := bytes.Fields(before)
	if keyword != "failed" || len(words) == 0 || after[0] != ' ' || classes[words[0][0]] != lower {
		return false
	}
	counted := len(earlier) > 0 && len(bytes.Trim(earlier[len(earlier)-1], "0123456789")) == 0
	return !counted && !slices.Contains(afterFailed, string(words[0]))
}

// afterFailed are the words that follow "failed" where it is a verb.
var afterFailed = strings.Fields("to with in for on at after because due while during when from")

// quote gives at most size bytes for the start of a line: in quotes that it can't close, on one line, and with no tag in it.
func quote(line []byte, size int) string {
	const ellipsis = "…"
	line = line[:min(len(line), 8*size)]
	words := strings.Fields(strings.Map(neutralise, string(line)))
	plain := strings.Join(words, " ")
	if room := size - len(`""`); len(plain) > room {
		plain = strings.ToValidUTF8(plain[:room-len(ellipsis)], "") + ellipsis
	}
	return `"` + plain + `"`
}

// neutralise replaces a character that could end a quotation, start a tag or upset a terminal.
func neutralise(r rune) rune {
	switch {
	case r == '"':
		return '\''
	case r == '<':
		return '‹'
	case !unicode.IsPrint(r) || r == utf8.RuneError:
		return ' '
	}
	return r
}
