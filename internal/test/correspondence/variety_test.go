package correspondence

import (
	"slices"
	"testing"

	"github.com/gobstopper/gobstopper/internal/admit"
	"github.com/gobstopper/gobstopper/internal/sample"
)

// refusals are the rules that some case must break.
var refusals = []admit.Rule{
	admit.Shape, admit.EditLimit, admit.OneSummary, admit.SummarySize, admit.ControlAlone,
	admit.Known, admit.Live, admit.Eligible, admit.Protected, admit.Recent, admit.NamedOnce, admit.Smaller,
}

// traits says, of each thing that some case must be, whether this one is.
func (c *modelCase) traits() map[string]bool {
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
		"earlier-cuts":  slices.ContainsFunc(c.Prompt, marked),
		"spliced":       len(c.Splice.Saved) > 1,
		"bad-spans":     c.Splice.Spliced == nil,
	}
	for _, rule := range refusals {
		traits[string(rule)] = c.Refusal == rule
	}
	return traits
}

func checkVariety(t *testing.T, cases []modelCase) {
	counts := map[string]int{}
	for _, c := range cases {
		for trait, has := range c.traits() {
			if has {
				counts[trait]++
			}
		}
	}
	for trait := range new(modelCase).traits() {
		if counts[trait] == 0 {
			t.Errorf("no case is of the kind %q", trait)
		}
	}
	t.Logf("%d cases: %v", len(cases), counts)
}
