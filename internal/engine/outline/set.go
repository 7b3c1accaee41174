package outline

import "github.com/zeebo/xxh3"

// set holds words by their hashes, in a table with open addressing. Past 16 MiB it takes no more, which only lets an outline repeat a name.
type set struct {
	cells []uint64
	used  int
}

const minCells, maxCells = 1 << 8, 1 << 21

// hash has no seed, so the same history always gives the same outlines. It is never 0, which marks a free cell.
func hash(word []byte) uint64 { return xxh3.Hash(word) | 1<<63 }

// cell is where a hash is, or else where it would go.
func (s *set) cell(h uint64) *uint64 {
	for at := h; ; at++ {
		if cell := &s.cells[at&uint64(len(s.cells)-1)]; *cell == h || *cell == 0 {
			return cell
		}
	}
}

func (s *set) has(h uint64) bool { return s.used > 0 && *s.cell(h) == h }

func (s *set) add(h uint64) {
	if s.used >= len(s.cells)/2 {
		if len(s.cells) == maxCells {
			return
		}
		old := s.cells
		s.cells = make([]uint64, max(2*len(old), minCells))
		for _, h := range old {
			if h != 0 {
				*s.cell(h) = h
			}
		}
	}
	if cell := s.cell(h); *cell == 0 {
		*cell = h
		s.used++
	}
}
