package secret

import (
	"bytes"
	"slices"
	"strings"
)

const shortestKey = 16

// vendorPrefixes start keys that need not look random, because they are short or have one case.
var vendorPrefixes = strings.Fields(`sk- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- gldt- glrt- glft- glptt-
	xoxb- xoxp- xoxa- xoxo- xoxr- xoxs- xapp- AKIA ASIA LTAI AIza eyJ pypi- hf_ api_org_`)

// randomPart reports whether a token has a key in it, and where that starts. In a path it starts after the last plain folder.
func randomPart(token []byte) (from int, found bool) {
	if len(token) < shortestKey {
		return 0, false
	}
	if looksRandom(token) {
		return 0, true
	}
	for part := range bytes.SplitSeq(token, []byte("/")) {
		if len(part) >= shortestKey && isKey(part) {
			return from, true
		}
		from += len(part) + 1
	}
	return 0, false
}

func isKey(part []byte) bool {
	if slices.ContainsFunc(vendorPrefixes, func(prefix string) bool { return part[0] == prefix[0] && bytes.HasPrefix(part, []byte(prefix)) }) {
		return bytes.ContainsAny(part, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") || len(part) > 2*shortestKey
	}
	for rest := part; len(rest) >= shortestKey; {
		word := joiners.before(rest)
		if len(word) < len(part) && looksRandom(word) {
			return true
		}
		rest = joiners.skip(rest[len(word):])
	}
	return looksRandom(part)
}

var joiners = setOf("_-")

type class uint8

const (
	other class = iota
	lower
	upper
	digit
)

var classes = func() (c [256]class) {
	for b := range byte(26) {
		c['a'+b] = lower
		c['A'+b] = upper
	}
	for b := range byte(10) {
		c['0'+b] = digit
	}
	return c
}()

const classBits = 2

// tally is what one character adds to the counts of looksRandom.
type tally struct{ length, changes, numbers uint8 }

// tallies is looked up by the classes of three characters in a row, the last in the lowest bits. That saves a branch
// on each, which in random text no processor can predict.
var tallies = func() (all [1 << (3 * classBits)]tally) {
	for n := range all {
		const mask = 1<<classBits - 1
		beforeLast, last, now := class(n>>(2*classBits)), class(n>>classBits&mask), class(n&mask)
		startsWord := last == upper && now == lower && beforeLast != upper
		if now != other && last != other && now != last && !startsWord {
			all[n].changes = 1
		}
		if now == digit && last != digit && last != other {
			all[n].numbers = 1
		}
		if now != other {
			all[n].length = 1
		}
	}
	return all
}()

var isVowel = setOf("aeiouyAEIOUY")

// looksRandom reports whether text changes between capitals, small letters and digits more often than names do.
// A name changes about once in five characters, and a random key about once in two. A key also has fewer vowels.
func looksRandom(text []byte) bool {
	if len(text) < shortestKey {
		return false
	}
	var length, changes, numbers, vowels int
	var recent uint8
	var seen [digit + 1]bool
	for _, b := range text {
		seen[classes[b]] = true
		recent = (recent<<classBits | uint8(classes[b])) % uint8(len(tallies))
		tally := &tallies[recent]
		length += int(tally.length)
		changes += int(tally.changes)
		numbers += int(tally.numbers)
		if isVowel[b] {
			vowels++
		}
	}
	hasFewVowels := 4*vowels < length
	isLongWord := length == len(text) && length >= 20
	switch {
	case length < shortestKey:
		return false
	case isLongWord && (numbers >= 3 || 3*changes >= length):
		return true
	case isLongWord && seen[lower] != seen[upper] && (numbers > 0 || hasFewVowels):
		return true
	case hasFewVowels:
		return 4*changes >= length
	case numbers == 0:
		return 5*changes >= 2*length
	}
	return 10*changes >= 3*length
}
