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
type Guard struct {
	// Kept holds the newest fetch of each output that was fetched again, oldest first.
	Kept []Refetch `json:"kept,omitzero"`
}

const (
	keptRefetches = 256
	// A refetch or two is the markers doing their job. Each run of this many says that cuts reach into the working set.
	refetchesPerDoubling = 3
	mostDoublings        = 3
)

// With returns the guard after more refetches, given oldest first.
func (g Guard) With(refetches []Refetch) Guard {
	for _, r := range refetches {
		kept := slices.DeleteFunc(slices.Clone(g.Kept), func(old Refetch) bool { return old.Output == r.Output })
		g.Kept = appendWithin(kept, r, keptRefetches)
	}
	return g
}

// widening is how many times as many recent results stay as the policy asks for.
func (g Guard) widening() int { return 1 << min(len(g.Kept)/refetchesPerDoubling, mostDoublings) }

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
		for _, refetch := range s.Threads[i].Guard.Kept {
			fetches[refetch] = true
		}
	}
	return len(fetches)
}

// Caution says, for a person, that the conversation cuts less because of refetching. It is "" if it does not.
func (s *State) Caution() string {
	for _, t := range slices.Backward(s.Threads) {
		if times := t.Guard.widening(); times > 1 {
			return fmt.Sprintf("cutting less: the agent fetched %d cut outputs again, so %d times as many recent results stay", len(t.Guard.Kept), times)
		}
	}
	return ""
}
