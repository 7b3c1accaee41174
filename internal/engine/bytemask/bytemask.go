// Package bytemask tells which bytes of a text are in each of a few sets, a block at a time and as one bit for each byte.
//
// A marker's outline looks at every byte of a prompt for the few words that matter. With these bits it passes over
// the rest without a branch for each word, which would take most of the time.
package bytemask

const (
	// Block is how many bytes are looked at at once.
	Block = 64
	// Sets is how many sets a [Classifier] has.
	Sets = 4
)

// Masks has a mask for each set. Its lowest bit stands for the block's first byte.
type Masks [Sets]uint64

// Classifier holds sets of ASCII characters.
type Classifier struct {
	// rows has, for each set and the low four bits of a byte, a bit for each value of its high four bits that is in the set.
	rows [Sets][16]byte
	// member has, for each byte, a bit for each set that it is in.
	member [256]byte
}

// New returns the classifier for these sets, which may hold only ASCII characters other than NUL.
func New(sets [Sets]string) *Classifier {
	c := new(Classifier)
	for n, set := range sets {
		for _, b := range []byte(set) {
			c.rows[n][b&0xf] |= 1 << (b >> 4)
			c.member[b] |= 1 << n
		}
	}
	return c
}

// Classify fills in the masks of the block at the start of text. What lies past the end of text is in no set.
func (c *Classifier) Classify(text []byte, masks *Masks) {
	var block *[Block]byte
	if len(text) >= Block {
		block = (*[Block]byte)(text)
	} else {
		block = new([Block]byte)
		copy(block[:], text)
	}
	if vectors {
		classifyVectors(block, &c.rows, masks)
		return
	}
	c.classifyWords(block, masks)
}

// classifyWords needs no vector instructions.
func (c *Classifier) classifyWords(block *[Block]byte, masks *Masks) {
	// A product with gather has, in its highest byte, the lowest bit of each of the eight bytes.
	const lowestBits, gather = 0x0101010101010101, 0x0102040810204080
	*masks = Masks{}
	for at := 0; at < Block; at += 8 {
		var members uint64
		for n, b := range block[at : at+8] {
			members |= uint64(c.member[b]) << (8 * n)
		}
		for set := range masks {
			masks[set] |= (members >> set & lowestBits * gather) >> 56 << at
		}
	}
}

// InRuns keeps the bits of a mask that may be in a run of at least this length. A run at either end may go on outside the block.
func InRuns(mask uint64, length int) uint64 {
	// A run starts where no gap follows within the length.
	gapAhead := ^mask
	for reach := 1; reach < length; reach *= 2 {
		gapAhead |= gapAhead >> min(reach, length-reach)
	}
	starts := (^gapAhead | 1) & mask
	lowest := starts &^ (mask << 1)
	return mask &^ (mask + lowest) // adding a run's lowest bit carries through all of it
}
