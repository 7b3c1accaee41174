package report

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// checkViews holds both views of a report to what is true of any session.
func checkViews(t *testing.T, r *Report) {
	t.Helper()
	text := asText(t, r, false)
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		if termtext.Width(line) > columns || termtext.Safe(line) != line {
			t.Errorf("this line is too wide, or unsafe: %q", line)
		}
	}
	if coloured := asText(t, r, true); coloured == text || regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(coloured, "") != text {
		t.Errorf("colour changes nothing, or more than colour:\n%s", coloured)
	}
	page := asPage(t, r)
	if bad := regexp.MustCompile(`ZgotmplZ|(NaN|Inf)[%,]`).Find(page); bad != nil || bytes.Count(page, []byte(`class="number sized"`)) != len(r.Results) {
		t.Errorf("the page lacks a result, or holds %q", bad)
	}
}

func checkSums(t *testing.T, r *Report) {
	t.Helper()
	b := r.Breakdown
	if sum := b.Fixed + b.Client + b.Person + b.Agent + b.Inputs + b.Results + b.Other; sum != r.Tokens || b.Other < 0 || r.Peak < r.Tokens {
		t.Errorf("%+v does not add up to %d, or the peak %d is below that", b, r.Tokens, r.Peak)
	}
	var byBar int64
	for _, bar := range r.bars(1) {
		if bar.Results > 0 {
			byBar += bar.Tokens
		}
	}
	elided := slices.DeleteFunc(slices.Clone(r.Results), func(result Result) bool { return !result.Elided })
	if byBar != b.Results || len(elided) != r.Plan.Elided {
		t.Errorf("the tools have %d of %d tokens, and %d of %d results are elided", byBar, b.Results, len(elided), r.Plan.Elided)
	}
}

func TestEveryFormatAndLength(t *testing.T) {
	for _, format := range formattest.All {
		for _, steps := range []int{0, 1, 2, 120} {
			data := format.Bytes(t, sample.Work(3, steps))
			if format.Saved && len(data) > 0 { // an empty file can't be opened as a session
				r := analyseFile(t, data, plan.Default())
				checkSums(t, r)
				checkViews(t, r)
			}
		}
	}
}

func TestTheCorpus(t *testing.T) {
	paths, _ := filepath.Glob("../../../../shared/corpus/*/*.json*")
	if len(paths) == 0 {
		t.Skip("../shared/corpus is not here")
	}
	homes := session.Homes{Claude: t.TempDir(), Codex: t.TempDir()}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			s, err := homes.Open(session.Entry{Path: path}, transcript.Options{Past: true})
			check(t, err)
			defer s.Close()
			r, err := New(t.Context(), s, plan.Default(), nil)
			check(t, err)
			checkSums(t, r)
			checkViews(t, r)
		})
	}
}

func TestWideAndControlCharactersStayInTheirColumns(t *testing.T) {
	for _, text := range []string{strings.Repeat("長い名前", 40), strings.Repeat("👩‍👩‍👧 ", 60), "\x1b]0;title\a\u202e\r\n" + strings.Repeat("x", 200)} {
		checkViews(t, withText(t, text))
	}
}

func TestTheDemoHasACompactionAndCuts(t *testing.T) {
	r := analyse(t, sample.Demo(), plan.Default())
	line := r.Timeline
	c := r.chart()
	if line.compactions() != 1 || len(line.Cuts) < 3 || line.Auto.Peak >= line.Recorded.Peak {
		t.Errorf("%d compactions, %d cuts, and the totals %+v and %+v", line.compactions(), len(line.Cuts), line.Recorded, line.Auto)
	}
	if len(c.Compactions) != 1 || len(c.Cuts) != len(line.Cuts) {
		t.Errorf("the chart marks %d compactions and %d cuts", len(c.Compactions), len(c.Cuts))
	}
	if fixed := r.Breakdown.Fixed; fixed < 13_900 || fixed > 14_100 {
		t.Errorf("the fixed prompt is %d tokens, and the sample's is 14,000", fixed)
	}
	if bytes.Contains(asPage(t, r), []byte("--- PASS")) {
		t.Error("the page holds tool output")
	}
}

func TestACompactionAfterTheLastRequestIsMarked(t *testing.T) {
	c := sample.Work(1, 5)
	format := formattest.All[0]
	c.Steps[4].Compact = true
	data := format.Bytes(t, c)
	summary := bytes.Index(data, []byte(sample.CompactSummary))
	data = data[:summary+bytes.IndexByte(data[summary:], '\n')+1]
	r := analyseFile(t, data, plan.Default())
	if got := r.chart().Compactions; !slices.Equal(got, []float64{100}) || r.Timeline.history() != "4 requests, 1 compaction by the client" {
		t.Errorf("%s, marked at %v", r.Timeline.history(), got)
	}
}

func TestEachResultHasItsReason(t *testing.T) {
	c := sample.Work(1, 120)
	c.Steps[0].Calls[0].Tool = "AskUserQuestion"
	c.Steps[1].Calls[0].Output = "ok"
	c.Steps[2].Calls[0].Tool = "Precious"
	last := c.Results()[len(c.Results())-1]
	policy := plan.Default()
	policy.Protect = []string{"Precious"}
	policy.Floor = 80_000
	expect := func(call sample.Call, want Disposition) {
		t.Helper()
		results := analyse(t, c, policy).Results
		if got := results[slices.IndexFunc(results, func(r Result) bool { return r.Call == call.ID })]; got.Disposition != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	expect(c.Steps[0].Calls[0], Disposition{Why: "it holds a person's decision"})
	expect(c.Steps[1].Calls[0], Disposition{Why: "a marker would save too little"})
	expect(c.Steps[2].Calls[0], Disposition{Why: "the protect setting names it"})
	expect(c.Steps[3].Calls[0], Disposition{Elided: true, Why: "it is stale"})
	expect(c.Steps[100].Calls[0], Disposition{Why: "the floor is reached without it"})
	expect(last, Disposition{Why: "it is recent"})
	for _, policy.Strategy = range []plan.Strategy{plan.Elide, plan.Server, plan.Native} {
		expect(c.Steps[3].Calls[0], Disposition{Why: "apply would elide nothing"})
	}
}

func TestARefusedPlanIsReportedWithItsRule(t *testing.T) {
	policy := plan.Default()
	policy.Strategy = plan.Server
	codex := formattest.All[1]
	got := analyseAs(t, codex, sample.Work(1, 120), policy).Plan
	if !strings.HasPrefix(got.Reason, "plan refused (anthropic-only)") || got.Before == 0 || got.After != got.Before {
		t.Errorf("got %+v", got)
	}
}

func TestAFileIsTheSameHoweverItIsNamedOrRead(t *testing.T) {
	c := sample.Work(1, 1)
	for i, call := range []sample.Call{
		{Tool: "Read", Input: sample.Input{Path: c.Dir + "/a.go"}},
		{Tool: "Bash", Input: sample.Input{Command: "sed -n 1,9p ./a.go"}},
		{Tool: "Read", Input: sample.Input{Path: "b.go"}},
		{Tool: "Edit", Input: sample.Input{Path: "b.go"}},
		{Tool: "Read", Input: sample.Input{Path: "b.go"}, Failed: true},
	} {
		call.ID = strings.Repeat("c", i+1)
		call.Output = strings.Repeat("x", 400)
		c.Steps[0].Calls = append(c.Steps[0].Calls, call)
	}
	if got := analyse(t, c, plan.Default()).Rereads; !slices.Equal(got, []Reread{{"a.go", 2, 200}}) {
		t.Errorf("got %+v", got)
	}
}

func TestNoPeakExceedsItsWindow(t *testing.T) {
	const listed = 200_000
	for name, c := range map[string]struct {
		sent, estimated, next int64
		proxy                 *Proxy
		peak, window          int64
	}{
		"the next prompt is the largest":    {sent: 150_000, next: 160_000, peak: 160_000, window: listed},
		"a request shows a larger window":   {sent: 300_000, next: 40_000, peak: 300_000},
		"the next prompt would be refused":  {sent: 150_000, next: 230_000, peak: 150_000, window: listed},
		"an estimate that fits":             {sent: 120_000, estimated: 140_000, peak: 140_000, window: listed},
		"an estimate that does not fit":     {sent: 120_000, estimated: 240_000, peak: 120_000, window: listed},
		"an uncut size that was never sent": {sent: 120_000, estimated: 140_000, proxy: &Proxy{Cuts: 1}, peak: 120_000, window: listed},
	} {
		r := &Report{LiveTokens: c.next, Proxy: c.proxy}
		r.Timeline.Requests = []Request{{Sent: c.sent}}
		r.Timeline.Recorded.Peak = max(c.sent, c.estimated)
		r.setPeak(listed)
		if r.Peak != c.peak || r.Window != c.window {
			t.Errorf("%s: a peak of %d in a window of %d, want %d in %d", name, r.Peak, r.Window, c.peak, c.window)
		}
	}
}

func TestTheSparklineKeepsPeaks(t *testing.T) {
	if got := sparkline([]Request{{Sent: 0}, {Sent: 10}, {Sent: 70}, {Sent: 5}, {Sent: 30}, {Sent: 0}}, 3); got != "▂█▄" {
		t.Errorf("got %s", got)
	}
}
