package replay

import (
	"slices"
	"sort"

	"github.com/gobstopper/gobstopper/internal/engine/outline"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// recallSteps is how many answers after a cut count as "later".
const recallSteps = 20

// Recall is needed-later recall. Needed counts the identifiers that the agent wrote in the 20 steps after a cut
// and that only a tool result from before the cut had shown it; Visible counts those that the cut left in the prompt.
type Recall struct {
	Needed  int `json:"needed"`
	Visible int `json:"visible"`
}

// Add joins other's cuts to these.
func (r *Recall) Add(other Recall) {
	r.Needed += other.Needed
	r.Visible += other.Visible
}

// need is an identifier that the agent first wrote at the item at, having seen it only in these results.
type need struct {
	word    string
	at      int
	results []int
}

// recall measures the outcome's cuts. It reads the whole of each history that has one.
func (o *Outcome) recall(counted selection) (Recall, error) {
	var total Recall
	var current *segment
	var elided map[int]bool
	var listed map[string]bool
	for _, cut := range o.placed {
		if cut.segment != current {
			current = cut.segment
			elided = map[int]bool{}
			listed = map[string]bool{}
		}
		needs, err := current.needs()
		if err != nil {
			return Recall{}, err
		}
		for _, m := range cut.markers {
			elided[m.Item] = true
			for word := range outline.Identifiers([]byte(m.Text)) {
				listed[string(word)] = true
			}
		}
		from := func(item int) int { return sort.Search(len(needs), func(n int) bool { return needs[n].at >= item }) }
		for _, n := range needs[from(cut.items):from(current.afterSteps(cut.items, recallSteps))] {
			if n.results[len(n.results)-1] >= cut.items || !counted.has(cut.first+current.requestAnsweredBy(n.at)) {
				continue
			}
			total.Needed++
			if listed[n.word] || slices.ContainsFunc(n.results, func(i int) bool { return !elided[i] }) {
				total.Visible++
			}
		}
	}
	return total, nil
}

// afterSteps is the position at which this many answers, from position from on, are over.
func (s *segment) afterSteps(from, steps int) int {
	for answer := range answers(s.whole.Items[from:]) {
		steps--
		if steps < 0 {
			return from + answer.Items
		}
	}
	return len(s.whole.Items)
}

// findNeeds reads the history once for every identifier that the agent took from tool results.
func (s *segment) findNeeds() ([]need, error) {
	type word struct {
		results []int
		known   bool
	}
	var needs []need
	words := map[string]*word{}
	for i := range s.whole.Items {
		item := &s.whole.Items[i]
		if item.Kind == transcript.Thinking || item.Bytes == 0 {
			continue
		}
		output, err := s.whole.Read(i)
		if err != nil {
			return nil, err
		}
		for text := range outline.Identifiers(output.Text) {
			w := words[string(text)]
			if w == nil {
				w = new(word)
				words[string(text)] = w
			}
			switch {
			case w.known:
			case item.Kind != transcript.Result:
				w.known = true
				if item.Kind.Answer() && len(w.results) > 0 {
					needs = append(needs, need{string(text), i, w.results})
				}
			case len(w.results) == 0 || w.results[len(w.results)-1] != i:
				w.results = append(w.results, i)
			}
		}
	}
	return needs, nil
}
