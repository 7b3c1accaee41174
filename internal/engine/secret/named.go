package secret

import (
	"bytes"
	"slices"
	"strings"
)

// nameKind says how likely the value after a name is to be a secret.
type nameKind uint8

const (
	harmless nameKind = iota
	// maybeSecret is a name such as "key", whose value is no secret if it is a plain word.
	maybeSecret
	password
)

var (
	passwordParts = []string{"passw", "passphrase", "secret"}
	passwordEnds  = []string{"pwd", "_pass", "-pass", "_pw", "cookie"}
	// passwordWords come before one in SQL and in the flags of curl. settingParts make the name of a variable that holds one.
	passwordWords = []string{"identified", "--user"}
	settingParts  = []string{"KEY_", "TOKEN_"}
	secretEnds    = strings.Fields("key token auth authorization credential credentials signature salt bearer basic _pat dsn")
	secretNames   = []string{"pass", "sig"}
)

// mayBeName is a quick test, which nearly every word fails: by its last three letters, and for "pass" and "secr" in it.
func mayBeName(token []byte) bool {
	const pass, secr = 'p'<<24 | 'a'<<16 | 's'<<8 | 's', 's'<<24 | 'e'<<16 | 'c'<<8 | 'r'
	var last uint32
	for _, b := range token {
		last = last<<8 | uint32(b|0x20)
		if last == pass || last == secr {
			return true
		}
	}
	return trigrams[lastTrigram(token)]&atEnd != 0
}

// lastTrigram packs a word's last three letters, of either case, into 15 bits. It is 0 for a shorter word.
func lastTrigram(word []byte) int {
	if len(word) < 3 {
		return 0
	}
	last := (*[3]byte)(word[len(word)-3:])
	return int(last[0]&31)<<10 | int(last[1]&31)<<5 | int(last[2]&31)
}

// sign says where in a name three letters are a sign that it is a secret's.
type sign uint8

const (
	atEnd sign = 1 << iota
	anywhere
)

// innerSigns are, for each of passwordParts, letters that other words seldom have.
var innerSigns = []string{"ssw", "ssp", "ecr"}

var trigrams = func() (signs [1 << 15]sign) {
	for _, word := range slices.Concat(passwordEnds, secretEnds, secretNames, passwordWords) {
		signs[lastTrigram([]byte(word))] |= atEnd
	}
	for _, letters := range innerSigns {
		signs[lastTrigram([]byte(letters))] |= anywhere
	}
	return signs
}()

func kindOfName(token []byte) nameKind {
	const longest = 64
	for len(token) > 0 && (classes[token[len(token)-1]] == digit || token[len(token)-1] == '_') {
		token = token[:len(token)-1]
	}
	isSetting := len(token) > 0 && classes[token[0]] == upper && classes[token[len(token)-1]] == upper
	if isSetting && slices.ContainsFunc(settingParts, func(part string) bool { return bytes.Contains(token, []byte(part)) }) {
		return maybeSecret
	}
	if string(token) == "-u" {
		return password
	}
	if len(token) > longest || !mayBeName(token) {
		return harmless
	}
	var lowered [longest]byte
	name := lowered[:len(token)]
	for n, b := range token {
		if classes[b] == upper {
			b += 'a' - 'A'
		}
		name[n] = b
	}
	has := func(part string) bool { return bytes.Contains(name, []byte(part)) }
	endsIn := func(end string) bool { return bytes.HasSuffix(name, []byte(end)) }
	switch {
	case has("/"):
		return harmless
	case slices.ContainsFunc(passwordParts, has) || slices.ContainsFunc(passwordEnds, endsIn) || slices.Contains(passwordWords, string(name)):
		return password
	case slices.ContainsFunc(secretEnds, endsIn) || slices.Contains(secretNames, string(name)):
		return maybeSecret
	}
	return harmless
}

var (
	closers      = setOf("\\\"']")
	blanks       = setOf(" \t")
	signs        = setOf(":=>")
	beforeValue  = setOf(" \t\\")
	afterValue   = setOf(" \t\r\n\"'`<")
	inExpression = setOf(smallLetters + capitals + "_.")
	inWords      = setOf(smallLetters + " .,:;)")
	inNumber     = setOf(digits + ".,")
	anyDigit     = setOf(digits)
)

// valueAfter returns the span of the secret in the text after a name, or an empty one.
func valueAfter(text []byte, kind nameKind, isCode bool) (start, end int) {
	const longest = 512
	text = text[:min(len(text), longest)]
	rest := bytes.TrimPrefix(blanks.skip(closers.skip(text)), []byte("is "))
	afterSign := signs.skip(rest)
	assigned := len(afterSign) < len(rest)
	rest = beforeValue.skip(afterSign)
	if len(rest) == 0 || len(rest) == len(text) {
		return 0, 0
	}
	value, quoted := afterValue.before(rest), strings.IndexByte("\"'`", rest[0]) >= 0
	if quoted {
		value, _, _ = bytes.Cut(rest[1:], rest[:1])
		value, _, _ = bytes.Cut(value, []byte("\n"))
		rest = rest[1:]
	}
	isSetting := kind == password && text[0] == '=' && len(rest) == len(text)-1 && anyDigit.hasAnyOf(value)
	if !quoted && !isSetting && (isCode || isExpression(value)) {
		return 0, 0
	}
	isSurely := kind == password && assigned
	if !isSurely && !looksMadeUp(value, assigned) {
		return 0, 0
	}
	start = len(text) - len(rest)
	return start, start + len(value)
}

// isExpression reports whether a value without quotes is a call, a variable or the start of a block.
func isExpression(value []byte) bool {
	afterName := inExpression.skip(value)
	return len(value) == 0 || value[0] == '$' || len(afterName) > 0 && strings.IndexByte("({[", afterName[0]) >= 0
}

// looksMadeUp reports whether a value is more than a word. Without a sign before it, that takes a digit among its letters.
func looksMadeUp(value []byte, assigned bool) bool {
	const shortest = 6
	if len(value) < shortest || inWords.hasAllOf(value[1:]) {
		return false
	}
	return assigned || anyDigit.hasAnyOf(value) && !inNumber.hasAllOf(value)
}
