package transcript

import (
	"slices"

	"github.com/gobstopper/gobstopper/internal/limits"
)

// Builder makes a Segment from items given in the order in which they are
// sent. It numbers the messages and pairs results with their calls, so that
// every format does both alike. The zero value is ready to use.
type Builder struct {
	segment Segment
	// open is one more than the number of the prompt or answer that the next item may join.
	open     int
	openKind Kind
	calls    int
}

// Grow makes room for n more items.
func (b *Builder) Grow(n int) {
	b.segment.Items = append(make([]Item, 0, len(b.segment.Items)+n), b.segment.Items...)
}

// GrowRequests makes room for n more requests.
func (b *Builder) GrowRequests(n int) { b.segment.Requests = slices.Grow(b.segment.Requests, n) }

// Len is the number of items added so far.
func (b *Builder) Len() int { return len(b.segment.Items) }

// Add appends an item. It joins the last prompt or answer if continues is set and it is of the same side;
// a result is always a message of its own.
func (b *Builder) Add(item Item, continues bool) {
	item.Call, item.Message = -1, -1
	if item.Sent == 0 {
		item.Sent = item.Bytes
	}
	switch {
	case item.Kind == Context:
	case item.Kind != Result && continues && b.open > 0 && item.Kind.Answer() == b.openKind.Answer():
		item.Message = b.open - 1
	default:
		item.Message = b.segment.Messages
		b.segment.Messages++
		if item.Kind != Result {
			b.open = b.segment.Messages
			b.openKind = item.Kind
		}
	}
	if item.Kind == Call {
		b.calls++
	}
	b.segment.Items = append(b.segment.Items, item)
}

// Prepend puts items of the kind Context before all others. Call it before any Request.
func (b *Builder) Prepend(context []Item) {
	var first Builder
	for _, item := range context {
		first.Add(item, false)
	}
	b.segment.Items = slices.Insert(b.segment.Items, 0, first.segment.Items...)
}

// AfterAnswer reports whether the last item added was part of an answer.
func (b *Builder) AfterAnswer() bool {
	return b.Len() > 0 && b.segment.Items[b.Len()-1].Kind.Answer()
}

// Request records a call to the model.
func (b *Builder) Request(r Request) { b.segment.Requests = append(b.segment.Requests, r) }

// WithholdThinking notes that the answer to the last request had thinking, which is left out of the items.
func (b *Builder) WithholdThinking() {
	if n := len(b.segment.Requests); n > 0 {
		b.segment.Requests[n-1].ThinkingWithheld = true
	}
}

// Detach notes that the history starts at a record whose parent is lost.
func (b *Builder) Detach() { b.segment.Detached = true }

// Segment pairs the results with their calls and returns what was built.
func (b *Builder) Segment() Segment {
	items := b.segment.Items
	pairs := make(map[string]pair, b.calls)
	for i := range items {
		item := &items[i]
		if item.Kind != Call && item.Kind != Result {
			continue
		}
		p, known := pairs[item.ID]
		if !known {
			p = pair{call: -1, result: -1}
		}
		if item.Kind == Call {
			p.call = i
		} else {
			p.answer(items, i)
			p.result = i
		}
		pairs[item.ID] = p
	}
	for i := range items {
		item := &items[i]
		if item.Kind != Result {
			continue
		}
		if item.Call < 0 {
			item.Call = pairs[item.ID].call
		}
		if item.Call >= 0 {
			item.Tool = items[item.Call].Tool
			items[item.Call].Occurrence = item.Occurrence
		}
		if item.Occurrence > 0 {
			if _, taken := pairs[item.Name()]; taken {
				item.Keep = KeepSharedID
			}
		}
		if AsksAPerson(item.Tool) {
			item.Keep = KeepDecision
		}
	}
	b.segment.checkUsage()
	return b.segment
}

// pair holds the positions of the last call and the last result so far that have one id, or -1.
type pair struct{ call, result int }

// answer pairs the result at position i with the last call. An id may recur, as long as each result follows a call of its own.
func (p pair) answer(items []Item, i int) {
	result := &items[i]
	result.Call = p.call
	if result.ID == "" {
		result.Keep = KeepSharedID
	}
	if p.result < 0 {
		return
	}
	previous := &items[p.result]
	previous.Occurrence = max(previous.Occurrence, 1)
	result.Occurrence = previous.Occurrence + 1
	if previous.Call == p.call || previous.Call < 0 {
		previous.Keep = KeepSharedID
		result.Keep = KeepSharedID
	}
}

// Live is Segment for the history that will be planned over, which must be within the limit on items.
func (b *Builder) Live() (Segment, error) {
	if !limits.PlanFits(0, b.Len()) {
		return Segment{}, ErrTooManyItems
	}
	return b.Segment(), nil
}

// AsksAPerson reports whether the result of this tool, of any client, is a person's answer or approval.
func AsksAPerson(tool string) bool { return asksAPerson[tool] }

var asksAPerson = map[string]bool{
	"AskUserQuestion": true, "ExitPlanMode": true, "exit_plan_mode": true,
	"request_user_input": true, "request_user_input_async": true, "request_permissions": true,
	"question": true, "plan_exit": true, "ask_user_question": true,
}
