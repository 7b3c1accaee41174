package correspondence

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/admit"
	"github.com/gobstopper/gobstopper/internal/engine/judge"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

var casesFile = flag.String("cases", "testdata/cases.jsonl", "the `file` of cases that the model printed")

// modelCase is one line of the model's output.
type modelCase struct {
	Before records
	Policy plan.Policy
	// Tokens and Picks are the planner's answer.
	Tokens int64
	Picks  []string
	// Judged is what the judge's Answers leave of the picks.
	Answers percents
	Judged  []string
	// Edits are put to the gate, which gives a Refusal or else leads to After.
	Edits   []modelEdit
	Refusal admit.Rule
	After   records
	// Prompt, if given, is Before as a request with earlier cuts.
	Prompt records
	Splice spliceCase
}

type modelEdit struct {
	transcript.Edit
	// Size is a summary's.
	Size int
}

// percents is a judge that gives these answers. A negative one is garbled.
type percents []float64

func (ps percents) Ask(context.Context, judge.Question) ([]float64, error) {
	var answers []float64
	for _, p := range ps {
		answers = append(answers, p/100)
	}
	return answers, nil
}

func readCases(t *testing.T) []modelCase {
	t.Helper()
	data, err := os.ReadFile(*casesFile)
	if err != nil {
		t.Fatal(err)
	}
	var cases []modelCase
	for line := range strings.Lines(string(data)) {
		var c modelCase
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatalf("case %d: %v", len(cases)+1, err)
		}
		c.Policy.Strategy = plan.Elide
		c.Policy.Protect = []string{protectedTool}
		cases = append(cases, c)
	}
	return cases
}

// edits gives a summary the text of the record that the model would append.
func (c *modelCase) edits() []transcript.Edit {
	edits := make([]transcript.Edit, len(c.Edits))
	for i, e := range c.Edits {
		edits[i] = e.Edit
		edits[i].Text = record{kind: transcript.Prompt, id: len(c.Before), size: e.Size}.text()
	}
	return edits
}

// record is a record of the model. A call has the id of its result.
type record struct {
	kind         transcript.Kind
	id, size     int
	marked, dead bool
	tool         string
}

type records []record

const protectedTool = "Guarded"

var (
	recordPattern = regexp.MustCompile(`^([pacr])(\d+)([:=])(\d+)(,dead)?(,ineligible|,protected)?$`)
	kinds         = map[string]transcript.Kind{"p": transcript.Prompt, "a": transcript.Text, "c": transcript.Call, "r": transcript.Result}
	tools         = map[string]string{"": "Bash", ",ineligible": "AskUserQuestion", ",protected": protectedTool}
)

func (rs *records) UnmarshalText(text []byte) error {
	for token := range strings.FieldsSeq(string(text)) {
		m := recordPattern.FindStringSubmatch(token)
		if m == nil {
			return fmt.Errorf("%q is not a record", token)
		}
		id, _ := strconv.Atoi(m[2])
		size, _ := strconv.Atoi(m[4])
		*rs = append(*rs, record{kinds[m[1]], id, size, m[3] == "=", m[5] != "", tools[m[6]]})
	}
	return nil
}

func (r record) callID() string {
	if r.kind != transcript.Call && r.kind != transcript.Result {
		return ""
	}
	return fmt.Sprintf("call_%d_", r.id)
}

// text has the record's size in bytes, and differs from record to record.
// It has characters that JSON escapes and characters of several bytes.
func (r record) text() string {
	switch {
	case r.marked:
		return fmt.Sprintf("[output elided by gobstopper: %d bytes; original retained in local history]", r.size)
	case r.kind == transcript.Call:
		return `{"command":"` + r.command() + `"}`
	}
	unit := fmt.Sprintf("%d \"é\"\n\\ ✓.", r.id)
	return strings.Repeat(unit, r.size/len(unit)) + strings.Repeat("x", r.size%len(unit))
}

func (r record) command() string { return strings.Repeat("c", r.size-len(`{"command":""}`)) }

func (rs records) conversation() sample.Conversation {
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
		case transcript.Call:
			step.Calls = append(step.Calls, sample.Call{ID: r.callID(), Input: sample.Input{Command: r.command()}})
		default:
			call := &step.Calls[slices.IndexFunc(step.Calls, func(c sample.Call) bool { return c.ID == r.callID() })]
			call.Tool = r.tool
			call.Output = r.text()
		}
	}
	return c
}
