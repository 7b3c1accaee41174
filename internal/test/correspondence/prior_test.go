package correspondence

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/gobstopper/gobstopper/internal/admit"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/format/anthropic"
	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// messages is the one dialect that has both stubs and thinking that can be withheld.
var messages = formattest.Format{Format: anthropic.Format{}, Write: sample.WriteAnthropic}

// priorCase is a request that comes to the gate with the edits of earlier ones. Its lists hold the ids of records.
type priorCase struct {
	Before records
	// Named are the results to elide, and PointedAt those that a stub keeps.
	Named, PointedAt            []int
	Earlier, Restored, Withhold []int
	// The gate gives a Refusal, or else the request is Sent.
	Refusal admit.Rule
	Sent    fates
}

func (c *priorCase) traits() map[string]bool {
	namesARead := slices.ContainsFunc(c.Named, func(id int) bool { return slices.Contains(c.PointedAt, id) })
	return map[string]bool{
		"new and earlier markers":   c.Refusal == "" && len(c.Named) > 0 && len(c.Earlier) > 0,
		"restored":                  len(c.Sent.Restored) > 0,
		"withheld":                  len(c.Sent.Withheld) > 0,
		"a read that is pointed at": namesARead,
		"the wrong kind of item":    c.Refusal == admit.OnlyOutput,
		"replaced twice":            c.Refusal == admit.NamedOnce,
	}
}

func (c *priorCase) check(t *testing.T) error {
	source := formattest.Load(t, messages, messages.Bytes(t, c.Before.conversation()))
	cut, err := source.Admit(c.request(source))
	if refusal, refused := errors.AsType[*admit.Refusal](err); refused && refusal.Rule == c.Refusal {
		return nil
	}
	if err != nil || c.Refusal != "" {
		return fmt.Errorf("the gate's refusal is %v, and the model's is %q", err, c.Refusal) //nolint:errorlint // err may be nil
	}
	output, err := messages.Commit(cut)
	if err != nil {
		return err
	}
	return sameRequest(t, messages, output.Bytes(), c.Before.sent(c.Sent, bareMarker))
}

func (c *priorCase) request(source *engine.Transcript) engine.Request {
	first := slices.IndexFunc(source.Items, func(item transcript.Item) bool { return item.Kind != transcript.Context })
	position := map[int]int{}
	bare := map[int]string{}
	for n, r := range c.Before {
		position[r.id], bare[r.id] = first+n, bareMarker(r)
	}
	request := engine.Request{Policy: plan.Policy{Strategy: plan.Elide, Protect: []string{protectedTool}}}
	if len(c.Named) > 0 {
		edit := transcript.Edit{Op: transcript.OpElide}
		for _, id := range c.Named {
			edit.Calls = append(edit.Calls, callID(id))
		}
		request.Edits = []transcript.Edit{edit}
	}
	for _, id := range c.Earlier {
		request.Earlier = append(request.Earlier, transcript.Replacement{Item: position[id], Text: bare[id]})
	}
	for _, id := range c.Restored {
		request.Restored = append(request.Restored, transcript.Replacement{Item: position[id], Text: restoredText})
	}
	for _, id := range c.Withhold {
		request.Withhold = append(request.Withhold, position[id])
	}
	return request
}
