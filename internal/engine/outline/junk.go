package outline

import (
	"bytes"
	"iter"
)

// names yields the identifiers that are worth listing.
func names(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for start, end := range identifierSpans(text) {
			if !isJunk(text[:start], text[start:end], text[end:]) && !yield(text[start:end]) {
				return
			}
		}
	}
}

// isJunk reports whether a word, which stands between before and after, only looks like a name.
func isJunk(before, word, after []byte) bool {
	last := byte(' ')
	if len(before) > 0 {
		last = before[len(before)-1]
	}
	switch {
	case last == '%': // it starts with a verb of printf, or an escape of a URL
		return true
	case isHex(word): // only the short name of a commit is wanted: no colour, checksum, part of an id or blob of a diff
		inID := last == '-' || last == '#' || bytes.HasPrefix(after, []byte("-"))
		inRange := last == '.' || bytes.HasPrefix(after, []byte(".."))
		return len(word) < 7 || len(word) > 12 || inID || inRange
	case classes[word[0]] == digit: // a pointer, a duration, a size or a time, unless it is like 001_create_users
		return bytes.IndexByte(word, '_') < 0 || classes[word[len(word)-1]] == digit
	}
	return false
}

// startsEscape reports whether the backslash at position i starts \n, \r or \t, and is no part of a path on Windows.
func startsEscape(text []byte, i int) bool {
	const reach = 160
	if i+1 == len(text) || text[i+1] != 'n' && text[i+1] != 'r' && text[i+1] != 't' {
		return false
	}
	from := max(i-reach, 0)
	from += bytes.LastIndexAny(text[from:i], " \t\n\"'`(=") + 1
	word := text[from:min(i+reach, len(text))]
	if end := bytes.IndexAny(word, " \t\r\n\"'`(),"); end >= 0 {
		word = word[:end]
	}
	hasDrive := len(word) > 2 && word[1] == ':' && word[2] == '\\'
	name, _, _ := bytes.Cut(word, []byte(":"))
	endsInFile := isKnownExtension(name[bytes.LastIndexByte(name, '.')+1:]) && bytes.IndexByte(name, '/') < 0
	return !hasDrive && !endsInFile && !bytes.HasPrefix(word, []byte(`.\`)) && !bytes.HasPrefix(word, []byte(`..\`))
}

// withLineFeeds gives real line ends to text that spells them as \n, as JSON does.
func withLineFeeds(text []byte) []byte {
	if !isEscaped(text) {
		return text
	}
	var plain []byte
	for {
		before, after, found := bytes.Cut(text, []byte(`\`))
		plain = append(plain, before...)
		if !found || len(after) == 0 {
			return plain
		}
		switch after[0] {
		case 'n':
			plain = append(plain, '\n')
		case 'r':
		case 't':
			plain = append(plain, '\t')
		case '"', '\\', '/':
			plain = append(plain, after[0])
		default:
			plain = append(plain, '\\', after[0])
		}
		text = after[1:]
	}
}

// uncoloured is text without a terminal's control sequences, as they are or spelled out, whose last letter would join the next word.
func uncoloured(text []byte) []byte {
	for _, start := range [...]string{"\x1b[", `\u001b[`, `\x1b[`, `\033[`} {
		before, rest, found := bytes.Cut(text, []byte(start))
		if !found {
			continue
		}
		text = bytes.Clone(before)
		for part := range bytes.SplitSeq(rest, []byte(start)) {
			part = bytes.TrimLeft(part, "0123456789;?")
			text = append(text, part[min(len(part), 1):]...)
		}
	}
	return text
}
