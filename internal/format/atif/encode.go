package atif

import (
	"fmt"
	"strconv"

	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/format/jsonl"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// encoder holds the places that a copy changes.
type encoder struct {
	index        *transcript.Index
	ids          []transcript.Span
	hasSessionID bool
	title        transcript.Span
	// input and cached are the metrics of the last request.
	input, cached count
	totalSteps    count

	steps      int
	lastStepID int64
	// stepsEnd is the end of the last step, and listEnd that of the list.
	stepsEnd, listEnd int64
}

// count is a number that a copy corrects if the source gives it.
type count struct {
	span  transcript.Span
	value int64
}

func newCount(v jsonspan.Value) count { return count{v.Span(), v.Int()} }

func (c count) set(value int64) []transcript.Patch {
	if c.value == 0 {
		return nil
	}
	return []transcript.Patch{{Span: c.span, Data: strconv.AppendInt(nil, value, 10)}}
}

// Encode implements [transcript.Encoder]. The totals of tokens and cost stay: they are what the run used.
func (e *encoder) Encode(change transcript.Change) ([]transcript.Patch, error) {
	if change.Copy == nil {
		return nil, transcript.ErrNeedsCopy
	}
	patches := content.Patches(e.index.Items, change.Replace)
	id := jsonspan.Quote(change.Copy.ID)
	for _, span := range e.ids {
		patches = append(patches, transcript.Patch{Span: span, Data: id})
	}
	if !e.hasSessionID {
		patches = append(patches, insert(e.listEnd, ",\n  \"session_id\": %s", id))
	}
	if e.title.Len > 0 {
		patches = append(patches, transcript.Patch{Span: e.title, Data: jsonspan.Quote(change.Copy.Title)})
	}
	if tokens := change.Copy.Tokens; tokens > 0 && e.input.value > 0 {
		patches = append(patches, e.input.set(tokens)...)
		patches = append(patches, e.cached.set(0)...)
	}
	if change.Summary != "" {
		patches = append(patches, e.summaryStep(change))
		patches = append(patches, e.totalSteps.set(limits.Add(e.totalSteps.value, 1))...)
	}
	return patches, nil
}

func (e *encoder) summaryStep(change transcript.Change) transcript.Patch {
	separator := ","
	if e.steps == 0 {
		separator = ""
	}
	return insert(e.stepsEnd, "%s\n    "+`{"step_id": %d, "timestamp": %q, "source": "user", "message": %s}`,
		separator, limits.Add(e.lastStepID, 1), change.Copy.Now.UTC().Format(jsonl.TimeLayout), jsonspan.Quote(change.Summary))
}

func insert(at int64, format string, args ...any) transcript.Patch {
	return transcript.Patch{Span: transcript.Span{Off: at}, Data: fmt.Appendf(nil, format, args...)}
}
