package live

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/format/anthropic"
	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/plan/prices"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

var (
	messages = formattest.Format{Format: anthropic.Format{}, Write: sample.WriteAnthropic}
	caller   = Caller{Client: "claude", Session: "main"}
)

const stub = "File unchanged since last read. Refer to that one."

func request(t *testing.T, c sample.Conversation) *engine.Transcript {
	return formattest.Load(t, messages.Format, messages.Bytes(t, c))
}

func turnAt(minute int) Request {
	return Request{At: time.Unix(int64(minute)*60, 0), Model: "m", Pricing: prices.Table(nil).For(prices.Use{Model: "claude-opus-5"})}
}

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

// addCalls adds these calls to a conversation, one to a step, and then eight small ones.
func addCalls(c *sample.Conversation, calls ...sample.Call) {
	for n := range 8 {
		calls = append(calls, shellRun(fmt.Sprint("recent", len(c.Steps), "-", n), fmt.Sprint("echo ", n), "ok"))
	}
	for _, call := range calls {
		c.Steps = append(c.Steps, sample.Step{Calls: []sample.Call{call}})
	}
}

// marked lists the results of a body that are markers.
func marked(t *testing.T, body []byte) []string {
	sent := formattest.Load(t, messages.Format, body)
	var calls []string
	for i, item := range sent.Items {
		if item.Kind == transcript.Result && marker.Starts(sure(sent.Read(i)).Text) {
			calls = append(calls, item.ID)
		}
	}
	return calls
}

// cutAll has everything stale cut from a conversation, as when the provider finds it too long.
func cutAll(t *testing.T, editor *Editor, c sample.Conversation) Edited {
	policy, tooLong, source := plan.Default(), turnAt(1), request(t, c)
	policy.Floor = 1
	tooLong.Rejected = transcript.TooLong
	conversation := editor.Open(caller, source)
	defer conversation.Close()
	return conversation.Edit(t.Context(), source, policy, tooLong)
}

// Cutting what the agent has just fetched back makes it fetch the same output again, without end.
func TestARefetchIsKeptAndAnOrdinaryRepeatIsNot(t *testing.T) {
	header := func(id string) string { return "Chunk ID: " + id + "\nWall time: 0.1 seconds\nOutput:\n" }
	editor := NewEditor(Options{Store: new(MemoryStore)})
	var c sample.Conversation
	addCalls(&c, fileRead("cut read", "/p/a.go", prose(0)), shellRun("cut test", "make test", prose(1)), shellRun("cut cat", "cat b", header("1")+prose(2)))
	cutAll(t, editor, c)
	addCalls(&c,
		fileRead("older refetch", "/p/a.go", prose(0)), fileRead("refetch", "/p/a.go", prose(0)),
		shellRun("test again", "make test", prose(3)), shellRun("another call", "cat a.go", prose(0)),
		shellRun("cat again", "cat b", header("22")+prose(2)),
		shellRun("show", "gobstopper show 0123abcd4567", prose(4)),
		sample.Call{ID: "mcp", Tool: "mcp__gobstopper__show", Output: prose(5)},
		shellRun("mention", `grep "gobstopper show" README.md`, prose(6)),
		shellRun("never cut", "date", prose(7)), shellRun("never cut again", "date", prose(7)),
	)
	equal(t, "markers", strings.Join(marked(t, cutAll(t, editor, c).Body), ", "),
		"cut read, cut test, cut cat, older refetch, test again, another call, mention, never cut, never cut again")
}

// The model may have thought about a stub that it has seen, so changing it would lose the cache and that thinking.
func TestAStubIsGivenItsTextOnlyWhenItIsFirstSent(t *testing.T) {
	editor := NewEditor(Options{Store: new(MemoryStore)})
	var c sample.Conversation
	addCalls(&c, fileRead("a", "/p/a.go", prose(0)), fileRead("b", "/p/b.go", prose(1)))
	cutAll(t, editor, c)
	for _, call := range []sample.Call{fileRead("seen", "/p/a.go", stub), fileRead("new", "/p/b.go", stub)} {
		c.Steps = append(c.Steps, sample.Step{Calls: []sample.Call{call}})
	}
	sent := formattest.Load(t, messages.Format, cutAll(t, editor, c).Body)
	last := len(sent.Items) - 1
	equal(t, "the stub that has been answered", string(sure(sent.Read(last-2)).Text), stub)
	equal(t, "the new stub", string(sure(sent.Read(last)).Text), prose(1))
}

// panicking is a store whose reads or writes have a fault, once it is told to.
type panicking struct {
	MemoryStore
	reads, writes bool
}

func (s *panicking) AddCut(ctx context.Context, cut archive.Cut, doc transcript.Doc, originals []transcript.Original) (archive.Cut, error) {
	if s.writes {
		panic("a bug")
	}
	return s.MemoryStore.AddCut(ctx, cut, doc, originals)
}

func (s *panicking) CutsSince(context.Context, archive.News) (archive.News, error) {
	if s.reads {
		panic("a bug")
	}
	return archive.News{}, nil
}

func TestAFaultOfOursLeavesTheEarlierCuts(t *testing.T) {
	store := new(panicking)
	var notices []string
	editor := NewEditor(Options{Store: store, Notice: func(text string) { notices = append(notices, text) }})
	var c sample.Conversation
	addCalls(&c, shellRun("first", "a", prose(0)))
	cutAll(t, editor, c)
	addCalls(&c, shellRun("second", "b", prose(1)))
	store.reads, store.writes = true, true
	equal(t, "markers", strings.Join(marked(t, cutAll(t, editor, c).Body), ", "), "first")
	equal(t, "notices", strings.Join(notices, "\n"), "The archive's cuts could not all be read; those already known still apply: a fault in gobstopper: a bug\n"+
		"No new cut was made; earlier cuts still apply: a fault in gobstopper: a bug")
}

// A history that grows must come to the edits that one which is made afresh for each request recognises from the store.
func TestADryRunMakesTheEditsThatEachRequestIsSentWith(t *testing.T) {
	work := sample.Work(4, 150)
	for n := 60; n < len(work.Steps); n += 9 {
		if calls := work.Steps[n].Calls; len(calls) > 0 {
			old := work.Results()[n-50]
			calls[0] = fileRead(calls[0].ID, old.Input.Path, stub)
		}
	}
	whole := request(t, work)
	for _, strategy := range []plan.Strategy{plan.Auto, plan.Elide} {
		policy := plan.Default()
		policy.Strategy, policy.MidTurn, policy.Floor, policy.Trigger = strategy, plan.InAnyTurn, 10_000, 20_000
		dry := NewEditor(Options{Store: new(MemoryStore)}).Open(caller, whole)
		run := sure(dry.DryRun(whole, policy))
		sending := NewEditor(Options{Store: new(MemoryStore)}).Open(caller, whole)
		for n := 1; n <= len(work.Steps); n++ {
			start := work
			start.Steps = work.Steps[:n]
			source := request(t, start)
			edited := sending.Edit(t.Context(), source, policy, turnAt(n))
			sending.Record(edited.Receipt, transcript.Answer{})
			dry.Record(sure(run.Next(t.Context(), len(source.Items), source.Messages, turnAt(n))).Receipt, transcript.Answer{})

			var want []byte
			if run.history.isEdited() {
				cut := sure(source.Admit(engine.Request{Policy: policy, Prior: run.history.edits}))
				want = sure(cut.Spliced(t.Context()))
			}
			if !bytes.Equal(edited.Body, want) {
				t.Fatalf("%s: request %d is sent as %d bytes, and the dry run's edits give %d that differ", strategy, n, len(edited.Body), len(want))
			}
		}
		equal(t, "several cuts", dry.editor.Totals().Cuts > 4, true)
		equal(t, "thinking was withheld", len(run.history.edits.Withhold) > 0, true)
		equal(t, "a stub was restored", len(run.history.edits.Restored) > 0, true)
	}
}

type unreadable struct{ io.ReaderAt }

var errDisk = errors.New("the disk failed")

func (unreadable) ReadAt([]byte, int64) (int, error) { return 0, errDisk }

func TestADryRunReportsADocumentThatCanNoLongerBeRead(t *testing.T) {
	whole := request(t, sample.Work(1, 3))
	run := sure(NewEditor(Options{Store: new(MemoryStore)}).Open(caller, whole).DryRun(whole, plan.Default()))
	whole.Doc.ReaderAt = unreadable{}
	_, err := run.Next(t.Context(), len(whole.Items), whole.Messages, turnAt(1))
	equal(t, "the error is the disk's", errors.Is(err, errDisk), true)
}

func TestCountedCallIDsAreToldFromRandomOnes(t *testing.T) {
	for id, want := range map[string]bool{
		"toolu_01AbCdEfGh2JkLmN3pQrStUv": true, "call_x7Kq9Zt2Lm4Pw8Rb1Yc5": true,
		"functions.read:12": false, "call_0000000000000000017": false, "": false,
	} {
		equal(t, id, isRandom(id), want)
	}
}
