// Package outline summarises, in one line and with no model, a tool output that is about to be cut from a prompt.
//
// An agent that sees only a marker in the output's place can't tell whether the output is worth
// fetching again. So the marker is followed by the output's first error line, and by the paths
// and identifiers in it that the rest of the prompt does not show.
package outline

import (
	"cmp"
	"iter"
	"slices"
)

const (
	prefix       = " | Index:"
	failureLabel = " first error "
	pathsLabel   = " paths:"
	namesLabel   = " names:"

	longestFailure, shortestFailure = 160, 24
)

// Prompt is the set of names that a prompt shows. The zero value shows none.
type Prompt struct {
	shown set
	// parent is the prompt that this one adds to, or nil.
	parent *Prompt
	// positions gives each word's position in the list that missing is building. It is reused from one output to the next.
	positions map[uint64]int
}

type name struct {
	text  []byte
	count int
}

// Draft returns a prompt that shows what this one does, and that can be added to without changing this one.
func (p *Prompt) Draft() *Prompt { return &Prompt{parent: p} }

func (p *Prompt) shows(h uint64) bool { return p != nil && (p.shown.has(h) || p.parent.shows(h)) }

// Show adds text that stays in the prompt.
func (p *Prompt) Show(text []byte) {
	for word := range Identifiers(text) {
		p.shown.add(hash(word))
	}
	for path := range Paths(text) {
		p.shown.add(hash(tail(path)))
	}
}

// Outline returns one line of at most size bytes for an output that leaves the prompt, or "" if it has
// nothing to tell. What the line names is shown from then on, so no later outline repeats it.
func (p *Prompt) Outline(output []byte, failed bool, size int) string {
	output = uncoloured(output)
	line := []byte(prefix)
	if room := min(size-len(line)-len(failureLabel), longestFailure); room >= shortestFailure {
		if text := failure(output, failed); len(text) > 0 {
			line = append(line, failureLabel...)
			line = append(line, quote(text, room)...)
			p.Show(line)
		}
	}
	// Paths are long, so they get a quarter of the room, and whatever the identifiers leave.
	room := size - len(line)
	missing := p.missing(Identifiers(output), longestIdentifier)
	missingPaths := p.missing(Paths(output), longestPath)
	leftByNames := room - len(list(namesLabel, missing, room))
	paths := list(pathsLabel, missingPaths, max(leftByNames, room/4))
	p.Show(paths)
	missing = slices.DeleteFunc(missing, func(n name) bool { return p.shows(hash(n.text)) })
	names := list(namesLabel, missing, room-len(paths))
	p.Show(names)
	line = slices.Concat(line, paths, names)
	if len(line) == len(prefix) {
		return ""
	}
	return string(line)
}

// missing returns the words that the prompt does not show, the most frequent first.
func (p *Prompt) missing(words iter.Seq[[]byte], longest int) []name {
	const maxNames = 4096
	var found []name
	clear(p.positions)
	if p.positions == nil {
		p.positions = map[uint64]int{}
	}
	for word := range words {
		key := hash(tail(word))
		if len(word) > longest || p.shows(key) || isNoise(word) {
			continue
		}
		if at, known := p.positions[key]; known {
			found[at].count++
		} else if len(found) < maxNames {
			p.positions[key] = len(found)
			found = append(found, name{word, 1})
		}
	}
	slices.SortStableFunc(found, func(a, b name) int { return cmp.Compare(b.count, a.count) })
	return found
}

// list gives the label and as many of the names as fit in size bytes, or nothing if none does.
func list(label string, names []name, size int) []byte {
	var line []byte
	for _, n := range names {
		if len(line)+len(label)+1+len(n.text) <= size {
			line = append(line, label...)
			line = append(line, ' ')
			line = append(line, n.text...)
			label = "" // it goes before the first name only
		}
	}
	return line
}
