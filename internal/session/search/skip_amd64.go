package search

// skip is skipWords with SSE2, which every amd64 has. lasts must be at least as long as firsts.
func skip(firsts, lasts []byte, first, last, fold byte) int {
	i := skipVectors(firsts, lasts[:len(firsts)], first|fold, last|fold, fold)
	if len(firsts)-i >= 32 {
		return i
	}
	return i + skipWords(firsts[i:], lasts[i:], first, last, fold)
}

// skipVectors stops at the first such position, or where fewer than 32 bytes are left.
//
//go:noescape
func skipVectors(firsts, lasts []byte, first, last, fold byte) int
