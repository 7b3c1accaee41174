package dbfile

import (
	"bytes"
	"encoding/binary"
)

// node is a page of a tree: a header, the offsets of its cells, a gap, and the cells.
type node struct {
	data   []byte
	header []byte
	// offsets has two bytes for each cell.
	offsets []byte
	// gapStart is where the offsets end.
	gapStart int
	// leaf is set if the page has no children.
	leaf bool
	// byRowid is set if the tree's keys are rowids. Only the leaves of such a tree hold rows.
	byRowid bool
}

// parseNode reads a page whose header is at start, which is 0 on every page but the first.
func parseNode(data []byte, start int) (node, error) {
	const (
		indexInterior = 2
		tableInterior = 5
		indexLeaf     = 10
		tableLeaf     = 13
	)
	kind := data[start]
	n := node{data: data, leaf: kind == indexLeaf || kind == tableLeaf, byRowid: kind == tableInterior || kind == tableLeaf}
	switch kind {
	case indexLeaf, tableLeaf:
		n.header = data[start : start+8]
	case indexInterior, tableInterior:
		n.header = data[start : start+12]
	default:
		return node{}, errDamaged
	}
	headerEnd := start + len(n.header)
	n.gapStart = headerEnd + 2*uint16At(n.header, 3)
	if n.gapStart > n.gapEnd() || n.gapEnd() > len(data) {
		return node{}, errDamaged
	}
	n.offsets = data[headerEnd:n.gapStart]
	return n, nil
}

func (n node) gapEnd() int         { return uint16At(n.header, 5) }
func (n node) firstFreeBlock() int { return uint16At(n.header, 1) }
func (n node) lastChild() uint32   { return binary.BigEndian.Uint32(n.header[8:]) }
func (n node) cells() int          { return len(n.offsets) / 2 }

// cell returns the page's bytes from the start of a cell on, of which there are at least four.
func (n node) cell(i int) ([]byte, error) {
	offset := uint16At(n.offsets, 2*i)
	if offset < n.gapEnd() || offset+4 > len(n.data) {
		return nil, errDamaged
	}
	return n.data[offset:], nil
}

func uint16At(data []byte, offset int) int { return int(binary.BigEndian.Uint16(data[offset:])) }

// Scrubbed returns one of [File.TreePages] with zeros in its gap and in the free blocks between its cells.
func Scrubbed(page []byte) ([]byte, error) {
	n, err := parseNode(bytes.Clone(page), 0)
	if err != nil {
		return nil, err
	}
	clear(n.data[n.gapStart:n.gapEnd()])
	// A free block starts with the offset of the next, which is further on, and with its own size.
	const blockHeader = 4
	end := n.gapEnd()
	for block := n.firstFreeBlock(); block != 0; block = uint16At(n.data, block) {
		if block < end || block+blockHeader > len(page) {
			return nil, errDamaged
		}
		end = block + uint16At(n.data, block+2)
		if end < block+blockHeader || end > len(page) {
			return nil, errDamaged
		}
		clear(n.data[block+blockHeader : end])
	}
	return n.data, nil
}
