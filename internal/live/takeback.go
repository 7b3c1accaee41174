package live

import (
	"context"
	"slices"
	"sync"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// A provider may have a rule that we don't know, and that an edit breaks. So a request that is refused while it has an
// untried edit is sent once more without that. If it then passes, the edit was the cause and is taken back: a record
// says so for the histories that go on from this request with the same model. Those get no new edit either, unless
// the provider asks for one.

// chooseCuts lists the cuts that apply to the request, less those that were taken back or are to be left out of this try.
func (e *requestEdit) chooseCuts() {
	h := e.history
	cuts := h.index.cutsFor(h)
	var takenBack []archive.Hash
	for _, cut := range cuts {
		if cut.Refused && cut.Model == e.Model {
			e.stopped = true
			takenBack = append(takenBack, cut.TakesBack...)
			h.reliedOn[cut] = true
		}
	}
	last := e.state.Planner.LastAnswered(h.planned)
	for _, cut := range cuts {
		if slices.Contains(takenBack, cut.Name) {
			continue
		}
		untried := e.isUntried(cut, last)
		if untried {
			e.untried = append(e.untried, cut)
		}
		if !untried || !e.withoutUntried() {
			h.earlier.add(cut)
		}
	}
}

// isUntried reports whether the request's model has yet to accept a cut. last is the history's last request that was answered.
func (e *requestEdit) isUntried(cut *knownCut, last plan.Answered) bool {
	h := e.history
	end := h.path.endAt(cut.Position)
	switch {
	case cut.Refused, cut.wasAcceptedBy(e.Model):
		return false
	case !cut.isPlaced():
		return last.Model != "" && last.Model != e.Model
	case cut.Position == h.path.request, end >= afterLastAnswer(h.items):
		return true
	case end <= h.path.endAt(last.Position):
		return last.Model != e.Model
	}
	// An answer follows the cut. It was made with the cut, unless the history went on without a proxy.
	return cut.Model != e.Model || slices.Contains(e.state.Unanswered, cut.Name)
}

// withoutUntried reports whether this is the try without the edits that may have caused a refusal.
func (e *requestEdit) withoutUntried() bool { return e.Rejected == transcript.Unexplained }

// mayEditUnasked reports whether the request may get a new edit that the provider did not ask for.
func (e *requestEdit) mayEditUnasked() bool { return !e.stopped && !e.withoutUntried() }

// hasUntried reports whether the request is sent with an edit that its model has yet to accept.
func (e *requestEdit) hasUntried() bool {
	if e.withoutUntried() {
		return false
	}
	sendsUntried := slices.ContainsFunc(e.untried, func(cut *knownCut) bool { return e.history.reliedOn[cut] })
	isNew := len(e.choice.Picks)+len(e.record.Restored)+len(e.record.Withheld) > 0
	return sendsUntried || isNew || e.receipt.cacheEdit && !e.state.Cleared
}

// leavesOutProven reports whether this try goes without cuts that the history was built on, with another model.
func (e *requestEdit) leavesOutProven() bool {
	return e.withoutUntried() && slices.ContainsFunc(e.untried, func(cut *knownCut) bool { return cut.Model != e.Model })
}

// afterLeftOut is the position from which the model's thinking may have been made with a cut that this try leaves out,
// or noEdit. That is so if a proxy was killed before it could save that the cut had been accepted.
func (e *requestEdit) afterLeftOut() int {
	if !e.withoutUntried() {
		return noEdit
	}
	from := noEdit
	for _, cut := range e.untried {
		end := e.history.path.endAt(cut.Position)
		isFollowed := cut.isPlaced() && end < afterLastAnswer(e.history.items)
		if isFollowed && cut.Model == e.Model && (from == noEdit || end < from) {
			from = end
		}
	}
	return from
}

// takeBack is what to do if a request passes without the edits that it was refused with.
type takeBack struct {
	record archive.Cut
	cuts   []*knownCut
	once   sync.Once
}

// takeBack takes over the request's record, which must not be stored unless this try passes.
func (e *requestEdit) takeBack() *takeBack {
	record := e.record
	e.record = e.newRecord()
	record.Reason = "the provider refused the request with new edits, and accepted it without them"
	record.Refused = true
	for _, cut := range e.untried {
		record.TakesBack = append(record.TakesBack, cut.Name)
	}
	return &takeBack{record: record, cuts: e.untried}
}

// takeBack stores that edits were taken back. If it can't, that holds in memory until a later request stores it.
func (c *Conversation) takeBack(t *takeBack) {
	editor := c.editor
	stored, err := editor.store.AddCut(patient(context.Background(), patience), t.record, transcript.Doc{}, nil)
	if err != nil {
		stored = unstored(t.record, nil)
	}
	editor.index.add(stored)
	for _, cut := range t.cuts {
		for i := range cut.results {
			counted := cut.results[i].sent.Swap(false)
			if counted {
				editor.elided.Add(-1)
			}
		}
	}
	c.change(func(_ *state, counts *Counts) { counts.TakenBack++ })
	editor.notice("%s %q: An edit was taken back: %s. With the model %q, this history is now cut only if it is too long.",
		c.name.Client, c.name.Session, t.record.Reason, t.record.Model)
}

// keptUnanswered is how many cuts a state lists as waiting for an answer.
const keptUnanswered = 8

// awaitAnswer notes a new cut, which stays suspect until a request with it has been answered.
func (c *Conversation) awaitAnswer(cut archive.Cut) {
	c.change(func(s *state, _ *Counts) {
		newest := s.Unanswered[max(0, len(s.Unanswered)-keptUnanswered+1):]
		s.Unanswered = append(slices.Clone(newest), cut.Name)
		s.touch(cut.At)
	})
}

// noteAnswered takes the cuts of an answered request off the list of those that wait.
func (s *state) noteAnswered(cuts []*knownCut) {
	s.Unanswered = slices.DeleteFunc(slices.Clone(s.Unanswered), func(name archive.Hash) bool {
		return slices.ContainsFunc(cuts, func(cut *knownCut) bool { return cut.Name == name })
	})
}

// failuresToSuspect is how often in a row a request must fail with a server's error before its edits are suspected.
const failuresToSuspect = 3

// FailsAgain notes that a request with untried edits got a server's error that does not speak of load.
// That is seldom our doing, but some gateways pass a refusal on as one.
// It reports whether the client has by now tried the request so often that it may be.
func (c *Conversation) FailsAgain(r Receipt) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.failing != r.position {
		c.failing = r.position
		c.failures = 0
	}
	c.failures++
	return c.failures >= failuresToSuspect
}
