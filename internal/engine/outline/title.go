package outline

import (
	"bytes"
	"unicode"

	"github.com/gobstopper/gobstopper/internal/client/wording"
)

// titleLines is how many lines that say something are searched for a title.
const titleLines = 12

// title returns a text's title, or else its first line if that is prose or anyLine is set.
func title(text []byte, anyLine bool) []byte {
	var first []byte
	lines := 0
	for line := range bytes.Lines(wording.WithoutShorteningNote(text)) {
		line = wording.WithoutLineNumber(line)
		if heading := headingIn(line, first == nil || isField(first)); len(heading) > 0 {
			return heading
		}
		if saysNothing(line) {
			continue
		}
		if first == nil {
			first = line
		}
		lines++
		if lines == titleLines {
			break
		}
	}
	if anyLine || isProse(first) {
		return first
	}
	return nil
}

// headingIn returns the title that a line gives, if it is a field or a tag of that name or, with markdown set, a heading.
func headingIn(line []byte, markdown bool) []byte {
	const reach = 2000
	line = line[:min(len(line), reach)]
	if text := bytes.TrimLeft(line, "#"); markdown && len(text) < len(line) && bytes.HasPrefix(text, []byte(" ")) {
		return bytes.TrimSpace(text)
	}
	if len(line) > len("title:") && bytes.EqualFold(line[:len("title:")], []byte("title:")) {
		return bytes.Trim(line[len("title:"):], " \t\"'")
	}
	if !bytes.Contains(line, []byte("title")) {
		return nil
	}
	for _, ends := range [...][2]string{{"<title>", "<"}, {`"title":"`, `"`}, {`"title": "`, `"`}} {
		if _, after, found := bytes.Cut(line, []byte(ends[0])); found {
			text, _, _ := bytes.Cut(after, []byte(ends[1]))
			return text
		}
	}
	return nil
}

// isField reports whether a line is like "name: house", as in the front matter that comes before a heading.
func isField(line []byte) bool {
	name, _, found := bytes.Cut(line, []byte(": "))
	return found && !bytes.ContainsAny(name, " /.")
}

// saysNothing reports whether a line is blank, a rule, a banner or only markup.
func saysNothing(line []byte) bool {
	isMarkup := bytes.HasPrefix(line, []byte("<")) && bytes.HasSuffix(line, []byte(">"))
	return isMarkup || isBanner(line) || bytes.IndexFunc(line, unicode.IsLetter) < 0
}

// isBanner reports whether a line is a rule with a few words in it, such as "===== test session starts =====".
func isBanner(line []byte) bool {
	line = bytes.TrimSpace(line)
	for _, rule := range [...]string{"===", "___", "---", "***", "⎯⎯⎯", "━━━"} {
		if bytes.HasPrefix(line, []byte(rule)) && bytes.HasSuffix(line, []byte(rule)) {
			return true
		}
	}
	return false
}

// isProse reports whether a line is mostly words, in any script.
func isProse(line []byte) bool {
	const reach, fewestLetters = 200, 12
	var letters, spaces, others, wide int
	for _, r := range string(line[:min(len(line), reach)]) {
		switch {
		case unicode.IsLetter(r):
			letters++
			if r >= 0x2e80 { // Chinese, Japanese and Korean need no spaces
				wide++
			}
		case r == ' ':
			spaces++
		default:
			others++
		}
	}
	return (letters >= fewestLetters && spaces >= 2 || 2*wide >= fewestLetters) && letters >= 4*others
}
