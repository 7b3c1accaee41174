//go:build !amd64

package search

func skip(firsts, lasts []byte, first, last, fold byte) int {
	return skipWords(firsts, lasts, first, last, fold)
}
