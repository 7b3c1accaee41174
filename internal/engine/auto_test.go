package engine_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// prose is about 8,000 bytes that differ with the seed and hold no identifier.
func prose(seed int) string {
	return strings.Repeat(fmt.Sprintf("plain words of text %03d\n", seed), 330)
}

func fileRead(id, path, output string) sample.Call {
	return sample.Call{ID: id, Tool: "Read", Input: sample.Input{Path: path}, Output: output}
}

func shellRun(id, command, output string) sample.Call {
	return sample.Call{ID: id, Tool: "Bash", Input: sample.Input{Command: command}, Output: output}
}

// withCalls is a Claude Code session of these calls, one to a step, and then eight small ones.
func withCalls(t *testing.T, calls ...sample.Call) *engine.Transcript {
	c := sample.Work(1, 0)
	for n := range 8 {
		calls = append(calls, shellRun(fmt.Sprint("recent", n), fmt.Sprint("echo ", n), "ok"))
	}
	for _, call := range calls {
		c.Steps = append(c.Steps, sample.Step{Calls: []sample.Call{call}})
	}
	c.Steps[0].Prompt = "Mend knownName."
	f := formattest.All[0]
	return formattest.Load(t, f, f.Bytes(t, c))
}

// proposed is the calls that auto cuts if the floor is this many tokens below the context.
func proposed(t *testing.T, source *engine.Transcript, above int64) string {
	t.Helper()
	policy := plan.Default()
	policy.Floor, policy.MinSavings = plan.Measure(&source.Segment).Tokens-above, 0
	proposal, err := source.Propose(t.Context(), policy)
	if err != nil || len(proposal.Edits) != 1 {
		t.Fatalf("%+v, %v", proposal, err)
	}
	return strings.Join(proposal.Edits[0].Calls, " ")
}

func TestRepeatsGoFirstAndTheFilesBeingWorkedOnLast(t *testing.T) {
	source := withCalls(t,
		fileRead("working", "/p/main.go", prose(0)),
		shellRun("plain", "ls", prose(1)),
		shellRun("duplicate", "cat notes", prose(2)),
		fileRead("superseded", "/p/util.go", prose(3)),
		shellRun("same", "less notes", prose(2)),
		fileRead("reread", "/p/util.go", prose(4)),
		sample.Call{ID: "edit", Tool: "Edit", Input: sample.Input{Path: "/p/main.go"}, Output: "done"},
	)
	for above, want := range map[int64]string{
		3000:   "duplicate superseded",
		5000:   "plain duplicate superseded",
		9500:   "plain duplicate superseded same reread",
		12_000: "working plain duplicate superseded same reread",
	} {
		if got := proposed(t, source, above); got != want {
			t.Errorf("%d above the floor: cut %q, want %q", above, got, want)
		}
	}
}

// If the read that a "file unchanged" result points at is cut, the agent has neither and can't get the file by reading it.
func TestNoPlanCutsTheReadThatFileUnchangedPointsAt(t *testing.T) {
	source := withCalls(t,
		fileRead("old", "/p/a.go", prose(0)), fileRead("newest", "/p/a.go", prose(1)), fileRead("other", "/p/b.go", prose(2)),
		fileRead("stub", "/p/a.go", "File unchanged since last read. Refer to that one."),
	)
	for _, strategy := range []plan.Strategy{plan.Auto, plan.Elide} {
		policy := plan.Default()
		policy.Strategy = strategy
		policy.Trigger, policy.Floor, policy.MinSavings = 1025, 1024, 0
		proposal, err := source.Propose(t.Context(), policy)
		if err != nil || len(proposal.Edits) != 1 || strings.Join(proposal.Edits[0].Calls, " ") != "old other" {
			t.Errorf("%s: %+v, %v", strategy, proposal, err)
		}
	}
	fresh := source.Over(source.Segment) // which no strategy has seen
	_, err := fresh.AdmitCopy([]transcript.Edit{{Op: transcript.OpElide, Calls: []string{"newest"}}}, plan.Default())
	if err == nil || !strings.Contains(err.Error(), `(eligible-result): result "newest" stays because a later "file unchanged" result points at it`) {
		t.Errorf("a plan that names the read: %v", err)
	}
}

// A marker that does not say that files are intact makes an agent think that its work was lost.
func TestAMarkerHasItsWayBackThenAnOutlineThenReminders(t *testing.T) {
	const reminder = "<system-reminder>Use tabs.</system-reminder>"
	source := withCalls(t, shellRun("test", "make test", prose(0)+"pkg/tax.go:3: error: knownName needs roundHalf\nsee otherName\n"+reminder))
	policy := plan.Default()
	policy.Floor, policy.MinSavings = 1024, 0
	elided := compaction(t, source, policy).Elided()[0]
	output, _ := source.Read(elided.Item)
	want := marker.WithRef(int64(len(output.Text)), output.Hash()) +
		` | Index: first error "pkg/tax.go:3: error: knownName needs roundHalf" names: otherName` + "\n\n" + reminder
	if elided.Text != want || !strings.Contains(want, "Files are intact") {
		t.Errorf("got  %s\nwant %s", elided.Text, want)
	}
}

func TestOutlinesStayWithinWhatThePlannerAllowed(t *testing.T) {
	var calls []sample.Call
	for n, size := range []int{257, 400, 1000, 5000, 60_000, 300, 9000} {
		var names strings.Builder
		for k := 0; names.Len() < size; k++ {
			fmt.Fprintf(&names, "ERROR name_%d_%d dir/file%d.go ", n, k, k)
		}
		calls = append(calls, shellRun(fmt.Sprint("call", n), fmt.Sprint("run ", n), names.String()[:size]))
	}
	source, policy := withCalls(t, calls...), plan.Default()
	policy.Floor = 1024
	c := compaction(t, source, policy)
	for _, r := range c.Elided() {
		item := &source.Items[r.Item]
		if outline := int64(len(r.Text)) - marker.WithRefLen(item.Bytes); outline > min(1000, item.Bytes/3) || item.Bytes >= 1000 && outline < 50 {
			t.Errorf("an output of %d bytes has an outline of %d", item.Bytes, outline)
		}
	}
	if planned := plan.Saved(&source.Segment, plan.Measure(&source.Segment), policy).Saves(); len(c.Elided()) != len(calls) || c.Before-c.After < planned {
		t.Errorf("%d markers save %d tokens, and the plan was for %d", len(c.Elided()), c.Before-c.After, planned)
	}
}

// The system prompt and the tools are in no record, and just after a compaction there is no usage that counts them.
func TestAHistoryThatWasJustCompactedStillHasItsFixedPrompt(t *testing.T) {
	c := sample.Work(1, 17)
	c.Steps[16].Compact = true
	for _, f := range formattest.All[:2] {
		data := f.Bytes(t, c)
		whole := formattest.Load(t, f, data)
		next := whole.Requests[0]
		lines := bytes.SplitAfter(data, []byte("\n"))[:whole.Items[next.Items].Line-1]
		source, err := engine.Load(f.Format, transcript.FromBytes(bytes.Join(lines, nil)), transcript.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := plan.Measure(&source.Segment); len(source.Requests) > 0 || got.Reported || got.Tokens < next.Input*99/100 || got.Tokens > next.Input*101/100 {
			t.Errorf("%s: %+v, and the next request had %d tokens", f.Name(), got, next.Input)
		}
	}
}

func TestACopyStopsJustUnderTheFloor(t *testing.T) {
	f, policy := formattest.All[0], plan.Default()
	source := formattest.Load(t, f, f.Bytes(t, sample.Work(1, 160)))
	proposal, err := source.Propose(t.Context(), policy)
	if err != nil {
		t.Fatal(err)
	}
	c, err := source.AdmitCopy(proposal.Edits, policy)
	if err != nil || c.After > policy.Floor || c.After < policy.Floor*95/100 {
		t.Errorf("%+v, %v", c, err)
	}
}
