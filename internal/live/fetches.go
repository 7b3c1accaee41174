package live

import (
	"regexp"
	"slices"
	"strings"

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
		fetched := !restored && item.Kind == transcript.Result && h.isFetch(i, refetches)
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
			otherWork = otherWork || !fetched
		}
	}
	sum.Only = asked && !otherWork
	return sum
}

// isFetch reports whether the result at position i answers a call that the agent made because of a cut.
func (h *history) isFetch(i int, refetches []plan.Refetch) bool {
	item := &h.items[i]
	if item.Call < 0 || item.Call >= len(h.items) {
		return false
	}
	if slices.ContainsFunc(refetches, func(r plan.Refetch) bool { return r.Call == item.Name() }) {
		return true
	}
	input := h.raw(item.Call).Raw
	return shows(item.Tool, input) || searches(item.Tool, input)
}

var searchCommand = regexp.MustCompile(`gobstopper(\.exe)? +search +|gobstopper__search`)

// searches reports whether a call searches the archive, in a shell or through MCP.
func searches(tool string, input []byte) bool {
	return strings.Contains(tool, "gobstopper") && strings.HasSuffix(tool, "search") || searchCommand.Match(input)
}
