package smt

import (
	"fmt"
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// unwind is how many times a loop is unrolled in one call. Inputs that would need more are a failure.
const unwind = 4

// state is what is known at one point of a function, for the inputs for which reached holds.
type state struct {
	reached term
	values  map[ssa.Value]value
	// memory holds the local variables whose address is taken, of this function and its callers.
	memory map[int]value
}

func (s *state) get(v ssa.Value) value {
	if c, ok := v.(*ssa.Const); ok {
		return constantValue(c)
	}
	if known, ok := s.values[v]; ok {
		return known
	}
	panic(unsupported("the use of " + v.String()))
}

// frame is one call. Its blocks run in an order that puts each after all that lead to it, once for each
// turn of a loop. The paths into a block are merged, so the formula grows with the code and not with its paths.
type frame struct {
	*Problem
	order   []*ssa.BasicBlock
	waiting map[*ssa.BasicBlock]*state
	runs    map[*ssa.BasicBlock]int
	// exit and results are merged over the returns.
	exit    *state
	results value
}

// call runs a function inline, and leaves the caller's state as it is after the return.
func (p *Problem) call(caller *state, fn *ssa.Function, arguments []value) value {
	if len(fn.Blocks) == 0 || len(fn.FreeVars) > 0 || slices.Contains(p.stack, fn) {
		panic(unsupported("the call of " + fn.String() + ", which is recursive, a closure or not loaded"))
	}
	p.stack, p.entered[fn] = append(p.stack, fn), true
	entry := &state{caller.reached, map[ssa.Value]value{}, caller.memory}
	for i, parameter := range fn.Params {
		entry.values[parameter] = arguments[i]
	}
	f := &frame{
		Problem: p,
		order:   reversePostorder(fn.Blocks[0]),
		waiting: map[*ssa.BasicBlock]*state{fn.Blocks[0]: entry},
		runs:    map[*ssa.BasicBlock]int{},
	}
	for len(f.waiting) > 0 {
		for _, block := range f.order {
			if f.waiting[block] != nil {
				f.run(block)
			}
		}
	}
	if f.exit == nil {
		panic(unsupported("a function that never returns"))
	}
	p.stack = p.stack[:len(p.stack)-1]
	caller.reached = f.exit.reached
	caller.memory = f.exit.memory
	return f.results
}

func reversePostorder(entry *ssa.BasicBlock) []*ssa.BasicBlock {
	var order []*ssa.BasicBlock
	seen := map[*ssa.BasicBlock]bool{}
	var visit func(*ssa.BasicBlock)
	visit = func(b *ssa.BasicBlock) {
		if seen[b] {
			return
		}
		seen[b] = true
		for _, next := range b.Succs {
			visit(next)
		}
		order = append(order, b)
	}
	visit(entry)
	slices.Reverse(order)
	return order
}

func (f *frame) run(block *ssa.BasicBlock) {
	s := f.waiting[block]
	delete(f.waiting, block)
	f.runs[block]++
	for _, instruction := range block.Instrs {
		if instruction.Pos().IsValid() {
			f.at = instruction.Pos()
		}
		switch i := instruction.(type) {
		case *ssa.Phi: // set by the jump here
		case *ssa.Jump:
			f.jump(s, block, block.Succs[0], always)
		case *ssa.If:
			condition := s.get(i.Cond).(term)
			f.jump(s, block, block.Succs[0], condition)
			f.jump(s, block, block.Succs[1], f.not(condition))
		case *ssa.Return:
			f.leave(s, i)
		case *ssa.Store:
			to := s.get(i.Addr).(pointer)
			s.memory[to.variable] = f.store(s.memory[to.variable], to.path, s.get(i.Val))
		case ssa.Value:
			s.values[i] = f.evaluate(s, i)
		default:
			panic(unsupported("the statement " + i.String()))
		}
	}
}

func (f *frame) jump(s *state, from, to *ssa.BasicBlock, condition term) {
	next := &state{f.and(s.reached, condition), maps.Clone(s.values), maps.Clone(s.memory)}
	if backward := slices.Index(f.order, to) <= slices.Index(f.order, from); backward && f.runs[to] > unwind {
		f.require(next, never, fmt.Sprintf("a loop turns more than %d times", unwind))
		return
	}
	for _, instruction := range to.Instrs {
		if phi, ok := instruction.(*ssa.Phi); ok {
			next.values[phi] = s.get(phi.Edges[slices.Index(to.Preds, from)])
		}
	}
	if other := f.waiting[to]; other != nil {
		for _, v := range visible(to) {
			next.values[v] = f.either(next.reached, next.values[v], other.values[v])
		}
		f.merge(next, other)
	}
	f.waiting[to] = next
}

// visible returns the values that are defined on every path into a block.
func visible(block *ssa.BasicBlock) []ssa.Value {
	var values []ssa.Value
	for b := block; b != nil; b = b.Idom() {
		for _, instruction := range b.Instrs {
			_, isPhi := instruction.(*ssa.Phi)
			if v, ok := instruction.(ssa.Value); ok && (isPhi || b != block) {
				values = append(values, v)
			}
		}
	}
	return values
}

// merge widens a state to the inputs that reach another.
func (f *frame) merge(s, other *state) {
	for _, variable := range slices.Sorted(maps.Keys(other.memory)) {
		if mine, ok := s.memory[variable]; ok {
			s.memory[variable] = f.either(s.reached, mine, other.memory[variable])
		} else {
			s.memory[variable] = other.memory[variable]
		}
	}
	s.reached = f.or(s.reached, other.reached)
}

func (f *frame) leave(s *state, i *ssa.Return) {
	var results value = aggregate(s.getAll(i.Results))
	if len(i.Results) == 1 {
		results = s.get(i.Results[0])
	}
	if f.exit != nil {
		results = f.either(s.reached, results, f.results)
		f.merge(s, f.exit)
	}
	f.exit = s
	f.results = results
}

func (s *state) getAll(vs []ssa.Value) []value {
	values := make([]value, len(vs))
	for i, v := range vs {
		values[i] = s.get(v)
	}
	return values
}
