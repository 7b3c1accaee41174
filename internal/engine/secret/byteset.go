package secret

// byteSet stands in for the cutsets of package bytes, which are slow here because each call builds a table.
type byteSet [256]bool

const (
	smallLetters = "abcdefghijklmnopqrstuvwxyz"
	capitals     = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits       = "0123456789"
)

func setOf(members string) *byteSet {
	var set byteSet
	for _, b := range []byte(members) {
		set[b] = true
	}
	return &set
}

// skip returns the text from its first byte that is not in the set.
func (s *byteSet) skip(text []byte) []byte {
	for len(text) > 0 && s[text[0]] {
		text = text[1:]
	}
	return text
}

// before returns the text up to its first byte that is in the set.
func (s *byteSet) before(text []byte) []byte {
	for n, b := range text {
		if s[b] {
			return text[:n]
		}
	}
	return text
}

func (s *byteSet) hasAllOf(text []byte) bool { return len(s.skip(text)) == 0 }
func (s *byteSet) hasAnyOf(text []byte) bool { return len(s.before(text)) < len(text) }
