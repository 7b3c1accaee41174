// Package outline writes the index that follows a marker: an output's first error line, and the paths and
// identifiers that the prompt would lose with it. With these a reader can tell whether to fetch the output.
package outline

import (
	"cmp"
	"iter"
	"slices"
)

const (
	opening      = " | Index:"
	failureLabel = " first error "
	pathsLabel   = " paths:"
	namesLabel   = " names:"

	longestFailure, shortestFailure = 160, 24
)

// Prompt is the set of names that a prompt shows. The zero value shows none.
type Prompt struct {
	shown set
	// under is the prompt that this one adds to, or nil.
	under *Prompt
	// places is reused from one output to the next.
	places map[uint64]int
}

type name struct {
	text  []byte
	times int
}

// Draft returns a prompt that shows what this one does, and that can be added to without changing this one.
func (p *Prompt) Draft() *Prompt { return &Prompt{under: p} }

func (p *Prompt) shows(h uint64) bool { return p != nil && (p.shown.has(h) || p.under.shows(h)) }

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
	line := []byte(opening)
	if room := min(size-len(line)-len(failureLabel), longestFailure); room >= shortestFailure {
		if text := failure(output, failed); len(text) > 0 {
			line = append(append(line, failureLabel...), quote(text, room)...)
			p.Show(line)
		}
	}
	// Paths are long, so they get a quarter of the room, and whatever the identifiers leave.
	room, missing := size-len(line), p.missing(Identifiers(output), longestIdentifier)
	paths := list(pathsLabel, p.missing(Paths(output), longestPath), max(room-len(list(namesLabel, missing, room)), room/4))
	p.Show(paths)
	missing = slices.DeleteFunc(missing, func(n name) bool { return p.shows(hash(n.text)) })
	names := list(namesLabel, missing, room-len(paths))
	p.Show(names)
	if line = slices.Concat(line, paths, names); len(line) == len(opening) {
		return ""
	}
	return string(line)
}

// missing returns the words that the prompt does not show, the most frequent first.
func (p *Prompt) missing(words iter.Seq[[]byte], longest int) []name {
	const most = 4096
	var found []name
	if clear(p.places); p.places == nil {
		p.places = map[uint64]int{}
	}
	for word := range words {
		key := hash(tail(word))
		if len(word) > longest || p.shows(key) || isNoise(word) {
			continue
		}
		if at, known := p.places[key]; known {
			found[at].times++
		} else if len(found) < most {
			p.places[key], found = len(found), append(found, name{word, 1})
		}
	}
	slices.SortStableFunc(found, func(a, b name) int { return cmp.Compare(b.times, a.times) })
	return found
}

// list gives the label and as many of the names as fit in size bytes, or nothing if none does.
func list(label string, names []name, size int) []byte {
	var line []byte
	for _, n := range names {
		if len(line)+len(label)+1+len(n.text) <= size {
			line, label = append(append(append(line, label...), ' '), n.text...), ""
		}
	}
	return line
}
