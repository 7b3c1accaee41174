package claude

// slab hands out small slices from larger ones. A large file has millions, which would take longer to allocate one by one.
type slab[T any] struct {
	free []T
	// size is that of the last allocation. It doubles, so that a small file needs little memory.
	size int
}

// take returns n zero values, with no capacity beyond them.
func (s *slab[T]) take(n int) []T {
	const smallest, largest = 16, 512
	if n > len(s.free) {
		s.size = min(max(2*s.size, smallest), largest)
		s.free = make([]T, max(n, s.size))
	}
	taken := s.free[:n:n]
	s.free = s.free[n:]
	return taken
}
