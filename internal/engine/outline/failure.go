package outline

import (
	"bytes"
	"math/bits"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/client/wording"
)

// keywords are the parts of words with which compilers, test runners and shells report a failure.
// "rror" stands for both "Error" and "error".
var keywords = [...]string{
	"rror:", "rror[", "rror TS", "rror  ", "ERROR", "ERR!", "FAIL", "Failed", "failed", "FATAL", "fatal:", "panic:", "panicked at", "Exception:",
	"undefined:", "command not found", "No such file", "Permission denied", "Segmentation fault",
}

// complaint returns the first line in which a program that shows files says why it could not, such as "cat: a.go: No such file".
func complaint(text []byte) []byte {
	const longestProgram = len("/bin/bash")
	for from := 0; ; {
		length := bytes.Index(text[from:], []byte(": "))
		if length < 0 {
			return nil
		}
		colon := from + length
		near := max(colon-longestProgram-1, 0)
		start := near + bytes.LastIndexByte(text[near:colon], '\n') + 1
		if slices.Contains(complainers, string(text[start:colon])) {
			line, _, _ := bytes.Cut(text[start:], []byte("\n"))
			return line
		}
		from = colon + 1
	}
}

var complainers = strings.Fields("cat sed nl head tail grep rg ls find wc awk cd sh bash /bin/bash zsh zsh:1 fatal")

// lastWords returns the last line that says something.
func lastWords(text []byte) []byte {
	for len(text) > 0 {
		start := bytes.LastIndexByte(text, '\n') + 1
		if line := bytes.TrimSpace(text[start:]); !saysNothing(line) {
			return line
		}
		text = text[:max(start-1, 0)]
	}
	return nil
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

// firstReport returns the first line that reports an error, and the keyword that shows it.
func firstReport(text []byte) (line []byte, keyword string) {
	const furthest = 400 // a report comes near the start of its line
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
				line, _, _ := bytes.Cut(text[start:min(start+longestLine, len(text))], []byte("\n"))
				if !isBanner(line) && !isSource(line) {
					return line, keyword
				}
			}
		}
	}
	return nil, ""
}

// isReport tells a report of a failure from a count of none, and from source code that has the keyword in a name, a string, a comment or an argument.
func isReport(before, after []byte, keyword string) bool {
	count := func(text string) int { return bytes.Count(before, []byte(text)) }
	inName := bytes.HasSuffix(before, []byte("_")) || bytes.HasPrefix(after, []byte("_")) ||
		strings.EqualFold(keyword, "failed") && len(before) > 0 && classes[before[len(before)-1]] != 0
	none := bytes.HasSuffix(before, []byte(" 0 ")) || string(before) == "0 " || bytes.HasPrefix(after, []byte(": 0"))
	inCode := count(`"`)%2 == 1 || count("'")%2 == 1 || count("`")%2 == 1 || count("// ") > 0 || count("(") > count(")") || count("{") > count("}")
	return !inName && !none && !inCode && !namesField(before, after, keyword) && !isAdjective(before, after, keyword)
}

// statements start lines of source code, and no report.
var statements = strings.Fields(`except raise throw catch class def func fn case return if elif else for while import from const let var
	type public private async await assert @ # // /* *`)

// isSource reports whether a line is source code, alone or as a diff, a search or a numbered listing shows it.
func isSource(line []byte) bool {
	isDiff := len(line) > 1 && (line[0] == '+' || line[0] == '-') && (line[1] == '\t' || bytes.HasPrefix(line[1:], []byte("  ")))
	code := wording.WithoutLineNumber(line)
	if _, afterFile, found := bytes.Cut(code, []byte(":")); found {
		// A search puts the line right after its number. A compiler has a column, or one space.
		afterNumber := bytes.TrimLeft(afterFile, "0123456789")
		if text, isPlace := bytes.CutPrefix(afterNumber, []byte(":")); isPlace && len(afterNumber) < len(afterFile) {
			isDiff = isDiff || bytes.HasPrefix(text, []byte("\t")) || bytes.HasPrefix(text, []byte("  "))
			code = text
		}
	}
	first, _, _ := bytes.Cut(bytes.TrimLeft(code, "+-"), []byte(" "))
	opensBlock := bytes.HasSuffix(code, []byte("{")) || bytes.HasSuffix(code, []byte("("))
	return isDiff || slices.Contains(statements, string(first)) || opensBlock && !bytes.Contains(code, []byte(": "))
}

// namesField reports whether the keyword names a field or a variable, as in "error: err," and "lastError: Error | null = null;".
func namesField(before, after []byte, keyword string) bool {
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
