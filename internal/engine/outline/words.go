package outline

import (
	"bytes"
	"iter"
	"math"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gobstopper/gobstopper/internal/engine/bytemask"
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
		// from is where the last escape ended, and done where that or the last word did.
		from, done := 0, 0
		var masks bytemask.Masks
		for block := 0; block < len(text); block = max(block+bytemask.Block, done) {
			wordSets.Classify(text[block:], &masks)
			for left := notable(&masks); left != 0; left &= math.MaxUint64 << (done - block) {
				at := block + bits.TrailingZeros64(left)
				if text[at] == '\\' {
					done = at + 1 + escapeLength(text[at+1:], escaped || startsEscape(text, at))
					from = done
					continue
				}
				start := wordStart(text, from, at, masks[inWord]<<(block+bytemask.Block-at))
				done = wordEnd(text, at, masks[inWord]>>(at-block))
				if isIdentifier(text[start:done]) && !yield(start, done) {
					return
				}
			}
		}
	}
}

// These are the positions of the sets in wordSets.
const (
	inWord = iota
	isCapital
	isDigitOrUnderscore
	isBackslash
)

const capitals, digitsAndUnderscore = "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789_"

var wordSets = bytemask.New([...]string{
	inWord:              strings.ToLower(capitals) + capitals + digitsAndUnderscore,
	isCapital:           capitals,
	isDigitOrUnderscore: digitsAndUnderscore,
	isBackslash:         `\`,
})

// notable marks each backslash in a block, and at least one byte of each identifier.
func notable(masks *bytemask.Masks) uint64 {
	mayBeInner := masks[inWord]<<1 | 1
	likeCode := masks[isDigitOrUnderscore] | masks[isCapital]&mayBeInner
	return likeCode&bytemask.InRuns(masks[inWord], shortestIdentifier) | masks[isBackslash]
}

// wordStart is where the word around a position starts, or else from. The highest bits of before mark the bytes
// before that position that are known to be in a word.
func wordStart(text []byte, from, at int, before uint64) int {
	start := max(from, at-bits.LeadingZeros64(^before))
	for start > from && classes[text[start-1]] != 0 {
		start--
	}
	return start
}

// wordEnd is where that word ends. The lowest bits of after mark the bytes from the position on that are known to be in a word.
func wordEnd(text []byte, at int, after uint64) int {
	end := at + bits.TrailingZeros64(^after)
	for end < len(text) && classes[text[end]] != 0 {
		end++
	}
	return end
}

// isIdentifier tells a name in code from a plain word or a number.
func isIdentifier(word []byte) bool {
	if len(word) < shortestIdentifier {
		return false
	}
	hasLetter := slices.ContainsFunc(word, func(b byte) bool { return classes[b]&(lower|upper) != 0 })
	return hasLetter && (classes[word[0]]&(digit|underscore) != 0 || slices.ContainsFunc(word[1:], func(b byte) bool { return classes[b] != lower }))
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
	if bytes.IndexByte(text, '\\') < 0 {
		return false
	}
	for range 1 + bytes.Count(text, []byte("\n")) {
		var found bool
		_, text, found = bytes.Cut(text, []byte(`\n`))
		if !found {
			return false
		}
	}
	return true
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
			last := end
			for last > dot && (text[last-1] == '.' || text[last-1] == '-') {
				last--
			}
			extension := extensionOf(text[dot:last])
			if extension == nil {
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
			if path := text[start:last]; isPath(path, extension) && !yield(path) {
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
		if text[at-1] < utf8.RuneSelf {
			break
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
		if text[at] < utf8.RuneSelf {
			break
		}
		r, n := utf8.DecodeRune(text[at:])
		if !isForeignLetter(r) {
			break
		}
		at += n
	}
	return at
}

// extensionOf returns what follows a word's last dot, if that may be a file's extension.
func extensionOf(word []byte) []byte {
	const longest = 6
	for at := len(word) - 1; at >= max(len(word)-1-longest, 0); at-- {
		if word[at] == '.' && at+1 < len(word) && classes[word[at+1]] == lower {
			return word[at+1:]
		}
		if classes[word[at]]&(lower|digit) == 0 {
			break
		}
	}
	return nil
}

func isPath(word, extension []byte) bool {
	if len(word) <= len(".")+len(extension) || len(word) > longestPath {
		return false
	}
	return isKnownExtension(extension) || bytes.IndexByte(word, '/') >= 0 && !bytes.HasPrefix(word, []byte("//"))
}

// isKnownExtension tells a file's name from a field's, as in item.name.
func isKnownExtension(extension []byte) bool {
	switch string(extension) {
	case "c", "cc", "cpp", "cs", "css", "csv", "go", "h", "hpp", "html", "java", "js", "json", "jsonl", "jsx", "kt", "lua", "md",
		"php", "proto", "py", "rb", "rs", "sh", "sql", "swift", "toml", "ts", "tsx", "txt", "vue", "xml", "yaml", "yml":
		return true
	}
	return false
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
