package claude

import (
	"bytes"
	"hash/maphash"
)

// symbol is a small number that stands for a string, such as a uuid. The empty string is 0.
type symbol int32

// symbolTable numbers strings in the order in which they are first seen. It keeps 96 bits of each one's hash and not
// its text, since a large file has a million of them and nearly all are dead. A map would take twice the time.
type symbolTable struct {
	// cells is a hash table with open addressing, whose length is a power of two. A free cell has the symbol 0.
	cells []cell
	count int
	// A record mostly names what the one before it did, so the last string is kept whole.
	lastText []byte
	last     symbol
}

type cell struct {
	hash   uint64
	check  uint32
	symbol symbol
}

var seeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

func newSymbolTable() *symbolTable { return &symbolTable{cells: make([]cell, 64)} }

// intern returns the symbol of text, and gives it the next one if it is new.
func (s *symbolTable) intern(text []byte) symbol {
	if len(text) == 0 {
		return 0
	}
	if bytes.Equal(text, s.lastText) {
		return s.last
	}
	if s.count >= len(s.cells)/4*3 {
		s.grow()
	}
	wanted := cell{
		hash:   maphash.Bytes(seeds[0], text),
		check:  uint32(maphash.Bytes(seeds[1], text)),
		symbol: symbol(s.count + 1),
	}
	found := s.slot(wanted)
	if found.symbol == 0 {
		*found = wanted
		s.count++
	}
	s.lastText = append(s.lastText[:0], text...)
	s.last = found.symbol
	return s.last
}

// slot is where a cell is, or else where it would go.
func (s *symbolTable) slot(c cell) *cell {
	for at := c.hash; ; at++ {
		if p := &s.cells[at&uint64(len(s.cells)-1)]; p.symbol == 0 || p.hash == c.hash && p.check == c.check {
			return p
		}
	}
}

func (s *symbolTable) grow() {
	old := s.cells
	s.cells = make([]cell, 2*len(old))
	for _, c := range old {
		if c.symbol != 0 {
			*s.slot(c) = c
		}
	}
}

// stringTable numbers the few strings that many records repeat, such as tools' names, and keeps their text.
type stringTable struct {
	numbers map[string]symbol
	text    []string
}

func newStringTable() stringTable {
	return stringTable{numbers: map[string]symbol{"": 0}, text: []string{""}}
}

func (t *stringTable) add(text string) symbol {
	n, seen := t.numbers[text]
	if !seen {
		n = symbol(len(t.text))
		t.numbers[text] = n
		t.text = append(t.text, text)
	}
	return n
}
