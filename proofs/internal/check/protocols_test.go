package check

import (
	"strings"
	"testing"
)

func TestSpinsReportIsReadStrictly(t *testing.T) {
	const source = "PROPERTY(kept, a); PROPERTY(whole, b); PROPERTY(kept, c)"
	summary := func(errors string) string { return "depth reached 9, errors: " + errors + "\n   42 states, stored\n" }
	for report, want := range map[string]string{
		summary("0") + "\tm.pml:3, state 9, \"-end-\"\n":                   "",
		"pan:1: assertion violated kept (at depth 3)\n" + summary("7"):     "m/kept",
		"pan:1: invalid end state (at depth 3)\n" + summary("1"):           "m/deadlock",
		summary("0") + "\tm.pml:3, state 9, \"bar = 0\"\n":                 "m/reached",
		"pan:1: assertion violated - invalid array index\n" + summary("1"): "error",
		"Warning: Search not completed\n" + summary("0"):                   "error",
		"error: max search depth too small\n" + summary("0"):               "error",
		"": "error",
	} {
		results, err := readReport("m", source, report)
		var got []string
		for _, r := range failed(results) {
			got = append(got, r.Check)
		}
		if err != nil {
			got = []string{"error"}
		} else if len(results) != 4 || results[0].States != 42 {
			t.Errorf("%q gives %+v", report, results)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q fails %q, want %q", report, got, want)
		}
	}
}
