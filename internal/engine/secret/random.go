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
	for word := range bytes.FieldsFuncSeq(part, func(r rune) bool { return r == '_' || r == '-' }) {
		if looksRandom(word) {
			return true
		}
	}
	return looksRandom(part)
}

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

var isVowel = setOf("aeiouyAEIOUY")

// looksRandom reports whether text changes between capitals, small letters and digits more often than names do.
// A name changes about once in five characters, and a random key about once in two. A key also has fewer vowels.
func looksRandom(text []byte) bool {
	var length, changes, numbers, vowels int
	var last, beforeLast class
	var seen [digit + 1]bool
	for _, b := range text {
		now := classes[b]
		seen[now] = true
		startsWord := last == upper && now == lower && beforeLast != upper
		if now != other && last != other && now != last && !startsWord {
			changes++
		}
		if now == digit && last != digit && last != other {
			numbers++
		}
		if now != other {
			length++
		}
		if isVowel[b] {
			vowels++
		}
		beforeLast = last
		last = now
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
