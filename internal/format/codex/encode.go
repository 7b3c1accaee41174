package codex

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/format/jsonl"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// emptyItemType is the type of an item that Codex reads and never sends. One takes the place of reasoning that is
// withheld, so that the records around it keep their ordinals.
const emptyItemType = "other"

// encoder holds the places that a copy changes.
type encoder struct {
	index *transcript.Index
	ids   []transcript.Span
	// displays holds, by call id, where events repeat the call's output.
	displays map[string][]transcript.Span
	// usage is the last count, from which the client takes the size of the context; output is its output tokens.
	usage  transcript.Span
	output int64
	// liveUsage is the count of the live history's last request. After a rollback, that is an earlier one than usage.
	liveUsage transcript.Span
	// unlink and ordinals make a flattened fork stand alone.
	unlink   []transcript.Patch
	ordinals []transcript.Span
	// nextOrdinal is 0 in a file that does not number its records.
	nextOrdinal int64
	// title is where the title goes in a paginated session: after the first record, over an earlier copy's. It is zero in any other.
	title     transcript.Span
	flat, bom bool
	end       jsonl.End
}

func newEncoder(index *transcript.Index) *encoder {
	return &encoder{index: index, displays: map[string][]transcript.Span{}}
}

// Encode implements [transcript.Encoder].
func (e *encoder) Encode(change transcript.Change) ([]transcript.Patch, error) {
	switch {
	case change.Copy == nil:
		return nil, transcript.ErrNeedsCopy
	case len(e.ids) == 0:
		return nil, errors.New("the session has no session_meta record, so a copy could not be given an id")
	}
	patches := append(content.Patches(e.index.Items, change.Replace), e.unlink...)
	for _, r := range change.Replace {
		item := &e.index.Items[r.Item]
		if item.Occurrence > 0 { // nothing says which of the events repeat this result
			continue
		}
		for _, display := range e.displays[item.ID] {
			patches = content.AppendDisplayPatch(patches, display, item)
		}
	}
	for _, i := range change.Withhold {
		patches = append(patches, transcript.Patch{Span: e.index.Items[i].Span, Data: []byte(`{"type":"` + emptyItemType + `"}`)})
	}
	id := jsonspan.Quote(change.Copy.ID)
	for _, span := range e.ids {
		patches = append(patches, transcript.Patch{Span: span, Data: id})
	}
	for n, span := range e.ordinals {
		patches = append(patches, transcript.Patch{Span: span, Data: []byte(strconv.Itoa(n))})
	}
	if e.title.Off > 0 && change.Copy.Title != "" {
		patches = append(patches, transcript.Patch{Span: e.title, Data: titleRecord(change.Copy)})
	}
	if e.bom {
		patches = append(patches, transcript.Patch{Span: transcript.Span{Len: int64(len(jsonl.BOM))}})
	}
	patches = append(patches, e.usagePatches(change.Copy.Tokens)...)
	if change.Summary == "" {
		return patches, nil
	}
	appended, err := e.end.Append(e.summaryRecord(change))
	return append(patches, appended), err
}

// usagePatches make the client, and a later reader of the copy, take the last request to have had this many tokens.
func (e *encoder) usagePatches(tokens int64) []transcript.Patch {
	if tokens == 0 || e.usage.Len == 0 {
		return nil
	}
	patch := func(span transcript.Span, output int64) transcript.Patch {
		const layout = `{"input_tokens":%d,"cached_input_tokens":0,"output_tokens":%d,"reasoning_output_tokens":0,"total_tokens":%d}`
		return transcript.Patch{Span: span, Data: fmt.Appendf(nil, layout, tokens, output, limits.Add(tokens, output))}
	}
	patches := []transcript.Patch{patch(e.usage, e.output)}
	if requests := e.index.Requests; len(requests) > 0 && e.liveUsage != e.usage {
		patches = append(patches, patch(e.liveUsage, requests[len(requests)-1].Output))
	}
	return patches
}

// titleRecord gives a paginated session its title. Codex keeps the names of those in its own database, and
// lists one without a name by its first user_message event, which it neither sends nor shows as a message.
// The record shares the first one's ordinal, as Codex allows, so that the others keep theirs.
func titleRecord(target *transcript.Copy) []byte {
	const layout = `{"timestamp":%q,"ordinal":0,"type":"event_msg","payload":{"type":"user_message","message":%s}}` + "\n"
	return fmt.Appendf(nil, layout, target.Now.UTC().Format(jsonl.TimeLayout), jsonspan.Quote(target.Title))
}

type envelope struct {
	Timestamp string  `json:"timestamp"`
	Ordinal   int64   `json:"ordinal,omitempty"`
	Type      string  `json:"type"`
	Payload   message `json:"payload"`
}

type message struct {
	Type    string `json:"type"`
	ID      string `json:"id"`
	Role    string `json:"role"`
	Content []part `json:"content"`
}

type part struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

func (e *encoder) summaryRecord(change transcript.Change) any {
	summary := message{
		Type:    "message",
		ID:      "msg_" + change.Copy.ID,
		Role:    "user",
		Content: []part{{"input_text", change.Summary}},
	}
	if e.flat {
		return summary
	}
	return envelope{
		Timestamp: change.Copy.Now.UTC().Format(jsonl.TimeLayout),
		Ordinal:   e.nextOrdinal,
		Type:      "response_item",
		Payload:   summary,
	}
}
