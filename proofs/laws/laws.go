// Package laws states what must hold of the bounds and sums in internal/limits,
// where a test of chosen inputs could miss an overflow or an off-by-one. Each
// exported function is a law, which z3 proves for every value of its parameters.
// Bounds are written here as literal numbers, so that a changed constant breaks a law.
package laws

const largest = 9_223_372_036_854_775_807

// assert is known to the translator: the solver looks for inputs that make holds false.
func assert(holds bool) {
	if !holds {
		panic("a law does not hold")
	}
}

// count is n as limits reads it. Two counts can be added without wrapping.
func count(n int64) uint64 {
	if n < 0 {
		return 0
	}
	return uint64(n)
}
