package planfile

import (
	"slices"
	"testing"

	"github.com/gobstopper/gobstopper/internal/plan"
)

func TestWhatHasNoEffectIsAWarning(t *testing.T) {
	const edits = `"edits":[{"op":"elide","calls":["a"]}]`
	for _, c := range []struct {
		text     string
		strategy plan.Strategy
		warnings []string
	}{
		{text: `{"strategy":"elide","tokens_before":9,` + edits + `}`, strategy: plan.Elide},
		{text: `{"strategy":null,` + edits + `}`},
		{text: `{"strategy":"elied",` + edits + `}`, warnings: []string{`the strategy "elied" is ignored; the strategies are auto, elide, server and native`}},
		{text: `{"strategy":["elide"],` + edits + `}`, warnings: []string{`the strategy ["elide"] is ignored; the strategies are auto, elide, server and native`}},
		{text: `{"Strategy":"elide",` + edits + `}`, warnings: []string{`the field "Strategy" is ignored; only "edits" and "strategy" are read`}},
		{text: `{"edits":[],` + edits + `}`, warnings: []string{`"edits" is given more than once, and only the last counts`}},
		{text: `[{"op":"elide","calls":["b"],"Calls":["a"]}]`, warnings: []string{`edit 1 gives "calls" more than once, and only the last counts`}},
	} {
		got, err := Parse([]byte(c.text))
		if err != nil {
			t.Fatalf("%s: %v", c.text, err)
		}
		if got.Strategy != c.strategy || !slices.Equal(got.Warnings, c.warnings) {
			t.Errorf("%s has the strategy %q and the warnings %q", c.text, got.Strategy, got.Warnings)
		}
		if len(got.Edits) != 1 || !slices.Equal(got.Edits[0].Calls, []string{"a"}) {
			t.Errorf("%s has the edits %v", c.text, got.Edits)
		}
	}
}
