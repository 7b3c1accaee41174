package callinput

import "strings"

// shellWords gives at most so many of a command's words, with their quotes, and of the separators between them.
func shellWords(command string, most int) (words []string) {
	for command != "" && len(words) < most {
		length := wordLength(command)
		if length > 0 {
			words = append(words, command[:length])
		}
		command = command[max(length, 1):]
	}
	return words
}

// wordLength is the length of the word or the separator that starts text. It is 0 at a space, and at a quote that is never closed.
func wordLength(text string) int {
	if length := redirectionLength(text); length > 0 {
		return length
	}
	switch {
	case strings.HasPrefix(text, "||"), strings.HasPrefix(text, "&&"):
		return 2
	case strings.IndexByte(";|&\n", text[0]) >= 0:
		return 1
	}
	for at := 0; at < len(text); at++ {
		switch text[at] {
		case ' ', '\t', '\n', '\f', '\r', ';', '|', '&':
			return at
		case '"', '\'':
			quoted := strings.IndexByte(text[at+1:], text[at])
			if quoted < 0 {
				return at
			}
			at += quoted + 1
		}
	}
	return len(text)
}

// redirectionLength is the length of the 2>&1 or the like that starts text, or 0.
func redirectionLength(text string) int {
	startsWithDigit := func(s string) bool { return s != "" && '0' <= s[0] && s[0] <= '9' }
	rest := text
	if startsWithDigit(rest) {
		rest = rest[1:]
	}
	rest, found := strings.CutPrefix(rest, ">&")
	if !found || !startsWithDigit(rest) {
		return 0
	}
	return len(text) - len(rest) + 1
}
