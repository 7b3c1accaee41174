package page

import (
	"bytes"
	"fmt"
	"iter"
)

// Matcher gives the start and the end of the first match in a text, or nil.
type Matcher func(text []byte) []int

// Context is how many lines are wanted before and after those that match.
type Context struct{ Before, After int }

// Grep picks the lines that match, and those around them.
type Grep struct {
	Match Matcher
	Context
}

// MatchingLines yields the number and the text of each line that holds a match or a part of one.
func MatchingLines(text []byte, match Matcher) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		number := 0
		for rest := text; len(rest) > 0; {
			at := match(rest)
			if at == nil {
				return
			}
			end := 0
			for line := range bytes.Lines(rest) {
				number++
				end += len(line)
				isUnended := !bytes.HasSuffix(line, []byte("\n")) // so that an empty match at the text's end is in it
				if end <= at[0] && !isUnended {
					continue
				}
				if !yield(number, line) {
					return
				}
				if end >= at[1] {
					break
				}
			}
			rest = rest[end:]
		}
	}
}

// listing writes the picked lines of a range as grep -n does: "12:" before a line that matches,
// "13-" before one of its context, and "--" between two passages if there is context.
func (g *Grep) listing(text []byte, within Lines) []byte {
	first := max(within.First, 1)
	text = Request{Lines: within}.Of(text).Text
	var matches []int
	for number := range MatchingLines(text, g.Match) {
		matches = append(matches, number)
	}
	var listing []byte
	number, lastMatch, lastListed := 0, 0, 0
	for line := range bytes.Lines(text) {
		number++
		mark := '-'
		switch {
		case len(matches) > 0 && matches[0] == number:
			mark = ':'
			lastMatch = number
			matches = matches[1:]
		case len(matches) > 0 && matches[0]-number <= g.Before:
		case lastMatch > 0 && number-lastMatch <= g.After:
		default:
			continue
		}
		if g.Context != (Context{}) && lastListed > 0 && lastListed < number-1 {
			listing = append(listing, "--\n"...)
		}
		listing = fmt.Appendf(listing, "%d%c%s\n", first-1+number, mark, bytes.TrimSuffix(line, []byte("\n")))
		lastListed = number
	}
	return listing
}
