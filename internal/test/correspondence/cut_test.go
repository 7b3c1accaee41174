package correspondence

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/admit"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/engine/judge"
	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// cutCase is one cut of a transcript, with the elide strategy or with edits that no strategy would make.
type cutCase struct {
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
	Splice  spliceCase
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

// edits gives a summary the text of the record that the model would append.
func (c *cutCase) edits() []transcript.Edit {
	edits := make([]transcript.Edit, len(c.Edits))
	for i, e := range c.Edits {
		edits[i] = e.Edit
		edits[i].Text = record{kind: transcript.Prompt, textOf: len(c.Before), size: e.Size}.text()
	}
	return edits
}

// refusals are the rules that some case must break.
var refusals = []admit.Rule{
	admit.Shape, admit.EditLimit, admit.OneSummary, admit.SummarySize, admit.ControlAlone,
	admit.Known, admit.Live, admit.Eligible, admit.Protected, admit.Recent, admit.NamedOnce, admit.Smaller,
}

func (c *cutCase) traits() map[string]bool {
	marked := func(r record) bool { return r.marked }
	accepted, steps := slices.ContainsFunc(c.After, marked), c.Before.conversation().Steps
	traits := map[string]bool{
		"accepted":      accepted,
		"refused":       c.Refusal != "",
		"branched":      accepted && slices.ContainsFunc(steps, func(s sample.Step) bool { return s.Dead && len(s.Calls) > 0 }),
		"parallel":      accepted && slices.ContainsFunc(steps, func(s sample.Step) bool { return len(s.Calls) > 1 }),
		"summary":       len(c.After) > len(c.Before),
		"planned":       len(c.Picks) > 0,
		"no-plan":       len(c.Picks) == 0,
		"judge-keeps":   len(c.Judged) > 0 && len(c.Judged) < len(c.Picks),
		"judge-garbles": slices.Contains(c.Answers, -1),
		"spliced":       len(c.Splice.Saved) > 1,
		"bad-spans":     c.Splice.Spliced == nil,
	}
	for _, rule := range refusals {
		traits[string(rule)] = c.Refusal == rule
	}
	return traits
}

func (c cutCase) check(t *testing.T, format formattest.Format) error {
	c.Policy.Strategy = plan.Elide
	c.Policy.Protect = []string{protectedTool}
	data := format.Bytes(t, c.Before.conversation())
	holdsDead := slices.ContainsFunc(c.Before, func(r record) bool {
		return r.dead && r.kind == transcript.Result && bytes.Contains(data, []byte(r.callID()))
	})
	source := formattest.Load(t, format, data)
	if err := compare(source, c.Before, holdsDead); err != nil {
		return fmt.Errorf("as written: %w", err)
	}
	if err := checkPlanner(t, source, &c); err != nil {
		return err
	}
	return checkCut(t, format, source, &c, holdsDead)
}

func checkCut(t *testing.T, format formattest.Format, source *engine.Transcript, c *cutCase, holdsDead bool) error {
	cut, err := source.Admit(engine.Request{Edits: c.edits(), Policy: c.Policy})
	want := c.Refusal
	if want == admit.Live && !holdsDead {
		want = admit.Known
	}
	if refusal, refused := errors.AsType[*admit.Refusal](err); refused && refusal.Rule == want {
		return nil
	}
	if err != nil || want != "" {
		return fmt.Errorf("the gate's refusal is %v, and the model's is %q", err, want) //nolint:errorlint // err may be nil
	}
	output, err := format.Commit(cut)
	if cut.Summary() != "" && !format.Saved {
		if err == nil || output.Published {
			return errors.New("a request took a summary")
		}
		return nil
	}
	if err != nil {
		return err
	}
	if err := compare(formattest.Load(t, format, output.Bytes()), c.After, holdsDead); err != nil {
		return fmt.Errorf("after the cut: %w", err)
	}
	return nil
}

func checkPlanner(t *testing.T, source *engine.Transcript, c *cutCase) error {
	if tokens := plan.Estimate(&source.Segment); tokens != c.Tokens {
		return fmt.Errorf("the planner counts %d tokens, and the model %d", tokens, c.Tokens)
	}
	if err := checkPicks(t, source, c.Policy, nil, c.Picks); err != nil {
		return fmt.Errorf("the planner %w", err)
	}
	if err := checkPicks(t, source, c.Policy, c.Answers, c.Judged); err != nil {
		return fmt.Errorf("the judge %w", err)
	}
	return nil
}

func checkPicks(t *testing.T, source *engine.Transcript, policy plan.Policy, j judge.Judge, want []string) error {
	proposal, err := source.ProposeJudged(t.Context(), policy, j)
	if err != nil {
		return fmt.Errorf("fails: %w", err)
	}
	var picks []string
	for _, edit := range proposal.Edits {
		picks = append(picks, edit.Calls...)
	}
	if !slices.Equal(picks, want) {
		return fmt.Errorf("picks %v, and the model %v", picks, want)
	}
	if _, err := source.Admit(engine.Request{Edits: proposal.Edits, Policy: policy}); err != nil {
		return fmt.Errorf("is not admitted: %w", err)
	}
	return nil
}

// compare goes record by record through what a client would send, and then through the abandoned results.
func compare(got *engine.Transcript, want records, holdsDead bool) error {
	var live, abandoned records
	for _, r := range want {
		if !r.dead {
			live = append(live, r)
		} else if holdsDead && r.kind == transcript.Result {
			abandoned = append(abandoned, r)
		}
	}
	items := slices.DeleteFunc(slices.Clone(got.Items), func(item transcript.Item) bool { return item.Kind == transcript.Context })
	if len(items) != len(live) || len(got.Abandoned) != len(abandoned) {
		return fmt.Errorf("%d live and %d abandoned records, and the model has %d and %d", len(items), len(got.Abandoned), len(live), len(abandoned))
	}
	items = append(items, got.Abandoned...)
	for i, r := range append(live, abandoned...) {
		item := &items[i]
		output, err := content.Read(got.Doc, item)
		if err != nil {
			return err
		}
		text := string(output.Text)
		if item.Kind == transcript.Call { // a format may indent a call's input
			text = strings.Join(strings.Fields(text), "")
		}
		if item.Kind != r.kind || item.ID != r.callID() || text != r.text() {
			return fmt.Errorf("record %d is of kind %d with id %q and text %q, and the model has %d, %q and %q",
				r.id, item.Kind, item.ID, text, r.kind, r.callID(), r.text())
		}
	}
	return nil
}
