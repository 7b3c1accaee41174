package transcript

import (
	"slices"

	"github.com/gobstopper/gobstopper/internal/limits"
)

// checkUsage corrects what a format could not know of a request's usage from its record alone.
func (s *Segment) checkUsage() {
	if len(s.Requests) == 0 {
		return
	}
	if !s.hasPossibleUsage() {
		s.Requests = nil
	}
	// A provider's usage can look like a copy's, but a copy has a marker before it.
	firstMarker := slices.IndexFunc(s.Items, func(item Item) bool { return item.Replaced > 0 })
	for n := range s.Requests {
		if firstMarker < 0 || s.Requests[n].Items <= firstMarker {
			s.Requests[n].Rewritten = false
		}
	}
}

// hasPossibleUsage reports whether any request's usage could be the size of its prompt. A mock provider, or an exporter
// that has no counts, writes numbers that are too small even for the text that nothing can cut.
func (s *Segment) hasPossibleUsage() bool {
	// No tokenizer fits this many bytes of ordinary text in a token.
	const mostBytesPerToken = 16
	var bytes int64
	counted := 0
	for _, request := range s.Requests {
		for ; counted < request.Items; counted++ {
			if item := &s.Items[counted]; item.Kind != Result && item.Kind != Thinking {
				bytes = limits.Add(bytes, item.Sent)
			}
		}
		if request.Input >= bytes/mostBytesPerToken {
			return true
		}
	}
	return false
}

// LastRewritten is the position of the last request whose usage a copy rewrote, or -1.
func (s *Segment) LastRewritten() int {
	n := len(s.Requests) - 1
	for n >= 0 && !s.Requests[n].Rewritten {
		n--
	}
	return n
}
