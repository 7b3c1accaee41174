package correspondence

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// autoCase is one plan of the auto strategy. The model stands in for the engine, and tells the planner what the outputs hold.
type autoCase struct {
	Before records
	// Readings has an entry for each result.
	Readings []reading
	Policy   plan.Policy
	Occasion string
	// Eighths is the tokens in eight bytes. Withheld and Ceiling are for a saved session.
	Eighths, Tokens, Withheld, Ceiling int64

	Picks []string
	// Measured is set if the picks were fitted to the floor, and FellShort if their real markers saved too little.
	Measured, FellShort bool
}

// reading is what a result's text would tell.
type reading struct {
	rank                             plan.Rank
	lasting                          transcript.Lasting
	images, reminders, outline, wire int64
}

func (r *reading) UnmarshalJSON(data []byte) error {
	var n [6]int64
	err := json.Unmarshal(data, &n)
	*r = reading{rank: plan.Redundant + plan.Rank(n[0]), lasting: transcript.Lasting(n[1]), images: n[2], reminders: n[3], outline: n[4], wire: n[5]}
	return err
}

var rejections = map[string]transcript.Rejection{"due": transcript.NotRejected, "too long": transcript.TooLong, "too large": transcript.TooLarge}

func (c *autoCase) traits() map[string]bool {
	var picked []reading
	skipsAnOlder := false
	var older *reading
	results := slices.DeleteFunc(slices.Clone(c.Before), func(r record) bool { return r.kind != transcript.Result })
	for n, r := range results {
		reading := &c.Readings[n]
		switch {
		case slices.Contains(c.Picks, r.callID()):
			picked = append(picked, *reading)
			skipsAnOlder = skipsAnOlder || older != nil && older.rank > reading.rank
		case r.size > 1000 && r.tool == "Bash" && reading.lasting == transcript.Passing && reading.reminders == 0:
			older = reading
		}
	}
	traits := map[string]bool{
		"no plan":              len(c.Picks) == 0,
		"disabled":             !c.Policy.Enabled && c.Occasion == "saved" && c.Ceiling > 0,
		"fitted":               c.Measured && len(c.Picks) > 0,
		"rank before age":      c.Measured && skipsAnOlder,
		"short of the minimum": c.FellShort,
		"an image":             slices.ContainsFunc(picked, func(r reading) bool { return r.images > 0 }),
		"reminders":            slices.ContainsFunc(picked, func(r reading) bool { return r.reminders > 0 }),
		"a lasting result":     slices.ContainsFunc(picked, func(r reading) bool { return r.lasting != transcript.Passing }),
	}
	for _, occasion := range []string{"saved", "due", "too long", "too large"} {
		traits[occasion] = c.Occasion == occasion && len(c.Picks) > 0
	}
	return traits
}

func (c *autoCase) check(t *testing.T) error {
	history, content := c.history(t)
	policy := c.Policy
	policy.Strategy = plan.Auto
	var choice plan.Choice
	if c.Occasion == "saved" {
		policy.Ceiling = c.Ceiling
		count := plan.Count{Tokens: c.Tokens, Withheld: c.Withheld, Rate: plan.Rate(c.Eighths) / 8}
		choice = plan.Fit(plan.Saved(history, count, policy), history, count.Rate, policy, content)
	} else {
		policy.MidTurn = plan.InAnyTurn
		var grown plan.History
		grown.Reset(plan.Auto)
		grown.Grow(history.Items, history.Messages)
		// With no prices a rewrite costs nothing, so a cut is due whenever there is enough to cut.
		request := plan.RequestInfo{Now: time.Unix(1, 0), Rejected: rejections[c.Occasion]}
		choice = plan.Live(&grown, policy, new(plan.State), request, plan.Evidence{Content: content}).Choice
	}
	if picks := choice.Calls(history.Items); !slices.Equal(picks, c.Picks) {
		return fmt.Errorf("auto picks %v (%s), and the model %v", picks, choice.Reason, c.Picks)
	}
	return nil
}

// history is the case's transcript as the planner is shown it.
func (c *autoCase) history(t *testing.T) (*transcript.Segment, toldContent) {
	history := formattest.Load(t, messages, messages.Bytes(t, c.Before.conversation())).Segment
	history.Items = slices.DeleteFunc(history.Items, func(item transcript.Item) bool { return item.Kind == transcript.Context })
	content := toldContent{ranks: make([]plan.Rank, len(history.Items)), markers: make([]int64, len(history.Items))}
	readings := c.Readings
	for i := range history.Items {
		item := &history.Items[i]
		if item.Kind != transcript.Result {
			continue
		}
		r := readings[0]
		readings = readings[1:]
		item.Lasting, item.ImageTokens, item.Reminders, item.Span.Len = r.lasting, r.images, r.reminders, r.wire
		if item.Tool == protectedTool {
			item.Keep = transcript.KeepProtected
		}
		content.ranks[i] = r.rank
		content.markers[i] = marker.WithRefLen(item.Bytes) + r.reminders + r.outline
	}
	return &history, content
}

// toldContent is a [plan.Content] with an answer for each position.
type toldContent struct {
	ranks   []plan.Rank
	markers []int64
}

func (c toldContent) Ranks([]transcript.Item) []plan.Rank { return c.ranks }

func (c toldContent) MarkerSizes(results []int) []int64 {
	var sizes []int64
	for _, i := range results {
		sizes = append(sizes, c.markers[i])
	}
	return sizes
}

// checkOutlines holds the real outlines to what the theorems assume of them, which the model calls WithinAllowance.
func checkOutlines(t *testing.T) {
	borrowers := 0
	for seed := range uint64(12) {
		source := formattest.Load(t, messages, messages.Bytes(t, workWithManyNames(seed)))
		policy := plan.Default()
		policy.Floor = int64(seed) * 3000
		proposal, err := source.Propose(t.Context(), policy)
		if err != nil {
			t.Fatal(err)
		}
		cut, err := source.Admit(engine.Request{Edits: proposal.Edits, Policy: policy})
		if err != nil {
			t.Fatal(err)
		}
		var outlines, allowances int64
		for _, r := range cut.Elided() {
			item := &source.Items[r.Item]
			outline := int64(len(r.Text)) - marker.WithRefLen(item.Bytes) - item.Reminders
			if outline > plan.LongestOutline(item) {
				t.Errorf("seed %d: the outline of %s has %d bytes, and may have %d", seed, item.ID, outline, plan.LongestOutline(item))
			}
			if outline > plan.OutlineAllowance(item) {
				borrowers++
			}
			outlines += outline
			allowances += plan.OutlineAllowance(item)
		}
		if outlines > allowances {
			t.Errorf("seed %d: the outlines have %d bytes, and may have %d", seed, outlines, allowances)
		}
	}
	if borrowers == 0 {
		t.Error("no outline took more than its own allowance, so sharing was not tried")
	}
}

// workWithManyNames has some outputs with more names than any outline can list.
func workWithManyNames(seed uint64) sample.Conversation {
	work := sample.Work(seed, 60)
	for n, step := range work.Steps {
		if len(step.Calls) > 0 && n%(2+int(seed)%3) == 0 {
			var listing strings.Builder
			for line := range 30 + 5*n {
				fmt.Fprintf(&listing, "func handleCase%dOfStep%d() {}\n", line, n)
			}
			step.Calls[0].Output = listing.String()
		}
	}
	return work
}
