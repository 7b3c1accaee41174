package smt

import (
	"fmt"
	"go/token"
)

// The operators of SMT-LIB, for signed and for unsigned integers, that mean what Go's do.
var (
	arithmetic = map[token.Token][2]string{
		token.ADD: {"bvadd", "bvadd"}, token.SUB: {"bvsub", "bvsub"}, token.MUL: {"bvmul", "bvmul"},
		token.QUO: {"bvsdiv", "bvudiv"}, token.REM: {"bvsrem", "bvurem"},
		token.AND: {"bvand", "bvand"}, token.OR: {"bvor", "bvor"}, token.XOR: {"bvxor", "bvxor"},
		token.SHL: {"bvshl", "bvshl"}, token.SHR: {"bvashr", "bvlshr"},
	}
	orderings = map[token.Token][2]string{
		token.LSS: {"bvslt", "bvult"}, token.LEQ: {"bvsle", "bvule"},
		token.GTR: {"bvsgt", "bvugt"}, token.GEQ: {"bvsge", "bvuge"},
	}
	unary = map[token.Token]string{token.NOT: "not", token.SUB: "bvneg", token.XOR: "bvnot"}
)

func (p *Problem) binary(s *state, op token.Token, x, y value) term {
	switch op {
	case token.EQL:
		return p.equal(x, y)
	case token.NEQ:
		return p.not(p.equal(x, y))
	}
	a, b := x.(term), y.(term)
	if names, ok := orderings[op]; ok {
		return p.apply(boolean, a.sort.choose(names[0], names[1]), a, b)
	}
	switch op {
	case token.AND_NOT:
		op = token.AND
		b = p.apply(b.sort, "bvnot", b)
	case token.QUO, token.REM:
		p.require(s, p.binary(s, token.NEQ, b, b.sort.number(0)), "division by zero")
	case token.SHL, token.SHR:
		// A count may be wider than what it shifts, so it is capped before it is narrowed.
		p.require(s, p.binary(s, token.GEQ, b, b.sort.number(0)), "negative shift")
		b = p.convert(p.extreme(s, token.LSS, b, b.sort.number(int64(a.sort.bits))), a.sort)
	}
	names := arithmetic[op]
	return p.apply(a.sort, a.sort.choose(names[0], names[1]), a, b)
}

// extreme is min for token.LSS and max for token.GTR.
func (p *Problem) extreme(s *state, order token.Token, a, b term) term {
	return p.apply(a.sort, "ite", p.binary(s, order, a, b), a, b)
}

func (p *Problem) convert(t term, to sort) term {
	if more := to.bits - t.sort.bits; more > 0 {
		return p.apply(to, fmt.Sprintf("(_ %s %d)", t.sort.choose("sign_extend", "zero_extend"), more), t)
	}
	return p.apply(to, fmt.Sprintf("(_ extract %d 0)", to.bits-1), t)
}

// index widens an index to a word, and requires it to be in range.
func (p *Problem) index(s *state, i value, length int64) term {
	wide := p.convert(i.(term), word)
	p.require(s, p.apply(boolean, "bvult", wide, word.number(length)), "index out of range")
	return wide
}
