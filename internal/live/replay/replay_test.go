package replay

import (
	"bytes"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/plan/prices"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

var claude, codex = formattest.All[0], formattest.All[1]

func load(t *testing.T, f formattest.Format, c sample.Conversation) *engine.Transcript {
	return formattest.Load(t, f, f.Bytes(t, c))
}

func replayed(t *testing.T, source *engine.Transcript, policy plan.Policy) *Outcome {
	t.Helper()
	outcome, err := New(source, nil).Run(t.Context(), policy)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func compared(t *testing.T, r *Recording, policy plan.Policy) (Comparison, []Cut) {
	t.Helper()
	result, err := r.Compare(t.Context(), policy, new(Seen))
	if err != nil {
		t.Fatal(err)
	}
	return result.Comparison, result.Cuts
}

// A count of tokens alone would call a cut a saving even where the lost cache makes the bill larger.
func TestCostCountsTheCacheSoALossShows(t *testing.T) {
	c := sample.Work(1, 120)
	for i := range c.Steps {
		c.Steps[i].Wait = 0
	}
	policy := plan.Default()
	policy.Floor, policy.Trigger, policy.MinSavings = 1024, 2000, 0
	got, _ := compared(t, New(load(t, claude, c), nil), policy)
	if got.Elide.Tokens >= got.None.Tokens || got.Elide.Cost <= got.None.Cost || got.Auto.Cost >= got.Elide.Cost || got.None.Cuts != 0 {
		t.Errorf("%+v", got)
	}
}

func TestWithNoCutsTheCostIsThatOfTheRecordedUsage(t *testing.T) {
	for _, f := range []formattest.Format{claude, codex} {
		source := load(t, f, sample.Work(2, 130))
		var want Totals
		for _, r := range source.Requests {
			cost := prices.Table(nil).For(prices.Use{Model: r.Model}).Cost(transcript.Usage{Input: r.Input, Cached: r.Cached, LongCache: r.HourCache})
			want.Add(Totals{r.Input, r.Input, int64(cost)})
		}
		if got, _ := compared(t, New(source, nil), plan.Default()); got.None.Totals != want || got.Auto.Cost >= want.Cost || got.Auto.Peak >= want.Peak {
			t.Errorf("%s: %+v, and the usage comes to %+v", f.Name(), got, want)
		}
	}
}

func TestWhatComesLaterChangesNoCut(t *testing.T) {
	c, policy := sample.Work(3, 140), plan.Default()
	policy.MidTurn = plan.InAnyTurn
	whole := replayed(t, load(t, claude, c), policy).Cuts
	if len(whole) < 3 {
		t.Fatalf("only %d cuts", len(whole))
	}
	for n, cut := range whole {
		short := c
		short.Steps = c.Steps[:cut.Request+1]
		if got := replayed(t, load(t, claude, short), policy).Cuts; !reflect.DeepEqual(got, whole[:n+1]) {
			t.Errorf("a session that ends at cut %d has the cuts %+v", n, got)
		}
	}
}

func TestProtectedResultsAreNeverCut(t *testing.T) {
	c, policy := sample.Work(1, 140), plan.Default()
	policy.Protect = []string{"Bash"}
	var cut []string
	for _, made := range replayed(t, load(t, claude, c), policy).Cuts {
		cut = append(cut, made.Calls...)
	}
	if len(cut) == 0 || slices.ContainsFunc(c.Results(), func(call sample.Call) bool { return call.Tool == "Bash" && slices.Contains(cut, call.ID) }) {
		t.Errorf("cut %q", cut)
	}
}

func compactions(o *Outcome) (at []int) {
	for n, r := range o.Requests {
		if r.Compacted {
			at = append(at, n)
		}
	}
	return at
}

func TestACompactionStartsAfreshAndALostRecordDoesNot(t *testing.T) {
	c := sample.Work(1, 96)
	c.Steps[64].Compact = true
	for _, f := range []formattest.Format{claude, codex} {
		if o := replayed(t, load(t, f, c), plan.Default()); !slices.Equal(compactions(o), []int{64}) || o.Requests[64].Sent != o.Requests[64].Recorded {
			t.Errorf("%s: compactions at %v, then %+v", f.Name(), compactions(o), o.Requests[64])
		}
	}
	c = sample.Work(1, 96)
	whole := load(t, claude, c)
	lines := strings.SplitAfter(string(claude.Bytes(t, c)), "\n")
	prompt := whole.Items[whole.Requests[32].Items-1].Line - 1
	lines[prompt] = regexp.MustCompile(`"parentUuid":"[^"]*"`).ReplaceAllString(lines[prompt], `"parentUuid":"lost"`)
	broken := formattest.Load(t, claude, []byte(strings.Join(lines, "")))
	got, want := replayed(t, broken, plan.Default()), replayed(t, whole, plan.Default())
	if len(broken.Earlier) != 1 || len(compactions(got)) > 0 || !reflect.DeepEqual(got.Cuts, want.Cuts) {
		t.Errorf("%d earlier histories, compactions at %v, cuts %+v", len(broken.Earlier), compactions(got), got.Cuts)
	}
}

func TestMissingOrFallingUsageGivesEstimatesAndSaysSo(t *testing.T) {
	source := load(t, claude, sample.Work(1, 100))
	recorded := slices.Clone(source.Requests)
	if notices := New(source, nil).Notices; len(notices) > 0 {
		t.Errorf("sound usage gives %q", notices)
	}
	for n := 60; n < len(recorded); n++ {
		source.Requests[n].Input -= recorded[59].Input / 2
	}
	last, want := replayed(t, source, plan.Default()).Requests[99].Recorded, recorded[99].Input
	if notices := New(source, nil).Notices; !slices.Equal(notices, []string{usageFell}) || last < want*97/100 || last > want*103/100 {
		t.Errorf("usage that falls gives %q, and %d tokens for %d", notices, last, want)
	}
	source.Requests = nil
	r := New(source, nil)
	if c, _ := compared(t, r, plan.Default()); !slices.Equal(r.Notices, []string{noUsage}) || c.Requests != 100 || c.Auto.Cost >= c.None.Cost {
		t.Errorf("no usage gives %q and %+v", r.Notices, c)
	}
}

func TestRecallCountsOnlyWhatTheCutCouldHide(t *testing.T) {
	filler := strings.Repeat("plain words\n", 2000)
	c := sample.Work(1, 0)
	step := func(text, output string) {
		id := "call" + strings.Repeat("x", len(c.Steps))
		c.Steps = append(c.Steps, sample.Step{Text: text, Calls: []sample.Call{{ID: id, Tool: "Bash", Input: sample.Input{Command: id}, Output: output}}})
	}
	step("", filler+"onlyCut alsoRecent alsoPrompt alsoLater usedTooLate neverUsed")
	for range 8 {
		step("", "alsoRecent")
	}
	step("", "alsoLater")
	step("onlyCut alsoRecent alsoPrompt alsoLater madeUpName onlyCut", "")
	for range recallSteps - 2 {
		step("", "")
	}
	step("usedTooLate", "")
	c.Steps[0].Prompt, c.Steps[9].Prompt, c.Steps[9].Wait = "alsoPrompt", "Go on.", 2*time.Hour
	policy := plan.Default()
	policy.Floor, policy.Trigger = 1024, 5000
	got, cuts := compared(t, New(load(t, claude, c), nil), policy)
	if len(cuts) != 1 || cuts[0].Request != 9 || got.Auto.Recall != (Recall{2, 2}) || got.Elide.Recall != (Recall{2, 1}) {
		t.Errorf("cuts %+v; auto %+v, elide %+v", cuts, got.Auto.Recall, got.Elide.Recall)
	}
}

func TestAnEmptyHistoryHasNoRequests(t *testing.T) {
	empty := load(t, claude, sample.Work(1, 2)).Over(transcript.Segment{})
	if o := replayed(t, empty, plan.Default()); len(o.Requests) > 0 || o.Cuts == nil {
		t.Errorf("%+v", o)
	}
}

func TestASessionWithNoTimesSaysSo(t *testing.T) {
	source := load(t, claude, sample.Work(1, 100))
	for i := range source.Items {
		source.Items[i].At = 0
	}
	for n := range source.Requests {
		source.Requests[n].At = 0
	}
	r := New(source, nil)
	if _, cuts := compared(t, r, plan.Default()); !slices.Equal(r.Notices, []string{noTimes}) || len(cuts) != 1 || !cuts[0].At.IsZero() {
		t.Errorf("%q and the cuts %+v", r.Notices, cuts)
	}
}

type countedReads struct {
	io.ReaderAt
	reads int
}

func (c *countedReads) ReadAt(p []byte, off int64) (int, error) {
	c.reads++
	return c.ReaderAt.ReadAt(p, off)
}

// Reading the whole history again at each cut made a long session take minutes.
func TestReadsGrowInStepWithTheSession(t *testing.T) {
	perRequest := func(requests int) float64 {
		source := load(t, claude, sample.Work(1, requests))
		doc := &countedReads{ReaderAt: source.Doc.ReaderAt}
		source.Doc.ReaderAt = doc
		if c, _ := compared(t, New(source, nil), plan.Default()); c.Auto.Cuts < requests/100 {
			t.Fatalf("only %d cuts in %d requests", c.Auto.Cuts, requests)
		}
		return float64(doc.reads) / float64(requests)
	}
	if short, long := perRequest(500), perRequest(2000); long > 1.5*short {
		t.Errorf("%.1f reads a request in a short session, and %.1f in a long one", short, long)
	}
}

func TestAnEditOfTextThatWasCutCostsAFetch(t *testing.T) {
	const line = "total := roundHalfEven(net * rate)"
	figures := func(edit int) Figures {
		c := sample.Work(1, 130)
		c.Steps[1].Calls[0].Output += "\n  12\t" + line + "\n"
		c.Steps[edit].Calls[0].Input.Command = "*** Begin Patch\n*** Update File: tax.go\n-" + line + "\n+total := net\n"
		got, _ := compared(t, New(load(t, claude, c), nil), plan.Default())
		if got.Edits != 1 || got.None.NetCost != got.None.Cost {
			t.Errorf("%+v", got)
		}
		return got.Auto
	}
	if early := figures(5); early.BlindEdits != 0 || early.NetCost != early.Cost {
		t.Errorf("an edit before any cut: %+v", early)
	}
	if late := figures(121); late.BlindEdits != 1 || late.NetCost < late.Cost+2000 {
		t.Errorf("an edit after it: %+v", late)
	}
}

func TestThinkingThatACutWithholdsLeavesThePrompt(t *testing.T) {
	c := sample.Work(1, 60)
	for i := range c.Steps {
		c.Steps[i].Thinking, c.Steps[i].ThinkingTokens = "Hm.", 1500
	}
	policy := plan.Default()
	policy.Floor = 1024
	bound := replayed(t, load(t, claude, c), policy)
	free := replayed(t, formattest.Load(t, claude, bytes.ReplaceAll(claude.Bytes(t, c), []byte("opus-5-5"), []byte("opus-4-7"))), policy)
	for outcome, perRequest := range map[*Outcome]int64{bound: 1500, free: 0} {
		cut := outcome.Cuts[0]
		text := int64(0)
		for _, call := range c.Results() {
			if slices.Contains(cut.Calls, call.ID) {
				text += int64(len(call.Output))
			}
		}
		want := (text-cut.MarkerBytes)*3/10 + perRequest*int64(cut.Request-1)
		if got := cut.Before - cut.After; got < want*95/100 || got > want*105/100 {
			t.Errorf("the cut removes %d tokens, want %d", got, want)
		}
		if next := outcome.Requests[cut.Request+1]; next.Recorded-next.Sent != cut.Before-cut.After {
			t.Errorf("the next request is %+v", next)
		}
	}
}

func TestARecordedRecapKeepsTheCacheWarm(t *testing.T) {
	source := load(t, claude, sample.Work(1, 60))
	first := replayed(t, source, plan.Default()).Cuts[0]
	source.Recaps = []int64{first.At.Add(-3 * time.Minute).UnixMilli()}
	if cuts := replayed(t, source, plan.Default()).Cuts; first.Cause != plan.CacheExpired || len(cuts) > 0 && cuts[0].Request == first.Request && cuts[0].Cause == first.Cause {
		t.Errorf("%+v, and after a recap %+v", first, cuts)
	}
}
