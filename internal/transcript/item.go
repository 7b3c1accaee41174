package transcript

import "strconv"

// Kind says who wrote an item and what it is.
type Kind uint8

// The kinds of item.
const (
	// Context is what the client adds to a prompt: instructions, tool lists, attachments. It is not a message.
	Context Kind = iota
	// Prompt is what a person sent.
	Prompt
	// Text, Thinking and Call are the parts of a model's answer.
	Text
	Thinking
	Call
	// Result is a tool's output.
	Result
)

// Answer reports whether the model wrote items of this kind.
func (k Kind) Answer() bool { return k == Text || k == Thinking || k == Call }

// Keep is the reason why a result may not be elided, whatever its age.
type Keep uint8

// The reasons to keep a result.
const (
	Eligible Keep = iota
	KeepDecision
	KeepToolReference
	KeepMarker
	KeepUnknownContent
	KeepSharedID
	KeepProtected
	KeepRefetched
	KeepPointedAt
)

// String completes the sentence "The result stays because ...".
func (k Keep) String() string {
	return [...]string{
		Eligible:           "nothing keeps it",
		KeepDecision:       "it holds a person's decision",
		KeepToolReference:  "it loads tools",
		KeepMarker:         "it is already a marker",
		KeepUnknownContent: "it holds content of an unknown kind",
		KeepSharedID:       "its call id is missing, or does not tell which call it answers",
		KeepProtected:      "the protect setting names it",
		KeepRefetched:      "the agent fetched it again after a cut",
		KeepPointedAt:      `a later "file unchanged" result points at it`,
	}[k]
}

// Lasting is the reason why a result does not go stale. Unlike a [Keep] it binds only the auto strategy.
type Lasting uint8

// The reasons, from the weakest.
const (
	Passing Lasting = iota
	Report
	Instructions
)

// String completes the sentence "The result stays because ...".
func (l Lasting) String() string {
	return [...]string{
		Passing:      "nothing keeps it",
		Report:       "it is a subagent's report, which no file holds",
		Instructions: "it holds a skill or instructions",
	}[l]
}

// Item is one piece of a prompt. It holds sizes and a position, never content.
type Item struct {
	Kind Kind
	Keep Keep
	// Lasting is set only in what the planner is shown, since it changes as the history grows.
	Lasting Lasting
	// Failed marks a result that its tool reported as an error.
	Failed bool
	// Unchanged marks a result that only says to look at an earlier read of the same file.
	Unchanged bool
	// Summary marks a prompt that no person wrote: the summary with which the client replaced the history before it.
	Summary bool
	// Occurrence numbers, from 1, the results that have one call id, and is on their calls too. It is 0 if the id is unique.
	Occurrence int32
	// Replaced is set on a result that is a marker. It is how many bytes were sent when the output was still there.
	Replaced int32
	// Message numbers the message that the item is part of, from 0. It is -1 for Context.
	Message int
	// Line is the item's line in a file of lines, from 1, or else 0.
	Line int
	// Span is the JSON value with the item's content: a string or a list of parts, or a call's input.
	Span Span
	// Bytes is the UTF-8 length of the text, or the length of a call's input.
	Bytes int64
	// Sent is how many of those bytes reach the model, which is fewer where the client truncates.
	Sent int64
	// Reminders is how many bytes of a result stay after its marker.
	Reminders int64
	// ImageTokens is the cost of the item's images, and zero exactly when it has none.
	ImageTokens int64
	// ID and Tool are the id and the tool name of a call, on both the call and its result.
	ID, Tool string
	// Call is the position of a result's call among the items, or -1.
	Call int
	// At is when the item was recorded, in Unix milliseconds, or 0.
	At int64
}

// Name is what a plan calls a result: its call id, followed by "#" and its occurrence where the id recurs.
// Some servers number their calls afresh in every turn.
func (item *Item) Name() string {
	if item.Occurrence == 0 {
		return item.ID
	}
	return item.ID + "#" + strconv.Itoa(int(item.Occurrence))
}

// Repeat is how many results before this one have its call id. Unlike Occurrence, it stays the same as the history grows.
func (item *Item) Repeat() int { return max(int(item.Occurrence)-1, 0) }
