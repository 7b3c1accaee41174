package bytemask

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestMasksSayWhichBytesAreInEachSet(t *testing.T) {
	sets := [Sets]string{"abcxyz_09", "\n\x7f", `\`, ""}
	c := New(sets)
	random := rand.New(rand.NewPCG(1, 2))
	original := vectors
	defer func() { vectors = original }()
	for round := range 4000 {
		vectors = original && round%2 == 0
		text := make([]byte, random.IntN(2*Block))
		var want, got Masks
		for at := range text {
			text[at] = byte(random.Uint32())
			for n, set := range sets {
				if at < Block && strings.IndexByte(set, text[at]) >= 0 {
					want[n] |= 1 << at
				}
			}
		}
		c.Classify(text, &got)
		if got != want {
			t.Fatalf("with vectors %v, %q gives %x, not %x", vectors, text, got, want)
		}
	}
}

func TestInRunsKeepsLongRunsAndThoseAtEitherEnd(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 4000 {
		mask := random.Uint64() | random.Uint64() | random.Uint64()
		length := 1 + random.IntN(20)
		var want uint64
		for start, end := 0, 0; start < Block; start = end + 1 {
			var run uint64
			for end = start; end < Block && mask>>end&1 == 1; end++ {
				run |= 1 << end
			}
			if end-start >= length || start == 0 || end == Block {
				want |= run
			}
		}
		if got := InRuns(mask, length); got != want {
			t.Fatalf("%064b with runs of %d gives\n%064b, not\n%064b", mask, length, got, want)
		}
	}
}
