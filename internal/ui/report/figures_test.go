package report

import (
	"bytes"
	"cmp"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/live/replay"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/sample"
)

func TestWhatAClientWritesInThePersonsNameIsNotThePersons(t *testing.T) {
	long := strings.Repeat("The cart was priced, and then the tax. ", 200)
	for _, format := range formattest.All[:2] {
		c := sample.Work(1, 20)
		c.Steps[0].Compact = true
		typed := analyseAs(t, format, c, plan.Default())
		c.Steps[0].Prompt = "<local-command-stdout>" + long + "</local-command-stdout>\n" + c.Steps[0].Prompt
		data := bytes.ReplaceAll(format.Bytes(t, c), []byte(sample.CompactSummary), []byte(long))
		r := analyseFile(t, data, plan.Default())
		checkSums(t, r)
		if b := r.Breakdown; b.Person > typed.Breakdown.Person+2 || r.Summary < 1500 || b.Client < r.Summary+1500 {
			t.Errorf("%s: a summary of %d in %+v, where the person typed %d", format.Name(), r.Summary, b, typed.Breakdown.Person)
		}
		if !strings.HasPrefix(r.Title, "Refunds") || !strings.Contains(asText(t, r, false), "Compaction summary") {
			t.Errorf("%s:\n%s", format.Name(), asText(t, r, false))
		}
	}
}

func TestUsageThatCannotBeAPromptsSizeIsNotDrawn(t *testing.T) {
	c := sample.Work(1, 3)
	c.Steps[0].Prompt = strings.Repeat("Read this first. ", 2000)
	for n := range c.Steps {
		c.Steps[n].InputTokens = 100 + 10*n
	}
	for _, format := range formattest.All[:2] {
		r := analyseAs(t, format, c, plan.Default())
		if drawn := r.Timeline.Recorded.Peak; r.Reported || drawn < 8500 || drawn < r.Peak*99/100 {
			t.Errorf("%s: a peak of %d over a chart that reaches %d", format.Name(), r.Peak, drawn)
		}
	}
}

func TestAPathIsNeverShortenedIntoAnother(t *testing.T) {
	for _, c := range []struct{ dir, text, want string }{
		{"/work/shop", "/work/shop/a.go", "a.go"},
		{"/work/shop/", `diff /work/shop/a "/work/shop/b c" --out=/work/shop/d`, `diff a "b c" --out=d`},
		{`C:\shop`, `type C:\shop\a.go`, "type a.go"},
		{"/app", "/app/app/a.go", "app/a.go"},
		{"/app", "/srv/app/a.go", ""},
		{"/app", "cat src/app/a.go ../app/b.go $HOME/app/c.go ~/app/d.go", ""},
		{"/app", `cat "$HOME"/app/a.go my\ /app/b.go $(pwd)/app/c.go`, ""},
		{"/app", "scp host:/app/a.go https://example.com/app/a.go", ""},
		{"/app", "/application/a.go", ""},
		{"/app", `rm -r /app/ "/app/" /app//etc /app/~ /app/-f /app/`, ""},
		{"/", "/etc/hosts", ""},
		{"", "/etc/hosts", ""},
	} {
		if got, want := (&Report{Dir: c.dir}).local(c.text), cmp.Or(c.want, c.text); got != want {
			t.Errorf("in %s, %s is shown as %s, want %s", c.dir, c.text, got, want)
		}
	}
}

func TestTheLiveSavingIsNetAndALossIsALoss(t *testing.T) {
	for net, want := range map[int64]string{900: "by estimate 10% less input cost, net of", 1050: "by estimate a loss: 5% more input cost, net of"} {
		line := Timeline{Cuts: make([]replay.Cut, 1), Recorded: replay.Totals{Cost: 1000}}
		line.Auto = replay.Figures{Totals: replay.Totals{Cost: 700}, NetCost: net}
		if got := line.verdict(); !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}
