package plan

import (
	"cmp"
	"slices"
	"time"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// A conversation is a tree of histories: subagents, forks, rewinds, and what follows a client's compaction. The state
// has a thread for each of the few that matter most, and this file finds the one that a request belongs to.

const (
	keptThreads = 16
	// newestThreads stay however small they are. The other places go to large ones, such as a parent that waits for its subagents.
	newestThreads = 8
	// abandonedAfter is the pause after which a thread no longer keeps its place by being large.
	abandonedAfter = 2 * time.Hour
)

// Place says where a history stands in its conversation.
type Place struct {
	// Position is that of the request that the history ends in.
	Position transcript.Position
	// GoesOnFrom reports whether the history has reached a position, or passed it.
	GoesOnFrom func(transcript.Position) bool
}

// thread returns what is known of a history, and whether that comes from one of its own requests. If it does not, it comes
// from a relative, which is a history with the same first call, or else its At is zero.
func (s *State) thread(h *History) (found thread, own bool) {
	for _, t := range s.Threads {
		switch {
		case t.leadsTo(h) && (!own || t.Items >= found.Items):
			found = t
			own = true
		case !own && t.isRelativeOf(h):
			found = t
		}
	}
	if !own {
		found.Estimated = true
		found.Guard = Guard{}
		found.Thinking = thinkingCount{}
	}
	return found, own
}

// leadsTo reports whether a history goes on from the thread's last request.
// A thread that was stored without a position is known by its first call.
func (t *thread) leadsTo(h *History) bool {
	if t.Position == (transcript.Position{}) {
		return t.First == h.name
	}
	return h.Place.GoesOnFrom(t.Position)
}

func (t *thread) isRelativeOf(h *History) bool { return t.First != "" && t.First == h.name }

// isSame reports whether two threads end in the same request. other may be nil.
func (t *thread) isSame(other *thread) bool {
	return other != nil && t.First == other.First && t.Position == other.Position
}

// lastUsed is when the history, or a relative of it, last kept their shared start in the cache. It is zero if that is not known.
func (s *State) lastUsed(h *History, own *thread, now time.Time) time.Time {
	var last time.Time
	for i := range s.Threads {
		t := &s.Threads[i]
		if at := t.lastUsed(); (t.isRelativeOf(h) || t.isSame(own)) && at.After(last) && !isAhead(at, now) {
			last = at
		}
	}
	return last
}

// isAhead reports whether a time was taken before the clock was set back. One that is only just ahead is of a request
// that overtook this one.
func isAhead(at, now time.Time) bool { return at.Sub(now) > time.Minute }

// Answered is a request that the provider answered.
type Answered struct {
	Position transcript.Position
	Model    string
}

// LastAnswered is the history's last such request. It is zero if that is not known.
func (s *State) LastAnswered(h *History) Answered {
	t, own := s.thread(h)
	if !own {
		return Answered{}
	}
	return Answered{Position: t.Position, Model: t.Model}
}

// keep adds a thread as the newest. It takes the place of the one that it goes on from, which may be nil.
func (s *State) keep(newest thread, previous *thread) {
	threads := slices.DeleteFunc(slices.Clone(s.Threads), func(old thread) bool { return old.isSame(previous) || old.isSame(&newest) })
	threads = append(threads, newest)
	if len(threads) > keptThreads {
		worth := func(t thread) int64 {
			if newest.At.Sub(t.At) > abandonedAfter {
				return 0
			}
			return t.Tokens
		}
		least := slices.MinFunc(threads[:len(threads)-newestThreads], func(a, b thread) int { return cmp.Compare(worth(a), worth(b)) })
		threads = slices.DeleteFunc(threads, func(old thread) bool { return old.isSame(&least) })
	}
	s.Threads = threads
}
