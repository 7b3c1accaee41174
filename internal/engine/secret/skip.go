package secret

// Finding where each word ends would take most of the time, and nearly all words are harmless. So the scanner first
// passes over the text with a test that needs no ends: a token is looked at only if it is as long as a key,
// has a dash, or has three letters that tell the name of a secret.

// byteRole is what a byte does to that test.
type byteRole struct {
	// keep is 0 for a byte that ends a token.
	keep uint16
	// weight is what it adds to the token's length.
	weight uint16
	// follows says which of the signs before it count.
	follows sign
}

var roles = func() (all [256]byteRole) {
	for b := range all {
		if inToken[b] {
			all[b] = byteRole{keep: uint16(len(trigrams) - 1), weight: 1}
		}
		all[b].follows = anywhere
		if classes[b] != lower && classes[b] != upper {
			all[b].follows |= atEnd
		}
	}
	all['-'].weight = shortestKey
	all['@'].weight = shortestKey
	return all
}()

// skipHarmless returns where the first token to look at starts, or the first "@", from a position on.
func skipHarmless(text []byte, from int) int {
	var recent, length uint16
	for n, b := range text[from:] {
		role := &roles[b]
		isTold := trigrams[int(recent)%len(trigrams)]&role.follows != 0
		recent = nextTrigram(recent, b) & role.keep
		length = length&role.keep + role.weight
		switch {
		case isTold:
			return startOfToken(text, from, from+n)
		case length < shortestKey:
		case b == '@':
			return from + n
		default:
			return startOfToken(text, from, from+n)
		}
	}
	return startOfToken(text, from, len(text))
}

// startOfToken is where the token that goes on up to a position starts, or else from.
func startOfToken(text []byte, from, at int) int {
	for at > from && inToken[text[at-1]] {
		at--
	}
	return at
}
