package secret

import (
	"math/bits"

	"github.com/gobstopper/gobstopper/internal/engine/bytemask"
)

// Looking at each token would take most of the time, and nearly all are harmless. So the scanner looks only at one that
// may be as long as a key, has a dash, or has three letters that tell the name of a secret.

// These are the positions of the sets in skipSets.
const (
	isInToken = iota
	isLetter
	isDashOrAt
	isInSign
)

var skipSets = bytemask.New([...]string{
	isInToken:  tokenBytes,
	isLetter:   smallLetters + capitals,
	isDashOrAt: "-@",
	isInSign:   "sSwWpPeEcCrR", // the letters of innerSigns
})

// skipper passes over harmless tokens.
type skipper struct {
	// suspects marks bytes of the tokens to look at, from start to end.
	suspects   uint64
	start, end int
}

// next returns where the first token to look at starts, or the first "@", from a position on. Positions must not go back.
func (s *skipper) next(text []byte, from int) int {
	for at := from; at < len(text); at = s.end {
		if at >= s.end {
			s.mark(text, at)
		}
		left := s.suspects >> (at - s.start)
		if left == 0 {
			continue
		}
		at += bits.TrailingZeros64(left)
		for text[at] != '@' && at > from && inToken[text[at-1]] {
			at--
		}
		return at
	}
	return len(text)
}

// mark finds the suspects in about a block, which starts at a token or between two.
func (s *skipper) mark(text []byte, start int) {
	var masks bytemask.Masks
	skipSets.Classify(text[start:], &masks)
	// One bit makes way for a gap before the first token. A short token that may go on is left for the next block.
	tokens := masks[isInToken] << 1
	length := bytemask.Block - 1
	if last := bits.LeadingZeros64(^tokens); last < shortestKey {
		length -= last
	}
	suspects := masks[isDashOrAt] | bytemask.InRuns(tokens, shortestKey)>>1
	letters, inSign := masks[isLetter], masks[isInSign]
	wordEnds := letters &^ (letters >> 1)
	for left := (wordEnds | inSign&(inSign<<1)&(inSign<<2)) &^ suspects; left != 0; left &= left - 1 {
		at := bits.TrailingZeros64(left)
		signs := anywhere | atEnd*sign(wordEnds>>at&1)
		if trigrams[lastTrigram(text[:start+at+1])]&signs != 0 {
			suspects |= 1 << at
		}
	}
	*s = skipper{suspects: suspects & (1<<length - 1), start: start, end: start + length}
}
