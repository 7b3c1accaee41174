package outline

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	ellipsis = "…"
	// longestLine is how much of a line is looked at.
	longestLine = 4000
)

// quote gives at most size bytes for a line: in quotes that it can't close, on one line, and with no tag in it.
// The point of a report comes late in its line, so one that is too long loses its folders first, and then what
// leads up to the word that has the keyword, if there is one.
func quote(line []byte, keyword string, size int) string {
	words := strings.Fields(strings.Map(neutralise, string(line)))
	room := size - len(`""`)
	fits := func() bool { return len(strings.Join(words, " ")) <= room }
	if !fits() {
		for n, word := range words {
			words[n] = withoutFolders(word)
		}
	}
	plain := strings.Join(words, " ")
	if at := strings.Index(plain, keyword); !fits() && at > room/3 {
		from := min(at-room/3, len(plain)-room+len(ellipsis))
		from += max(strings.IndexByte(plain[from:at], ' ')+1, 0)
		plain = ellipsis + strings.ToValidUTF8(plain[from:], "")
	}
	if len(plain) > room {
		plain = strings.ToValidUTF8(plain[:room-len(ellipsis)], "") + ellipsis
	}
	return `"` + plain + `"`
}

// withoutFolders shortens a word that is a long path to its last folder and its name.
func withoutFolders(word string) string {
	const longest = 40
	end := string(tail([]byte(word)))
	if len(word) <= longest || len(end) == len(word) || strings.Contains(word, "://") {
		return word
	}
	return ellipsis + word[len(word)-len(end)-1:]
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
