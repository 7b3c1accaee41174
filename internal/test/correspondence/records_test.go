package correspondence

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// record is a record of the model. A call has the id of its result.
type record struct {
	kind         transcript.Kind
	id, size     int
	marked, dead bool
	tool         string
	// path is set on a read of a file. Its text is that of the record with the id textOf, or else it is a stub.
	path   string
	textOf int
	stub   bool
}

type records []record

const (
	protectedTool = "Guarded"
	stubText      = "File unchanged since last read. Refer to that one."
	restoredText  = "The text that the stub pointed at."
)

var (
	recordPattern = regexp.MustCompile(`^([patcr])(\d+)([:=])(\d+)(?:,file(\d+))?(?:,as(\d+))?(,stub)?(,dead)?(,ineligible|,protected)?$`)
	kinds         = map[string]transcript.Kind{"p": transcript.Prompt, "a": transcript.Text, "t": transcript.Thinking, "c": transcript.Call, "r": transcript.Result}
	tools         = map[string]string{"": "Bash", ",ineligible": "AskUserQuestion", ",protected": protectedTool}
)

func (rs *records) UnmarshalText(text []byte) error {
	for token := range strings.FieldsSeq(string(text)) {
		m := recordPattern.FindStringSubmatch(token)
		if m == nil {
			return fmt.Errorf("%q is not a record", token)
		}
		r := record{kind: kinds[m[1]], marked: m[3] == "=", stub: m[7] != "", dead: m[8] != "", tool: tools[m[9]]}
		r.id, _ = strconv.Atoi(m[2])
		r.size, _ = strconv.Atoi(m[4])
		r.textOf, _ = strconv.Atoi(cmp.Or(m[6], m[2]))
		if m[5] != "" {
			r.tool, r.path = "Read", "/project/file"+m[5]+".go"
		}
		*rs = append(*rs, r)
	}
	return nil
}

func callID(id int) string { return fmt.Sprintf("call_%d_", id) }

func (r record) callID() string {
	if r.kind != transcript.Call && r.kind != transcript.Result {
		return ""
	}
	return callID(r.id)
}

// text has the record's size in bytes, and differs from record to record.
// It has characters that JSON escapes and characters of several bytes, and nothing that an outline would list.
func (r record) text() string {
	switch {
	case r.marked:
		return fmt.Sprintf("[output elided by gobstopper: %d bytes; original retained in local history]", r.size)
	case r.stub:
		return stubText
	case r.kind == transcript.Call:
		return `{"command":"` + r.command() + `"}`
	}
	unit := fmt.Sprintf("%d \"é\"\n\\ ✓.", r.textOf)
	return strings.Repeat(unit, r.size/len(unit)) + strings.Repeat("x", r.size%len(unit))
}

func (r record) output() content.Output { return content.Output{Text: []byte(r.text())} }

func (r record) command() string { return strings.Repeat("c", r.size-len(`{"command":""}`)) }

func (rs records) conversation() sample.Conversation { return rs.sent(fates{}, nil) }

// fates lists, by id, the records that the model does not send as they came.
type fates struct{ Markers, Restored, Withheld []int }

func bareMarker(r record) string { return marker.Bare(int64(r.size)) }

func markerWithRef(r record) string { return marker.WithRef(int64(r.size), r.output().Hash()) }

// sent is the conversation with the model's edits.
func (rs records) sent(f fates, markerOf func(record) string) sample.Conversation {
	c := sample.Conversation{ID: "5e551011-0000-4000-8000-000000000001", Dir: "/project", Start: time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)}
	for i, r := range rs {
		if r.kind == transcript.Prompt || r.kind != transcript.Result && rs[i-1].kind == transcript.Result || r.dead != rs[i-1].dead {
			c.Steps = append(c.Steps, sample.Step{Dead: r.dead})
		}
		switch step := &c.Steps[len(c.Steps)-1]; r.kind {
		case transcript.Prompt:
			step.Prompt = r.text()
		case transcript.Text:
			step.Text = r.text()
		case transcript.Thinking:
			if !slices.Contains(f.Withheld, r.id) {
				step.Thinking, step.Signature = r.text(), fmt.Sprint("signature", r.id)
			}
		case transcript.Call:
			step.Calls = append(step.Calls, sample.Call{ID: r.callID(), Input: sample.Input{Command: r.command()}})
		default:
			call := &step.Calls[slices.IndexFunc(step.Calls, func(c sample.Call) bool { return c.ID == r.callID() })]
			call.Tool = r.tool
			if r.path != "" {
				call.Input = sample.Input{Path: r.path}
			}
			switch {
			case slices.Contains(f.Markers, r.id):
				call.Output = markerOf(r)
			case slices.Contains(f.Restored, r.id):
				call.Output = restoredText
			default:
				call.Output = r.text()
			}
		}
	}
	return c
}

// sameRequest compares a request, item by item, with the conversation that the model sends.
func sameRequest(t *testing.T, format formattest.Format, body []byte, want sample.Conversation) error {
	wantBody := format.Bytes(t, want)
	if bytes.Equal(body, wantBody) {
		return nil
	}
	sent, model := describe(t, formattest.Load(t, format, body)), describe(t, formattest.Load(t, format, wantBody))
	for i := range min(len(sent), len(model)) {
		if sent[i] != model[i] {
			return fmt.Errorf("item %d is sent as %.160q, and the model has %.160q", i, sent[i], model[i])
		}
	}
	if len(sent) != len(model) {
		return fmt.Errorf("%d items are sent, and the model has %d", len(sent), len(model))
	}
	return nil
}

type sentItem struct{ kind, id, text string }

func describe(t *testing.T, request *engine.Transcript) []sentItem {
	items := make([]sentItem, len(request.Items))
	for i, item := range request.Items {
		output, err := request.Read(i)
		if err != nil {
			t.Fatal(err)
		}
		items[i] = sentItem{kind: fmt.Sprint("kind ", item.Kind), id: item.ID, text: string(output.Text)}
	}
	return items
}
