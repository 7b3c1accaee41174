package codex

import (
	"slices"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// history is the items since the last compaction, as rollbacks have left them.
type history struct {
	items    []transcript.Item
	requests []transcript.Request
	// usages says where each request's usage is written.
	usages []transcript.Span
	// thinkingWithheld is set if a copy took the thinking out of the answer whose usage is still to come.
	thinkingWithheld bool
	// tools holds the tool of each call, by its id.
	tools map[string]string
	// prompts are the positions at which turns start.
	prompts []int
	// open holds the calls of the current turn that have no result yet.
	open map[string]bool
	// awaitingUsage is the position of the answer whose usage is still to come, or -1.
	awaitingUsage int
	// carried is how many of the first items are prompts of the history before.
	carried int
	// truncated is set once items have been dropped to bound memory. Only a compaction can then make the history valid again.
	truncated bool
}

// maxHeldItems is far enough past the limit on live items that no rollback brings a history back under it.
const maxHeldItems = limits.MaxItems * 5 / 4

func newHistory() *history {
	return &history{tools: map[string]string{}, open: map[string]bool{}, awaitingUsage: -1}
}

// add appends an item, and reports whether it did. It leaves out a result without a call, as the client does.
func (h *history) add(item transcript.Item) bool {
	switch item.Kind {
	case transcript.Prompt:
		h.awaitingUsage = -1
		h.thinkingWithheld = false
		h.open = map[string]bool{}
		h.prompts = append(h.prompts, len(h.items))
	case transcript.Call:
		h.tools[item.ID] = item.Tool
		h.open[item.ID] = true
	case transcript.Result:
		tool, called := h.tools[item.ID]
		if !called {
			return false
		}
		item.Tool = tool
		delete(h.open, item.ID)
	default:
	}
	if item.Kind.Answer() && h.awaitingUsage < 0 {
		h.awaitingUsage = len(h.items)
	}
	h.items = append(h.items, item)
	return true
}

// recordUsage gives usage to the answer that waits for it. Usage that is only repeated goes to the last
// request instead: the client goes by the last count, and in a copy that is the corrected one.
func (h *history) recordUsage(r transcript.Request, usage transcript.Span, repeated bool) {
	switch {
	case repeated && len(h.requests) > 0:
		last := &h.requests[len(h.requests)-1]
		if r.Input != last.Input {
			last.Input = r.Input
			last.Rewritten = r.Rewritten
		}
		h.usages[len(h.usages)-1] = usage
	case !repeated && h.awaitingUsage >= 0:
		r.Items = h.awaitingUsage
		r.At = h.items[h.awaitingUsage].At
		r.ThinkingWithheld = h.thinkingWithheld
		h.requests = append(h.requests, r)
		h.usages = append(h.usages, usage)
		h.awaitingUsage = -1
		h.thinkingWithheld = false
	}
}

// rollBack removes the last turns, each from its prompt on, and returns what it removed.
func (h *history) rollBack(turns int64) []transcript.Item {
	keep := len(h.items)
	if left := len(h.prompts) - int(min(turns, int64(len(h.prompts)))); left < len(h.prompts) {
		keep = h.prompts[left]
		h.prompts = h.prompts[:left]
	}
	removed := slices.Clone(h.items[keep:])
	for _, item := range removed {
		if item.Kind == transcript.Call {
			delete(h.tools, item.ID)
		}
	}
	for len(h.requests) > 0 && h.requests[len(h.requests)-1].Items >= keep {
		h.requests = h.requests[:len(h.requests)-1]
	}
	h.usages = h.usages[:len(h.requests)]
	h.items = h.items[:keep]
	h.carried = min(h.carried, keep)
	h.awaitingUsage = -1
	h.open = map[string]bool{}
	return removed
}

// newestPrompts returns the positions of the prompts that outlive a compaction which gives no replacement: about
// 20,000 tokens of them. Each counts as 100 at least, or a file of compactions would take quadratic time and memory.
func (h *history) newestPrompts() []int {
	from := len(h.prompts)
	for room := int64(20_000); from > 0 && room > 0; from-- {
		room -= max(limits.Estimate(h.items[h.prompts[from-1]].Bytes), 100)
	}
	return h.prompts[from:]
}

// carryFrom starts an empty history with the newest prompts of another.
func (h *history) carryFrom(old *history) {
	newest := old.newestPrompts()
	h.items = make([]transcript.Item, len(newest), len(newest)+2)
	h.prompts = make([]int, len(newest), len(newest)+2)
	for n, at := range newest {
		h.items[n] = old.items[at]
		h.prompts[n] = n
	}
	h.carried = len(newest)
}

// withCarriedAsOne returns the items and the requests of an ended history, with one prompt of the same size in the place of
// those that it was started with. Earlier histories list those, and thousands of compactions would list each 200 times.
func (h *history) withCarriedAsOne() *history {
	if h.carried < 2 {
		return h
	}
	all := transcript.Item{Kind: transcript.Prompt, Line: h.items[0].Line, At: h.items[0].At}
	for i := range h.carried {
		all.Bytes += h.items[i].Bytes
		all.ImageTokens = limits.Add(all.ImageTokens, h.items[i].ImageTokens)
	}
	short := &history{items: append([]transcript.Item{all}, h.items[h.carried:]...), requests: slices.Clone(h.requests)}
	for n := range short.requests {
		short.requests[n].Items -= h.carried - 1
	}
	return short
}

// truncate returns only what a later compaction or result can still need of the history.
func (h *history) truncate() *history {
	rest := newHistory()
	rest.carryFrom(h)
	for id := range h.open {
		rest.tools[id] = h.tools[id]
	}
	rest.truncated = true
	return rest
}

func (h *history) builder() *transcript.Builder {
	b := new(transcript.Builder)
	b.Grow(len(h.items))
	for _, item := range h.items {
		b.Add(item, item.Kind.Answer() && b.AfterAnswer())
	}
	for _, r := range h.requests {
		b.Request(r)
	}
	return b
}
