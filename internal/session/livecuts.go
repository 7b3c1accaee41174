package session

import (
	"slices"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// LiveCuts is what a proxy has done to a session. The zero value is for one that was never cut live.
type LiveCuts struct {
	// Cuts are those of the live history, oldest first.
	Cuts []transcript.LiveCut
	plan.LiveSize
	// Earlier has the cuts of each history that the client has since compacted, if the session was opened with its past.
	Earlier [][]transcript.LiveCut
	// Unknown is set if the cuts could not be looked up.
	Unknown bool
}

// Results is how many results the cuts of the live history have replaced by markers.
func (l *LiveCuts) Results() (n int) {
	for _, cut := range l.Cuts {
		n += len(cut.Markers)
	}
	return n
}

// FindLiveCuts sets s.Live, given a function that looks up the cuts of one history.
func (s *Session) FindLiveCuts(find func(*engine.Transcript) ([]transcript.LiveCut, error)) error {
	cuts, err := find(s.Transcript)
	if err != nil {
		return err
	}
	s.Live = LiveCuts{Cuts: cuts}
	if len(cuts) > 0 {
		s.Live.LiveSize = plan.ApplyLiveCuts(&s.Segment, cuts)
	}
	for i := range s.Earlier {
		cuts, err := find(s.Over(s.Earlier[i]))
		if err != nil {
			return err
		}
		s.Live.Earlier = append(s.Live.Earlier, cuts)
		plan.ApplyLiveCuts(&s.Earlier[i], cuts)
	}
	return nil
}

// ShowsLiveCuts reports whether the session's usage could be that of a prompt which a proxy had cut.
// A fork has its parent's cuts, and this is the only sign of them until it goes through a proxy itself.
func (s *Session) ShowsLiveCuts() bool {
	shrinks := func(history transcript.Segment) bool {
		for n := 1; n < len(history.Requests); n++ {
			if request := history.Requests[n]; request.Input < history.Requests[n-1].Input && !request.Rewritten {
				return true
			}
		}
		return false
	}
	return shrinks(s.Segment) || slices.ContainsFunc(s.Earlier, shrinks) || !plan.Measure(&s.Segment).Reported
}

// LiveTokens is the size of the session's prompt as it is being sent: with its live cuts, unless it has gone on
// without the proxy. Where the cuts are unknown, the last usage stands in for them.
func (s *Session) LiveTokens() int64 {
	if s.Live.InForce {
		return s.Live.WithCuts
	}
	count := plan.Measure(&s.Segment)
	if s.Live.Unknown {
		return plan.AsLastSent(&s.Segment, count)
	}
	return count.Tokens
}
