package plan

import (
	"fmt"
	"slices"
)

// Refetch is a result with which the agent fetched again an output that had been cut.
type Refetch struct {
	// Output names what was fetched; two fetches of one output have the same name.
	Output string `json:"output"`
	Call   string `json:"call"`
}

// Guard keeps a history out of a loop in which the agent fetches what is cut and what it fetches is cut.
// It tightens as outputs are fetched again, and relaxes while none is.
type Guard struct {
	// Kept holds the newest fetch of each output that was fetched again, oldest first.
	Kept []keptRefetch `json:"kept,omitzero"`
	// Quiet counts the requests since the last refetch.
	Quiet int `json:"quiet,omitzero"`
}

type keptRefetch struct {
	Refetch
	// Forgiven is set once it no longer widens what stays, and Released once it may be cut like any other result.
	Forgiven bool `json:"forgiven,omitzero"`
	Released bool `json:"released,omitzero"`
}

const (
	keptRefetches = 256
	// A refetch or two is the markers doing their job. Each run of this many says that cuts reach into the working set.
	refetchesPerDoubling = 3
	mostDoublings        = 3
	// quietStretch is how many requests without a refetch undo one doubling.
	quietStretch = 40
	// releasedAfter is how many of them let the refetches themselves be cut. No doubling is left by then.
	releasedAfter = (mostDoublings + 1) * quietStretch
)

// With returns the guard after one more request, which brought these refetches, oldest first.
func (g Guard) With(refetches []Refetch) Guard {
	if len(refetches) == 0 {
		return g.afterQuietRequest()
	}
	g.Quiet = 0
	for _, r := range refetches {
		kept := slices.DeleteFunc(slices.Clone(g.Kept), func(old keptRefetch) bool { return old.Output == r.Output })
		g.Kept = appendWithin(kept, keptRefetch{Refetch: r}, keptRefetches)
	}
	return g
}

func (g Guard) afterQuietRequest() Guard {
	if len(g.Kept) == 0 {
		return g
	}
	g.Quiet++
	if g.Quiet%quietStretch != 0 {
		return g
	}
	forgiven := len(g.Kept) - max(g.doublings()-1, 0)*refetchesPerDoubling
	g.Kept = slices.Clone(g.Kept)
	for i := range g.Kept[:forgiven] {
		g.Kept[i].Forgiven = true
		g.Kept[i].Released = g.Kept[i].Released || g.Quiet >= releasedAfter
	}
	return g
}

// recent counts the refetches that have not been forgiven.
func (g Guard) recent() (n int) {
	for _, r := range g.Kept {
		if !r.Forgiven {
			n++
		}
	}
	return n
}

func (g Guard) doublings() int { return min(g.recent()/refetchesPerDoubling, mostDoublings) }

// widening is how many times as many recent results stay as the policy asks for.
func (g Guard) widening() int { return 1 << g.doublings() }

// hasJustChanged reports whether the last request may have changed which refetches are held.
func (g Guard) hasJustChanged() bool { return g.Quiet == 0 || g.Quiet == releasedAfter }

// Unseen is the position of the first item that came after the history's last recorded request.
func (s *State) Unseen(h *History) int {
	t, own := s.thread(h)
	if !own || t.Items > len(h.Items()) {
		return 0
	}
	return t.Items
}

// Refetched is how many of the outputs that were cut the agent has fetched again. A fetch that forks share counts once.
func (s *State) Refetched() int {
	fetches := map[Refetch]bool{}
	for i := range s.Threads {
		for _, kept := range s.Threads[i].Guard.Kept {
			fetches[kept.Refetch] = true
		}
	}
	return len(fetches)
}

// Caution says, for a person, that the conversation cuts less because of refetching. It is "" if it does not.
func (s *State) Caution() string {
	for _, t := range slices.Backward(s.Threads) {
		if times := t.Guard.widening(); times > 1 {
			return fmt.Sprintf("cutting less: the agent fetched %d cut outputs again, so %d times as many recent results stay", t.Guard.recent(), times)
		}
	}
	return ""
}
