package outline

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The classes of byte that make up a word.
const (
	lower = 1 << iota
	upper
	digit
	underscore
)

var classes = func() (c [256]uint8) {
	for b := range byte(26) {
		c['a'+b] = lower
		c['A'+b] = upper
	}
	for b := range byte(10) {
		c['0'+b] = digit
	}
	c['_'] = underscore
	return c
}()

const (
	shortestIdentifier = 6
	// Anything longer than these is data, such as base64, and not a name.
	longestIdentifier = 64
	longestPath       = 160
)

// Identifiers yields the words of six or more characters that have a letter and also an inner capital, an underscore or a digit.
func Identifiers(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for start, end := range identifierSpans(text) {
			if !yield(text[start:end]) {
				return
			}
		}
	}
}

// identifierSpans yields where each of those words starts and ends.
func identifierSpans(text []byte) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		escaped := isEscaped(text)
		// from is where the last escape ended.
		for from, i := 0, nextNotable(text, 0); i < len(text); i = nextNotable(text, i) {
			if text[i] == '\\' {
				i += 1 + escapeLength(text[i+1:], escaped || startsEscape(text, i))
				from = i
				continue
			}
			start := i
			for start > from && classes[text[start-1]] != 0 {
				start--
			}
			inner := uint8(0)
			for i = start + 1; i < len(text) && classes[text[i]] != 0; i++ {
				inner |= classes[text[i]]
			}
			if i-start >= shortestIdentifier && isIdentifier(classes[text[start]], inner) && !yield(start, i) {
				return
			}
		}
	}
}

// notable holds the bytes of which an identifier has at least one, and the backslash.
var notable = func() (set [256]bool) {
	for b, class := range classes {
		set[b] = class&(upper|digit|underscore) != 0 || b == '\\'
	}
	return set
}()

// nextNotable passes over plain words without finding where each ends, which would take most of the time.
func nextNotable(text []byte, at int) int {
	for at < len(text) && !notable[text[at]] {
		at++
	}
	return at
}

// isIdentifier tells a name in code from a plain word or a number, by the class of its first byte and the classes of the rest.
func isIdentifier(first, rest uint8) bool {
	hasLetter := (first|rest)&(lower|upper) != 0
	likeCode := first&(digit|underscore) != 0 || rest&(upper|digit|underscore) != 0
	return hasLetter && likeCode
}

// escapeLength is how many bytes after a backslash belong to it, and not to the word that follows.
func escapeLength(after []byte, escaped bool) int {
	const unicodeEscape, byteEscape = len("u003c"), len("x1b")
	switch {
	case len(after) >= unicodeEscape && after[0] == 'u' && isHex(after[1:unicodeEscape]):
		return unicodeEscape
	case len(after) >= byteEscape && after[0] == 'x' && isHex(after[1:byteEscape]):
		return byteEscape
	case escaped:
		return 1
	}
	return 0
}

func isHex(word []byte) bool {
	return !slices.ContainsFunc(word, func(b byte) bool { return classes[b] != digit && (b|0x20)-'a' > 'f'-'a' })
}

// isEscaped reports whether text spells its line ends as \n, as JSON does. There a backslash and the letter after it are no part of a word.
func isEscaped(text []byte) bool {
	return bytes.IndexByte(text, '\\') >= 0 && bytes.Count(text, []byte(`\n`)) > bytes.Count(text, []byte("\n"))
}

// Paths yields the names of files: what ends in an extension and either has a folder or is of a well-known kind.
func Paths(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		escaped := isEscaped(text)
		for from := 0; ; {
			dot := bytes.IndexByte(text[from:], '.')
			if dot < 0 {
				return
			}
			dot += from
			end := pathEnd(text, dot, escaped)
			if end == dot+1 { // a full stop
				from = end
				continue
			}
			start := pathStart(text, from, dot)
			afterEscape := start > 0 && text[start-1] == '\\' && (escaped || startsEscape(text, start-1))
			if afterEscape {
				start++
			}
			for !escaped && start > from+1 && text[start-1] == '\\' {
				start = pathStart(text, from, start-1)
			}
			from = end
			for end > start && (text[end-1] == '.' || text[end-1] == '-') {
				end--
			}
			if path := text[start:end]; isPath(path) && !yield(path) {
				return
			}
		}
	}
}

// plainInPath holds the ASCII characters of a path.
var plainInPath = func() (set [256]bool) {
	for b, class := range classes {
		set[b] = class != 0 || strings.IndexByte("/.-@~", byte(b)) >= 0
	}
	return set
}()

func isForeignLetter(r rune) bool {
	return r >= utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsMark(r))
}

func pathStart(text []byte, from, at int) int {
	for at > from {
		if plainInPath[text[at-1]] {
			at--
			continue
		}
		r, n := utf8.DecodeLastRune(text[from:at])
		if !isForeignLetter(r) {
			break
		}
		at -= n
	}
	return at
}

func pathEnd(text []byte, at int, escaped bool) int {
	for at < len(text) {
		if plainInPath[text[at]] || text[at] == '\\' && !escaped {
			at++
			continue
		}
		r, n := utf8.DecodeRune(text[at:])
		if !isForeignLetter(r) {
			break
		}
		at += n
	}
	return at
}

func isPath(word []byte) bool {
	const longestExtension = 6
	dot := bytes.LastIndexByte(word, '.')
	extension := word[dot+1:]
	if dot < 1 || len(word) > longestPath || len(extension) > longestExtension || classes[extension[0]] != lower {
		return false
	}
	for _, b := range extension {
		if classes[b]&(lower|digit) == 0 {
			return false
		}
	}
	return extensions[string(extension)] || bytes.IndexByte(word, '/') >= 0 && !bytes.HasPrefix(word, []byte("//"))
}

// extensions are those that tell a file's name from a field's, as in item.name.
var extensions = map[string]bool{
	"c": true, "cc": true, "cpp": true, "cs": true, "css": true, "csv": true, "go": true, "h": true, "hpp": true, "html": true,
	"java": true, "js": true, "json": true, "jsonl": true, "jsx": true, "kt": true, "lua": true, "md": true, "php": true,
	"proto": true, "py": true, "rb": true, "rs": true, "sh": true, "sql": true, "swift": true, "toml": true, "ts": true,
	"tsx": true, "txt": true, "vue": true, "xml": true, "yaml": true, "yml": true,
}

// tail is a path's last folder and its name, which is the same however much of the path is given.
func tail(path []byte) []byte {
	separators := 0
	for i, b := range slices.Backward(path) {
		if b == '/' || b == '\\' {
			separators++
			if separators == 2 {
				return path[i+1:]
			}
		}
	}
	return path
}
