package search

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// anchor is text that a match must hold, and that JSON can write in only two ways: as it is, or with \u escapes.
type anchor struct {
	text []rune
	// fold is set if case does not matter. The text is then one letter, or has no cased letter outside ASCII.
	fold bool
}

// required returns anchors of which every match holds at least one, or nil if it finds none.
func required(re *syntax.Regexp) []anchor {
	const maxAnchors = 16
	var anchors []anchor
	switch re.Op {
	case syntax.OpLiteral:
		anchors = longestAnchor(re.Rune, re.Flags&syntax.FoldCase != 0)
	case syntax.OpCapture, syntax.OpPlus:
		anchors = required(re.Sub[0])
	case syntax.OpRepeat:
		if re.Min > 0 {
			anchors = required(re.Sub[0])
		}
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			other := required(sub)
			if shortest(other) > shortest(anchors) {
				anchors = other
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			other := required(sub)
			anchors = append(anchors, other...)
			if other == nil || len(anchors) > maxAnchors {
				return nil
			}
		}
	default:
	}
	return anchors
}

func shortest(anchors []anchor) int {
	if len(anchors) == 0 {
		return 0
	}
	return len(slices.MinFunc(anchors, func(a, b anchor) int { return len(a.text) - len(b.text) }).text)
}

func longestAnchor(literal []rune, fold bool) []anchor {
	var best []rune
	start := 0
	for i, r := range literal {
		// These have short escapes, or stand for bytes that were not Unicode.
		hasOtherForm := r < ' ' || r == '"' || r == '\\' || r == '/' || r == utf8.RuneError
		switch {
		case hasOtherForm:
			start = i + 1
		case fold && r >= utf8.RuneSelf && unicode.SimpleFold(r) != r:
			start = i + 1
			if best == nil {
				best = literal[i : i+1]
			}
		case i+1-start > len(best):
			best = literal[start : i+1]
		}
	}
	if best == nil {
		return nil
	}
	return []anchor{{text: best, fold: fold}}
}

// variants returns every rune that may stand for one of the anchor's.
func (a anchor) variants() []rune {
	all := slices.Clone(a.text)
	for _, r := range a.text {
		for other := unicode.SimpleFold(r); a.fold && other != r; other = unicode.SimpleFold(other) {
			all = append(all, other)
		}
	}
	return all
}
