package report

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// cutRequest is the request of each history on which proxiedDemo has its cut.
const cutRequest = 140

// proxiedDemo reports on the demo's session as if a proxy had cut all earlier results once in each of its two histories.
// The last few requests, if any, went without the proxy.
func proxiedDemo(t *testing.T, unproxied int) *Report {
	dir := t.TempDir()
	path := filepath.Join(dir, "session.jsonl")
	check(t, os.WriteFile(path, formattest.All[0].Bytes(t, sample.Demo()), 0o600))
	s, err := session.Homes{Claude: dir, Codex: dir}.Open(session.Entry{Path: path}, transcript.Options{Past: true})
	check(t, err)
	defer s.Close()
	check(t, s.FindLiveCuts(func(history *engine.Transcript) ([]transcript.LiveCut, error) {
		cut := transcript.LiveCut{Items: history.Requests[cutRequest].Items}
		rate := plan.MeasureRate(&history.Segment)
		var removed int64
		for i, item := range history.Items[:cut.Items] {
			if item.Kind == transcript.Result {
				cut.Markers = append(cut.Markers, transcript.Replacement{Item: i})
				removed += rate.Item(&item)
			}
		}
		for i := cutRequest; i < len(history.Requests)-unproxied; i++ {
			history.Requests[i].Input -= removed
			history.Requests[i].Cached = 0
		}
		return []transcript.LiveCut{cut}, nil
	}))
	r, err := New(t.Context(), s, plan.Default(), nil)
	check(t, err)
	return r
}

func TestTheChartOfAProxiedSessionHasTheCutsThatWereMade(t *testing.T) {
	r := proxiedDemo(t, 0)
	compacted := slices.IndexFunc(r.Timeline.Requests, func(request Request) bool { return request.Compacted })
	cuts := r.chart().Cuts
	if len(cuts) != 2 || cuts[0].Request != cutRequest || cuts[1].Request != compacted+cutRequest {
		t.Fatalf("the compaction is at %d, and the cuts are %+v", compacted, cuts)
	}
	for _, cut := range cuts {
		if cut.after != r.Timeline.Requests[cut.Request].Sent || cut.after > cut.before/2 {
			t.Errorf("the prompt does not fall at %+v", cut)
		}
	}
	if page := string(asPage(t, r)); strings.Contains(page, "would have") {
		t.Errorf("the page says what auto would have done:\n%s", page)
	}
}

func TestOnlyStepsThatHelpAreGiven(t *testing.T) {
	const apply, on, settings = "gobstopper apply ID", "gobstopper on claude", "floor_tokens = 1024"
	loss := analyse(t, sample.Demo(), plan.Default())
	loss.Timeline.Auto.NetCost = loss.Timeline.Recorded.Cost + 1000
	slight := proxiedDemo(t, 0)
	slight.Plan.After = slight.Plan.Live - 100
	for name, c := range map[string]struct {
		report *Report
		want   []string
	}{
		"never proxied":         {analyse(t, sample.Demo(), plan.Default()), []string{apply, on, settings}},
		"live cuts would lose":  {loss, []string{apply}},
		"the proxy has cut it":  {proxiedDemo(t, 0), []string{""}},
		"a copy saves little":   {slight, []string{""}},
		"it has left the proxy": {proxiedDemo(t, 2), []string{apply, on}},
	} {
		var got []string
		for _, step := range advised(c.report, "ID", settings).Next {
			got = append(got, step.Copy)
			if !strings.Contains(asText(t, c.report, false), step.Copy) || !strings.Contains(string(asPage(t, c.report)), step.Copy) {
				t.Errorf("%s: the terminal or the page lacks %q", name, step.Copy)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestThePageShowsALossAsALoss(t *testing.T) {
	r := analyse(t, sample.Demo(), plan.Default())
	r.Timeline.Auto.NetCost = r.Timeline.Recorded.Cost * 11 / 10 // before its fetches, auto still costs less
	if page := string(asPage(t, r)); !strings.Contains(page, `<b class="bad">10% more</b>`) || !strings.Contains(page, "a loss, net") {
		t.Errorf("it does not:\n%s", page)
	}
}
