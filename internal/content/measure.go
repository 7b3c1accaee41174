package content

import (
	"bytes"

	"github.com/gobstopper/gobstopper/internal/client/wording"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Shape is what an index needs to know about a content value.
type Shape struct {
	jsonspan.Value
	// First is the first text part.
	First       jsonspan.Value
	Bytes       int64
	ImageTokens int64

	// These say whether any part refers to a tool, or is of a kind that we don't know.
	hasReference, hasUnknown bool
}

// Measure reads the content at the cursor without decoding it.
func Measure(c *jsonspan.Cursor) Shape {
	var s Shape
	start := c.Pos()
	for p := range parts(c) {
		switch p.kind {
		case textPart:
			if s.First.Raw == nil {
				s.First = p.value
			}
			s.Bytes += p.value.TextLen()
		case imagePart:
			s.ImageTokens = limits.Add(s.ImageTokens, p.image().tokens())
		case referencePart:
			s.hasReference = true
		case unknownPart:
			s.hasUnknown = true
		}
	}
	s.Value = c.Since(start)
	return s
}

// ImageTokens is the cost of one part if it is an image, and otherwise zero.
func ImageTokens(part jsonspan.Value) int64 {
	if p := readPart(part.Cursor()); p.kind == imagePart {
		return p.image().tokens()
	}
	return 0
}

// Item is the content as an item of any kind but Result.
func (s *Shape) Item(kind transcript.Kind) transcript.Item {
	return transcript.Item{Kind: kind, Span: s.Span(), Bytes: s.Bytes, ImageTokens: s.ImageTokens}
}

// Result is the content as the result of the call with this id.
func (s *Shape) Result(id string) transcript.Item {
	item := s.Item(transcript.Result)
	item.ID = id
	var room [headBytes]byte
	head := headOf(s.First).AppendText(room[:0])
	item.Unchanged = wording.IsFileUnchanged(head)
	item.Keep = keepReason(head)
	item.Replaced = int32(min(marker.SizeIn(head), limits.MaxLineBytes))
	switch {
	case item.Keep == transcript.Eligible && wording.EndsWithRejection(s.Raw):
		item.Keep = transcript.KeepDecision
	case s.hasReference:
		item.Keep = transcript.KeepToolReference
	case s.hasUnknown:
		item.Keep = transcript.KeepUnknownContent
	case item.Keep == transcript.Eligible && wording.MayHoldReminder(s.Raw):
		item.Reminders = int64(len(decodeForReminders(s.Raw).Reminders()))
	}
	return item
}

// TextResult is Result for an output that is text and not JSON. It has no span.
func TextResult(id, text string) transcript.Item {
	var head [headBytes]byte
	n := copy(head[:], text)
	item := transcript.Item{Kind: transcript.Result, ID: id, Bytes: int64(len(text)), Keep: keepReason(head[:n])}
	switch {
	case item.Keep != transcript.Eligible:
	case wording.EndsWithRejectionString(text):
		item.Keep = transcript.KeepDecision
	case wording.MayHoldReminderString(text):
		item.Reminders = int64(len(Output{Text: []byte(text)}.Reminders()))
	}
	return item
}

// headBytes is how much of a text is read to tell what kind of text it is.
const headBytes = 200

// keepReason says why a result that starts with head must stay, or is Eligible if nothing there says so.
func keepReason(head []byte) transcript.Keep {
	switch {
	case marker.Starts(head):
		return transcript.KeepMarker
	case wording.StartsWithDecision(head):
		return transcript.KeepDecision
	}
	return transcript.Eligible
}

// Call is a tool call whose input is a JSON value or a string.
func Call(id, tool string, input jsonspan.Value) transcript.Item {
	size := int64(len(input.Raw))
	if input.IsString() {
		size = input.TextLen()
	}
	return transcript.Item{Kind: transcript.Call, ID: id, Tool: tool, Span: input.Span(), Bytes: size}
}

// Head is the decoded start of a string: about a line's worth, which may end inside a character.
func Head(v jsonspan.Value) []byte { return headOf(v).Text() }

func headOf(v jsonspan.Value) jsonspan.Value {
	return jsonspan.Value{Raw: v.Raw[:min(len(v.Raw), headBytes)]}
}

// decodeForReminders decodes a content value, less what comes before a string's first reminder.
func decodeForReminders(raw []byte) Output {
	if !(jsonspan.Value{Raw: raw}).IsString() {
		return Decode(raw)
	}
	// A space is in no escape and in no tag, so the rest is a string of its own.
	from := bytes.LastIndexByte(wording.BeforeHintOfReminder(raw), ' ')
	return Decode(append([]byte(`"`), raw[max(from, 1):]...))
}
