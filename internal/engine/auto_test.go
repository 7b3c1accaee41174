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
	source := withCalls(t, shellRun("test", "make lint", prose(0)+"pkg/tax.go:3: error: knownName needs roundHalf\nsee otherName\n"+reminder))
	policy := plan.Default()
	policy.Floor, policy.MinSavings = 1024, 0
	elided := compaction(t, source, policy).Elided()[0]
	output, _ := source.Read(elided.Item)
	want := marker.WithRef(int64(len(output.Text)), output.Hash()) +
		` | first error "pkg/tax.go:3: error: knownName needs roundHalf"; names: otherName` + "\n\n" + reminder
	if elided.Text != want || !strings.Contains(want, "Files are intact") {
		t.Errorf("got  %s\nwant %s", elided.Text, want)
	}
}

func TestOutlinesStayWithinWhatThePlannerAllowed(t *testing.T) {
	var calls []sample.Call
	for n, size := range []int{501, 600, 1000, 5000, 60_000, 550, 9000} {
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
		if outline := int64(len(r.Text)) - marker.WithRefLen(item.Bytes); outline > min(1000, max(item.Bytes/3, 240)) || item.Bytes >= 1000 && outline < 50 {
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

func TestInstructionsAndReportsAreNotStale(t *testing.T) {
	tool := func(id, name, output string) sample.Call {
		return sample.Call{ID: id, Tool: name, Input: sample.Input{Pattern: "x"}, Output: output}
	}
	const task = "<retrieval_status>success</retrieval_status>\n<task_type>local_%s</task_type>\n<status>%s</status>\n"
	failed := shellRun("failed", "cat /p/AGENTS.md; false", prose(4))
	failed.Failed = true
	source := withCalls(t,
		shellRun("old-part", "sed -n 1,50p /p/AGENTS.md", prose(0)),
		shellRun("two-files", "cat /p/AGENTS.md /p/web/AGENTS.md", prose(1)),
		fileRead("old-whole", "/p/AGENTS.md", prose(2)),
		shellRun("newest-whole", "cat /p/AGENTS.md", prose(3)),
		failed,
		shellRun("later-part", "head /p/AGENTS.md", prose(5)),
		shellRun("small", "cat /p/AGENTS.md", "No such file"),
		tool("old-skill", "skill", prose(6)),
		tool("skill", "skill", prose(7)),
		tool("report", "Agent", prose(8)),
		tool("repeated-report", "wait_agent", prose(9)),
		tool("its-repeat", "close_agent", prose(9)),
		tool("unfinished", "TaskOutput", fmt.Sprintf(task, "agent", "running")+prose(10)),
		tool("finished", "TaskOutput", fmt.Sprintf(task, "agent", "completed")+prose(11)),
		tool("command", "TaskOutput", fmt.Sprintf(task, "bash", "completed")+prose(12)),
	)
	if got := proposed(t, source, plan.Measure(&source.Segment).Tokens-1024); got != "old-part old-whole old-skill repeated-report unfinished command" {
		t.Errorf("auto cuts %q", got)
	}
	policy := plan.Default()
	policy.Strategy, policy.Trigger, policy.Floor = plan.Elide, 2000, 1024
	if proposal, _ := source.Propose(t.Context(), policy); len(proposal.Edits[0].Calls) != 14 {
		t.Errorf("elide cuts only %q", proposal.Edits[0].Calls)
	}
}

func TestACopyDoesNotCountTheThinkingThatItWithholds(t *testing.T) {
	c, f := sample.Work(1, 60), formattest.All[0]
	sizes := func() (before, after int64, elided int) {
		source := formattest.Load(t, f, f.Bytes(t, c))
		proposal, _ := source.Propose(t.Context(), plan.Default())
		cut, err := source.AdmitCopy(proposal.Edits, plan.Default())
		if err != nil {
			t.Fatal(err)
		}
		return cut.Before, cut.After, len(cut.Elided())
	}
	before, after, elided := sizes()
	for i := range c.Steps {
		c.Steps[i].Thinking, c.Steps[i].ThinkingTokens = "Hm.", 2000
	}
	if b, a, e := sizes(); b < before+100_000 || a < after*9/10 || a > after*11/10 || e > elided+5 {
		t.Errorf("%d to %d tokens by %d markers, and with thinking %d to %d by %d", before, after, elided, b, a, e)
	}
}

func TestARelativeNameDoesNotMakeTwoFilesOne(t *testing.T) {
	source := withCalls(t,
		shellRun("root", "cat AGENTS.md", prose(0)), shellRun("move", "cd web", ""),
		shellRun("web", "cat AGENTS.md", prose(1)), shellRun("web-again", "cat AGENTS.md", prose(1)+"a new rule"),
	)
	if got := proposed(t, source, plan.Measure(&source.Segment).Tokens-1024); got != "web" {
		t.Errorf("auto cuts %q", got)
	}
}
