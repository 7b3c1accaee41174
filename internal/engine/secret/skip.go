package secret

// Finding where each word ends would take most of the time, and nearly all words are harmless. So the scanner first
// passes over the text with a test that needs no ends: a token is looked at only if it is as long as a key,
// has a dash, or has three letters anywhere in it with which the name of a secret ends.

// byteRole is what a byte does to that test.
type byteRole struct {
	// keep is 0 for a byte that ends a token.
	keep uint16
	// weight is what it adds to the token's length.
	weight uint16
}

var roles = func() (all [256]byteRole) {
	for b := range all {
		if inToken[b] {
			all[b] = byteRole{keep: uint16(len(endings) - 1), weight: 1}
		}
	}
	all['-'].weight = shortestKey
	all['@'].weight = shortestKey
	return all
}()

// skipHarmless returns where the first token to look at starts, or the first "@", from a position on.
func skipHarmless(text []byte, from int) int {
	var ending, length uint16
	for n, b := range text[from:] {
		role := roles[b]
		ending = nextEnding(ending, b) & role.keep
		length = length&role.keep + role.weight
		if length < shortestKey && !endings[int(ending)%len(endings)] {
			continue
		}
		at := from + n
		for b != '@' && at > from && inToken[text[at-1]] {
			at--
		}
		return at
	}
	return len(text)
}
