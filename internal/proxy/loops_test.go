package proxy

import (
	"context"
	"slices"
	"testing"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/standin"
)

const stub = "Wasted call — file unchanged since your last Read. Refer to that earlier tool_result instead."

func (a *agent) lastResult() string {
	results := a.last().Only(standin.ToolResult)
	return results[len(results)-1].Text
}

// The client answers a repeated read with a stub, since it can't know that the first one was cut.
func TestAStubThatPointsAtACutResultGetsItsText(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := cutOnce(w, w.start())
	a.via.set(never)
	equal(t, "a stub for a result that is whole", a.call("Read", fileInput(a.files-1), stub).finish().lastResult(), stub)
	equal(t, "a stub for one that is cut", a.say("Look again").call("Read", fileInput(2), stub).finish().lastResult(), fileText(2))
	a.via.stop()
	a.via = w.start().set(never)
	equal(t, "a stub for the stub that was given its text", a.say("Again").call("Read", fileInput(2), stub).finish().lastResult(), stub)
	equal(t, "changes of the prefix", breaks(a.sent), 1)

	a.messages = slices.Delete(a.messages, 1, 11) // as a compaction that keeps the tail does
	equal(t, "with the first read gone", slices.ContainsFunc(a.say("Go on").finish().last(), func(b standin.Block) bool { return b.Text == fileText(2) }), true)

	store := sure(archive.OpenReadOnly(w.dir))
	defer func() { _ = store.Close() }()
	equal(t, "problems in the archive", len(sure(store.Check(context.Background())).Problems), 0)
}

func TestANewCutLeavesTheReadsThatStubsPointAt(t *testing.T) {
	t.Parallel()
	for _, name := range []plan.Strategy{plan.Auto, plan.Elide} {
		w := newWorld(t)
		a := w.agent(w.start().set(never), "main").read(22).call("Read", fileInput(0), stub).call("Read", fileInput(1), stub)
		a.via = w.start().set(strategy(name))
		results := a.finish().last().Only(standin.ToolResult)
		equal(t, "the read behind a stub that the model has seen", results[0].Text, fileText(0))
		equal(t, "the read behind the stub that comes with the cut", results[1].Text, fileText(1))
		equal(t, "markers on the next read", markers(results[2:3]), 1)
		equal(t, "the stubs", results[22].Text+results[23].Text, stub+stub)
		equal(t, "changes of the prefix", breaks(a.say("Go on").read(2).sent), 1)
	}
}

// After a rewind the read that a stub points at may be gone, and what the archive has of that file may be out of date.
func TestAStubWhoseReadWasRewoundIsLeftAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := cutOnce(w, w.start())
	a.messages = a.messages[:1+2*2]
	equal(t, "the stub", a.say("Again").call("Read", fileInput(5), stub).finish().lastResult(), stub)
}

// An agent whose fetch of a cut output is cut in its turn fetches it for ever.
func TestWhatTheAgentFetchesAgainStaysAndStatusSaysSo(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := cutOnce(w, w.start())
	a.call("Bash", `{"command":"gobstopper show 0123456789abcdef"}`, fileText(0))
	a.call("mcp__gobstopper__show", `{"ref":"0123456789abcdef"}`, fileText(1)).call("Read", fileInput(2), fileText(2))
	fetched := len(a.sent)
	results := a.read(30).last().Only(standin.ToolResult)
	equal(t, "markers on the three fetches", markers(results[fetched-3:fetched]), 0)
	equal(t, "a later result was cut", markers(results[fetched:]) > 0, true)
	contains(t, a.via.conversations()[0].Caution, "cutting less: the agent fetched 3 cut outputs again")
}
