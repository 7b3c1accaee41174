package live

import (
	"cmp"
	"slices"

	"github.com/gobstopper/gobstopper/internal/admit/callinput"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// The loop guard minds only the fetches that are large enough to be cut again. The account minds them all, since each
// costs a request, and so does a search of the archive.

// fetches sums up what the agent fetched of cut outputs in the items from a position on. refetches are the loop guard's among them.
func (h *history) fetches(from int, refetches []plan.Refetch) plan.Fetches {
	newest := afterLastAnswer(h.items)
	firstCounted := from
	if from == 0 { // the history is new here, and its earlier fetches were counted where they were made
		firstCounted = newest
	}
	var sum plan.Fetches
	var asked, otherWork bool
	for i := from; i < len(h.items); i++ {
		item := &h.items[i]
		restored := item.Unchanged && h.planned.Items()[i].Keep == transcript.KeepRefetched
		var fetched, alone bool
		if !restored && item.Kind == transcript.Result {
			fetched, alone = h.isFetch(i, refetches)
		}
		switch {
		case restored: // the agent would have made this call without cuts too
			sum.Bytes += limits.Sub(h.planned.Items()[i].Sent, item.Sent)
		case fetched:
			sum.Bytes += item.Sent + h.items[item.Call].Sent
			sum.Images += item.ImageTokens
		}
		if (restored || fetched) && i >= firstCounted {
			sum.Count++
		}
		if i >= newest && item.Kind != transcript.Context {
			asked = asked || fetched
			otherWork = otherWork || !alone
		}
	}
	sum.Only = asked && !otherWork
	return sum
}

// isFetch reports whether the result at position i answers a call that asked for a cut output, and whether it did that alone.
func (h *history) isFetch(i int, refetches []plan.Refetch) (fetched, alone bool) {
	item := &h.items[i]
	if item.Call < 0 || item.Call >= len(h.items) {
		return false, false
	}
	input := h.raw(item.Call).Raw
	if callinput.ReadsArchive(item.Tool, input) {
		return true, callinput.OnlyReadsArchive(item.Tool, input)
	}
	guarded := slices.ContainsFunc(refetches, func(r plan.Refetch) bool { return r.Call == item.Name() })
	repeated := guarded && !shows(item.Tool, input) && !h.isRoutine(i, input)
	return repeated, repeated
}

// isRoutine reports whether the agent would have repeated a call without cuts too: it can still see the call's result,
// or it checks an edit, as by running the tests again.
func (h *history) isRoutine(i int, input []byte) bool {
	item := &h.items[i]
	return h.hasWholeTwin(i) || h.followsEdit(item.Call) && !callinput.ActivityOf(item.Tool, input).ShowsFiles
}

// hasWholeTwin reports whether the call of the result at position i has an earlier result of its size that is not cut.
func (h *history) hasWholeTwin(i int) bool {
	call, err := h.t.CallKey(i)
	for earlier := i - 1; earlier >= 0 && err == nil; earlier-- {
		item := &h.items[earlier]
		difference := item.Bytes - h.items[i].Bytes
		if item.Kind != transcript.Result || h.editOf[earlier].made || max(difference, -difference) > headerSlack {
			continue
		}
		var other [32]byte
		other, err = h.t.CallKey(earlier)
		if other == call {
			return true
		}
	}
	h.err = cmp.Or(h.err, err)
	return false
}

// followsEdit reports whether the call before the one at this position changed a file.
func (h *history) followsEdit(call int) bool {
	for i, item := range slices.Backward(h.items[:call]) {
		if item.Kind == transcript.Call {
			return callinput.ChangesFiles(item.Tool, h.raw(i).Raw)
		}
	}
	return false
}
