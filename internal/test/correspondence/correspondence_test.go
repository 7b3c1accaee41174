package correspondence

import (
	"bytes"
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
	"github.com/gobstopper/gobstopper/internal/transcript"
)

func TestProductAgreesWithTheModel(t *testing.T) {
	cases := readCases(t)
	t.Run("variety", func(t *testing.T) { checkVariety(t, cases) })
	t.Run("splice", func(t *testing.T) {
		each(t, cases, func(c *modelCase) error { return c.Splice.check(t.Context()) })
	})
	for _, format := range formattest.All {
		t.Run(format.Name(), func(t *testing.T) {
			t.Parallel()
			each(t, cases, func(c *modelCase) error { return check(t, format, c) })
		})
	}
}

func each(t *testing.T, cases []modelCase, check func(*modelCase) error) {
	for i := range cases {
		if err := check(&cases[i]); err != nil {
			t.Fatalf("case %d: %v", i+1, err)
		}
	}
}

func check(t *testing.T, format formattest.Format, c *modelCase) error {
	data := format.Bytes(t, c.Before.conversation())
	holdsDead := slices.ContainsFunc(c.Before, func(r record) bool {
		return r.dead && r.kind == transcript.Result && bytes.Contains(data, []byte(r.callID()))
	})
	source := formattest.Load(t, format, data)
	if err := compare(source, c.Before, holdsDead); err != nil {
		return fmt.Errorf("as written: %w", err)
	}
	if err := checkPlanner(t, source, c); err != nil {
		return err
	}
	if c.Prompt != nil && !format.Saved {
		if err := checkEarlierCuts(t, format, source, c); err != nil {
			return fmt.Errorf("with earlier cuts: %w", err)
		}
	}
	return checkCut(t, format, source, c, holdsDead)
}

func checkCut(t *testing.T, format formattest.Format, source *engine.Transcript, c *modelCase, holdsDead bool) error {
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

func checkPlanner(t *testing.T, source *engine.Transcript, c *modelCase) error {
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

// checkEarlierCuts sends a request with the markers that the model's prompt has, and no new cut.
func checkEarlierCuts(t *testing.T, format formattest.Format, source *engine.Transcript, c *modelCase) error {
	request := engine.Request{Policy: c.Policy}
	for _, r := range c.Prompt {
		if r.marked {
			i := slices.IndexFunc(source.Items, func(item transcript.Item) bool { return item.Kind == r.kind && item.ID == r.callID() })
			request.Earlier = append(request.Earlier, transcript.Replacement{Item: i, Text: r.text()})
		}
	}
	cut, err := source.Admit(request)
	if err != nil {
		return err
	}
	output, err := format.Commit(cut)
	if err != nil {
		return err
	}
	return compare(formattest.Load(t, format, output.Bytes()), c.Prompt, false)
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
