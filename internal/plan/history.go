package plan

import (
	"slices"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// History is a live history as it is sent, with the running totals that a decision needs. It can grow
// from request to request, so that a decision costs what is new and not what has gone before.
type History struct {
	// Place is for the caller to set whenever the history has grown. If it is zero, the history is known by its first call.
	Place Place

	strategy Strategy
	// segment has each replaced result at the size of its replacement.
	segment transcript.Segment
	// name is the id of the first tool call.
	name string
	// whole is the size of all items, opening of those before the first answer, and unanswered of those after the last.
	whole, opening, unanswered size
	// cut is what the markers that were put in here take out of the whole.
	cut size
	// answered is set once the model has spoken, and prompted while a person has spoken last.
	answered, prompted bool
	markers            int
	// steps counts the model's answers since a person last spoke, and lastStep is the message of the last.
	steps, lastStep int
	// estimate is the rule's count, and messageBytes what it is made of.
	estimate     int64
	messageBytes []int64
	// results holds the position of every result, and open of those that the strategy may yet cut.
	results, open []int
	// spare is what auto would gain by cutting every open result that is not lasting, and that the guard does not hold.
	spare gain
	// held are the results that the guard keeps among the first guarded items.
	held    []int
	guarded int
}

// Reset empties the history, keeping its room, for decisions under this strategy.
func (h *History) Reset(strategy Strategy) {
	*h = History{
		strategy: strategy, segment: transcript.Segment{Items: h.segment.Items[:0]},
		messageBytes: h.messageBytes[:0], results: h.results[:0], open: h.open[:0],
	}
}

// Items are the items as they are sent. The caller must not change them.
func (h *History) Items() []transcript.Item { return h.segment.Items }

// Grow appends items, after which the history has this many messages.
func (h *History) Grow(items []transcript.Item, messages int) {
	from := len(h.segment.Items)
	h.segment.Items = append(h.segment.Items, items...)
	h.segment.Messages = messages
	h.messageBytes = append(h.messageBytes, make([]int64, messages-len(h.messageBytes))...)
	for i := from; i < len(h.segment.Items); i++ {
		item := &h.segment.Items[i]
		h.follow(item)
		h.tally(i, 1)
		if item.Kind == transcript.Result {
			h.results = append(h.results, i)
			if h.takes(item) {
				h.open = append(h.open, i)
			}
		}
	}
}

// follow notes an item's place in the conversation.
func (h *History) follow(item *transcript.Item) {
	if item.Kind == transcript.Call && h.name == "" {
		h.name = item.ID
	}
	h.answered = h.answered || item.Kind.Answer()
	if !h.answered {
		h.opening.add(item, 1)
	}
	h.unanswered.add(item, 1)
	if item.Kind.Answer() {
		h.unanswered = size{}
	}
	switch {
	case item.Kind == transcript.Prompt:
		h.steps = 0
	case item.Kind.Answer() && (h.steps == 0 || item.Message != h.lastStep):
		h.steps++
		h.lastStep = item.Message
	}
	if item.Kind != transcript.Context {
		h.prompted = item.Kind == transcript.Prompt
	}
}

// takes reports whether the strategy would cut a result once it is stale.
func (h *History) takes(item *transcript.Item) bool {
	if h.strategy == Elide {
		return item.Keep == transcript.Eligible && ruleSaving(item) > 0
	}
	return item.Keep == transcript.Eligible && Sizable(item)
}

// tally adds an item to the totals or, with a sign of -1, takes it out of them.
func (h *History) tally(i int, sign int64) {
	item := &h.segment.Items[i]
	h.whole.add(item, sign)
	if item.Message >= 0 {
		bytes := &h.messageBytes[item.Message]
		h.estimate += limits.Estimate(*bytes+sign*item.Sent) - limits.Estimate(*bytes)
		*bytes += sign * item.Sent
	}
	if item.Keep == transcript.KeepMarker {
		h.markers += int(sign)
	}
	if item.Kind == transcript.Result {
		h.spare.add(item, sign)
	}
}

// Replace gives results the size of their replacements, and the reason why they now stay.
func (h *History) Replace(replacements []transcript.Replacement, keep transcript.Keep) {
	if len(replacements) == 0 {
		return
	}
	items := h.segment.Items
	for _, r := range replacements {
		h.tally(r.Item, -1)
		item := &items[r.Item]
		if keep == transcript.KeepMarker {
			h.cut = h.cut.plus(size{Results: item.Sent - int64(len(r.Text)), Images: item.ImageTokens})
		}
		item.Sent = int64(len(r.Text))
		item.ImageTokens = 0
		item.Keep = keep
		h.tally(r.Item, 1)
	}
	h.open = slices.DeleteFunc(h.open, func(i int) bool { return items[i].Keep == keep })
}

// Keep takes the result at position i out of every later choice.
func (h *History) Keep(i int, reason transcript.Keep) {
	h.setKeep(i, reason)
	if n, found := slices.BinarySearch(h.open, i); found {
		h.open = slices.Delete(h.open, n, n+1)
	}
	h.held = slices.DeleteFunc(h.held, func(held int) bool { return held == i })
}

// SetLasting says whether the result at position i is lasting from now on.
func (h *History) SetLasting(i int, lasting transcript.Lasting) {
	h.tally(i, -1)
	h.segment.Items[i].Lasting = lasting
	h.tally(i, 1)
}

func (h *History) setKeep(i int, reason transcript.Keep) {
	h.tally(i, -1)
	h.segment.Items[i].Keep = reason
	h.tally(i, 1)
}

// guard keeps the results that are the newest fetch of their output, and lets go of those that no longer are.
// A refetch is always among the items that came after the last time that this was done.
func (h *History) guard(g Guard) {
	items, from := h.segment.Items, h.guarded
	h.guarded = len(items)
	if len(g.Kept) == 0 || from > 0 && !g.hasJustChanged() {
		return
	}
	kept := make(map[string]bool, len(g.Kept))
	for _, r := range g.Kept {
		kept[r.Call] = !r.Released
	}
	released := func(i int) bool { return !kept[items[i].Name()] }
	for _, i := range h.held {
		if released(i) {
			h.setKeep(i, transcript.Eligible)
		}
	}
	h.held = slices.DeleteFunc(h.held, released)
	first, _ := slices.BinarySearch(h.open, from)
	for _, i := range h.open[first:] {
		if kept[items[i].Name()] {
			h.setKeep(i, transcript.KeepRefetched)
			h.held = append(h.held, i)
		}
	}
}

// stale returns the open results that are stale, oldest first.
func (h *History) stale(keepRecent int) []int {
	stale := h.segment.StaleAmong(h.results, keepRecent)
	if len(stale) == 0 {
		return nil
	}
	n, _ := slices.BinarySearch(h.open, stale[len(stale)-1]+1)
	return h.open[:n]
}

// saving is the least that auto would save by cutting the passing results among these, which came from stale.
func (h *History) saving(stale []int, rate Rate) int64 {
	g := h.spare
	for _, i := range h.open[len(stale):] {
		g.add(&h.segment.Items[i], -1)
	}
	return max(int64(float64(g.bytes)*float64(rate))+g.images-g.results, 0) // each result may lose a token to rounding
}

// gain is what auto's markers would remove from some results.
type gain struct{ results, bytes, images int64 }

func (g *gain) add(item *transcript.Item, sign int64) {
	if item.Keep == transcript.Eligible && item.Lasting == transcript.Passing && Sizable(item) {
		g.results += sign
		g.bytes += sign * (item.Sent - plannedMarker(item))
		g.images += sign * item.ImageTokens
	}
}
