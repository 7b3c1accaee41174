// Package secret finds keys, tokens and passwords in a tool's output, so that a marker does not repeat them.
//
// It knows few vendors. A secret is told by where it stands, such as after "password=" or in a URL, or by looking
// random. That takes much else for a secret too, which costs little: a marker need not quote anything.
package secret

import (
	"bytes"
)

// Mask stands in the place of a secret.
const Mask = "***"

// Hide returns text with each secret masked, and the secrets. With isCode set, a value is taken for one only if it is
// in quotes, since any other is an expression. The result is text itself if there are none.
func Hide(text []byte, isCode bool) (masked []byte, secrets [][]byte) {
	s := scanner{text: text, isCode: isCode}
	copied := 0
	for at := 0; at < len(text); {
		start, end, next := s.find(at)
		start = max(start, copied)
		if start < end {
			masked = append(append(masked, text[copied:start]...), Mask...)
			secrets = append(secrets, text[start:end])
			copied = end
		}
		at = max(next, end)
	}
	if secrets == nil {
		return text, nil
	}
	return append(masked, text[copied:]...), secrets
}

// tokenBytes are those of a name or a key.
const tokenBytes = smallLetters + capitals + digits + "_-+/"

var inToken = setOf(tokenBytes)

// scanner goes through a text token by token.
type scanner struct {
	text   []byte
	isCode bool
	// A password's name need not stand right before it. So up to alertUntil, anything that looks made up is taken for one.
	alertUntil int
	skipper    skipper
}

// find looks at the token that starts at or after a position. It returns the secret that this leads to, which may
// be empty, and where to go on.
func (s *scanner) find(at int) (start, end, next int) {
	text := s.text
	if at >= s.alertUntil {
		at = s.skipper.next(text, at)
	}
	for ; at < len(text) && !inToken[text[at]]; at++ {
		if text[at] == '@' {
			return passwordBefore(text, at), at, at + 1
		}
	}
	next = at
	for next < len(text) && inToken[text[next]] {
		next++
	}
	token := text[at:next]
	if from, found := randomPart(token); found {
		return at + from, endOfKey(text, next), next
	}
	if string(token) == "-----BEGIN" {
		return next, next + privateKeyLength(text[next:]), next
	}
	if kind := kindOfName(token); kind != harmless {
		if kind == password {
			s.alertUntil = s.endOfAlert(next)
		}
		start, end = valueAfter(text[next:], kind, s.isCode)
		return next + start, next + end, next
	}
	isQuoted := at > 0 && (text[at-1] == '"' || text[at-1] == '\'')
	if at < s.alertUntil && (isQuoted || !s.isCode) && looksMadeUp(token, false) || isPasswordFlag(token) {
		return at, next, next
	}
	return 0, 0, next
}

// endOfAlert is the end of the line that a position is in or, outside code, of the next.
func (s *scanner) endOfAlert(at int) int {
	const reach = 400
	rest := s.text[at:min(at+reach, len(s.text))]
	line, after, _ := bytes.Cut(rest, []byte("\n"))
	if s.isCode {
		return at + len(line)
	}
	second, _, _ := bytes.Cut(after, []byte("\n"))
	return at + len(line) + 1 + len(second)
}

// isPasswordFlag reports whether a token is like the -pSecret9 of mysql.
func isPasswordFlag(token []byte) bool {
	return bytes.HasPrefix(token, []byte("-p")) && looksMadeUp(token[2:], false)
}

// endOfKey goes on past the dots that join the parts of a key, as in a JSON web token. A file's extension is too short for one.
func endOfKey(text []byte, end int) int {
	const shortestPart = 6
	for end < len(text) && text[end] == '.' {
		next := end + 1
		for next < len(text) && inToken[text[next]] {
			next++
		}
		if next-end <= shortestPart {
			break
		}
		end = next
	}
	return end
}

// privateKeyLength is how much of the text after "-----BEGIN" is a private key, which may be cut short. It is 0 for any other block.
func privateKeyLength(text []byte) int {
	const longestLabel, longestKey = 40, 16 << 10
	if !bytes.Contains(text[:min(len(text), longestLabel)], []byte("PRIVATE KEY")) {
		return 0
	}
	key, _, _ := bytes.Cut(text[:min(len(text), longestKey)], []byte("-----END"))
	return len(key)
}

// passwordBefore returns where the password starts in "user:password@", given the position of the "@". Without one it is that position.
func passwordBefore(text []byte, at int) int {
	const longest = 256
	from := max(at-longest, 0)
	from += bytes.LastIndexAny(text[from:at], " \t\n\"'`") + 1
	scheme := bytes.Index(text[from:at], []byte("://"))
	if scheme >= 0 {
		from += scheme + len("://")
	}
	user, password, found := bytes.Cut(text[from:at], []byte(":"))
	afterNumber := bytes.TrimLeft(password, "0123456789")
	isPortOrLine := string(afterNumber) == "/" || len(afterNumber) < len(password) && bytes.HasPrefix(afterNumber, []byte(":"))
	switch {
	case bytes.Contains(user, []byte("/")), isPortOrLine:
		return at
	case !found && scheme >= 0 && looksMadeUp(user, false): // a token in the user's place
		return from
	}
	return at - len(password)
}
