package search

import (
	"encoding/binary"
	"math/bits"
)

// skipWords returns a position before which there is no i with firsts[i] == first and lasts[i] == last, all with the
// bits of fold set. It tests eight positions at a time. bytes.Index skips by one byte alone, and in JSON most bytes are common.
func skipWords(firsts, lasts []byte, first, last, fold byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	mask := uint64(fold) * ones
	wantFirst, wantLast := uint64(first|fold)*ones, uint64(last|fold)*ones
	i := 0
	for ; i+8 <= len(firsts); i += 8 {
		a, b := binary.LittleEndian.Uint64(firsts[i:i+8])|mask, binary.LittleEndian.Uint64(lasts[i:i+8])|mask
		differ := (a ^ wantFirst) | (b ^ wantLast)
		if same := (differ - ones) &^ differ & highs; same != 0 {
			return i + bits.TrailingZeros64(same)/8
		}
	}
	return i
}
