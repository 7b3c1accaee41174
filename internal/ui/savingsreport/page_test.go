package savingsreport

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/savings"
	"github.com/gobstopper/gobstopper/internal/ui/webpage"
	"github.com/gobstopper/gobstopper/internal/ui/webpage/browsertest"
)

// dailySavings is a report with one session a day, from 2026-03-02 on. A day whose saving is 0 has no request.
// Without prices, each dollar stands for 1,000 tokens.
func dailySavings(priced bool, saved ...float64) *savings.Report {
	figures := func(saved float64) savings.Figures {
		f := savings.Figures{
			Amounts: savings.Amounts{InputTokens: 48_000_000, OutputTokens: 210_000, SavedTokens: int64(1000 * saved), CacheHitRate: 0.94},
			Counts:  savings.Counts{Requests: 1234, Cuts: 17, Refetched: 3, Misses: savings.Misses{Ours: 117, Expiry: 104, Other: 12}},
		}
		if priced {
			f.CostUSD = new(1500.0)
			f.BaselineUSD = new(1500 + saved)
			f.SavedUSD = new(saved)
		}
		return f
	}
	r := &savings.Report{}
	total := 0.0
	for i, amount := range saved {
		if amount == 0 {
			continue
		}
		total += amount
		r.Days = append(r.Days, savings.Day{Date: time.Date(2026, 3, 2+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), Figures: figures(amount)})
		r.Sessions = append(r.Sessions, savings.Session{Client: "claude", ID: fmt.Sprintf("%08x-0000-4000-8000-000000000000", i), Figures: figures(amount)})
	}
	r.Total = figures(total)
	return r
}

func TestTheChartHasABarForEachDayWithALossBelowTheAxis(t *testing.T) {
	for priced, levels := range map[bool][]string{true: {"−$1", "$0", "$1", "$2", "$3"}, false: {"−1k", "0", "1k", "2k", "3k"}} {
		c := newDayChart(dailySavings(priced, 3, 0, -1, 1.5))
		want := []dayBar{{8.5, 0, 8, 75, false}, {58.5, 75, 8, 25, true}, {83.5, 37.5, 8, 37.5, false}}
		if !slices.Equal(c.Bars, want) || c.Zero != 75 {
			t.Errorf("priced %v: the axis is at %g, and the bars are %+v", priced, c.Zero, c.Bars)
		}
		if !slices.EqualFunc(c.Levels, levels, func(level webpage.Level, label string) bool { return level.Label == label }) {
			t.Errorf("priced %v: the levels are %v", priced, c.Levels)
		}
	}
}

func TestADayIsReadOutAsWhatItIs(t *testing.T) {
	r := dailySavings(true, 3, 0, -1, 2)
	r.Days[2].Figures = dailySavings(false, 2).Total
	c := newDayChart(r)
	want := []string{
		"2026-03-02, Monday · saved ~$3.00 · paid $1,500.00 · 1,234 requests",
		"2026-03-03, Tuesday · no request",
		"2026-03-04, Wednesday · lost ~$1.00 · paid $1,500.00 · 1,234 requests",
		"2026-03-05, Thursday · sent ~2k fewer tokens · no known price · 1,234 requests",
	}
	if !slices.Equal(c.Readouts, want) || len(c.Bars) != 2 {
		t.Errorf("%d bars, and these readouts:\n%s", len(c.Bars), strings.Join(c.Readouts, "\n"))
	}
}

// pageBesideText gives the browser tests a page, and as its figures the terminal's text of the same report.
type pageBesideText struct {
	Page
	Text string
}

func TestThePageInBrowsers(t *testing.T) {
	const hostile = `"'></title></script></style><img src=x onerror=top.x=1><script>top.x=1</script><!-- &amp; {{.}}`
	week := dailySavings(true, 3.2, 0.4, -1.1, 0, 0, 5, -0.3)
	week.Total.Subscription = true
	week.Sessions[0].Title = hostile
	week.Models = []savings.Model{{Name: hostile, MissingSettings: []string{"input_price_usd"}}}
	reports := map[string]browsertest.Report{}
	for name, r := range map[string]*savings.Report{
		"week":     week,
		"year":     dailySavings(true, slices.Repeat([]float64{1200, -1400, 0, 90, 0}, 73)...),
		"unpriced": dailySavings(false, -250),
		"empty":    {},
	} {
		steps := NextSteps(r, "config.toml")
		reports[name] = pageBesideText{Page{r, steps}, Terminal{Columns: 400, Steps: steps}.Text(r)}
	}
	browsertest.RunInAll(t, "testdata/page.test.mjs", reports)
}
