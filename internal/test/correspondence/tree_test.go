package correspondence

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/live"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// treeCase is one run of the model's state machine.
type treeCase struct{ Events []event }

// event is one of the model's. Its lists hold the ids of records.
type event struct {
	Op     string
	Branch int
	// Records are those that a branch grows by, Length is what a rewind leaves, and Output the text that is erased.
	Records        records
	Length, Output int

	// The rest is for a request. Over is how many tokens it is over the floor.
	Over              int64
	TooLong, Writable bool
	Verdict           string
	// Wanted is how many results the planner would take, and Picks are those of the new cut.
	Wanted int
	Picks  []int
	// Tries are the prompts that the provider gets, and Stored the texts in the archive when the first is sent.
	Tries  []fates
	Stored []int
}

const refusesAll = "refuses all"

func (c *treeCase) traits() map[string]bool {
	traits := map[string]bool{}
	note := func(trait string, holds bool) { traits[trait] = traits[trait] || holds }
	// since holds the ops that have come since the last request, and markers how many each branch was last sent with.
	since := map[string]bool{}
	markers := map[int]int{}
	branches, cuts := 1, 0
	// The last, empty request has every trait listed.
	for _, e := range append(slices.Clone(c.Events), event{Op: "request", Branch: -1, Writable: true, Tries: []fates{{}}}) {
		if e.Op == "fork" {
			markers[branches] = markers[e.Branch]
			branches++
		}
		if e.Op != "request" {
			since[e.Op] = true
			continue
		}
		first, last := e.Tries[0], e.Tries[len(e.Tries)-1]
		earlier := len(first.Markers) - len(e.Picks)
		note("cut", len(e.Picks) > 0)
		note("cut after a cut", len(e.Picks) > 0 && earlier > 0)
		note("cut for a request that is too long", len(e.Picks) > 0 && e.TooLong)
		note("cut that is put off", e.Wanted > 0 && len(e.Picks) == 0 && e.Writable)
		note("cut that can't be stored", e.Wanted > 0 && !e.Writable)
		note("withheld thinking", len(first.Withheld) > 0)
		note("fork that keeps its parent's cuts", since["fork"] && earlier > 0)
		note("history that another's cut does not reach", branches > 1 && cuts > 0 && e.Branch >= 0 && earlier == 0 && e.Wanted > 0)
		note("rewind to before a cut", since["rewind"] && earlier < markers[e.Branch])
		note("restart with earlier cuts", since["restart"] && earlier > 0)
		note("take-back", len(e.Tries) > 1 && e.Verdict != refusesAll)
		note("take-back that leaves an earlier cut", len(e.Tries) > 1 && e.Verdict != refusesAll && len(last.Markers) > 0)
		note("refusal that is not for a cut", len(e.Tries) > 1 && e.Verdict == refusesAll)
		note("originals that are stored again", since["lose"] && earlier > 0 && len(e.Stored) > len(e.Picks))
		note("marker of an erased output", since["erase"] && earlier > len(e.Stored))
		cuts += len(e.Picks)
		markers[e.Branch] = len(last.Markers)
		clear(since)
	}
	return traits
}

// onDisk is how many of the cases also run on the real archive, whose writes take most of their time.
const onDisk = 40

func checkTrees(t *testing.T, format formattest.Format, cases []treeCase) {
	each(t, cases, func(c *treeCase) error { return c.check(t, format, newMemoryArchive()) })
	each(t, cases[:onDisk], func(c *treeCase) error {
		store := newDiskArchive(t)
		defer store.close()
		if err := c.check(t, format, store); err != nil {
			return fmt.Errorf("with the real archive: %w", err)
		}
		return nil
	})
}

// world is the product's side of a case: the real editor, between a client and a provider that do as the events say.
type world struct {
	t        *testing.T
	format   formattest.Format
	store    *switchable
	editor   *live.Editor
	branches []records
	// results holds every result so far by its id.
	results map[int]record
	now     time.Time
	// killed is set if each editor is killed before it has saved its conversations' states.
	killed bool
}

func (c *treeCase) check(t *testing.T, format formattest.Format, store testArchive) error {
	w := &world{t: t, format: format, store: &switchable{testArchive: store}, branches: []records{nil}, results: map[int]record{}, now: time.Unix(0, 0)}
	w.killed = len(c.Events)%2 == 1
	w.editor = live.NewEditor(live.Options{Store: w.store})
	for n, e := range c.Events {
		w.now = w.now.Add(time.Second)
		if err := w.step(&e); err != nil {
			return fmt.Errorf("event %d (%s): %w", n+1, e.Op, err)
		}
	}
	return nil
}

func (w *world) step(e *event) error {
	switch e.Op {
	case "grow":
		w.branches[e.Branch] = slices.Concat(w.branches[e.Branch], e.Records)
		for _, r := range e.Records {
			if r.kind == transcript.Result {
				w.results[r.id] = r
			}
		}
	case "fork":
		w.branches = append(w.branches, w.branches[e.Branch])
	case "rewind":
		w.branches[e.Branch] = w.branches[e.Branch][:e.Length]
	case "restart":
		if !w.killed {
			stopped, stop := context.WithCancel(w.t.Context())
			stop()
			w.editor.KeepSaved(stopped)
		}
		w.editor = live.NewEditor(live.Options{Store: w.store})
	case "lose":
		return w.store.lose(w.t.Context())
	case "erase":
		return w.store.erase(w.t.Context(), w.results[e.Output].output())
	case "request":
		return w.request(e)
	default:
		return errors.New("the model has no such event")
	}
	return nil
}

// request does what the proxy does with a request and with the provider's verdict.
func (w *world) request(e *event) error {
	history := w.branches[e.Branch]
	body := w.format.Bytes(w.t, history.conversation())
	source := formattest.Load(w.t, w.format.Format, body)
	// Every other fork has a session of its own. The rest have their parent's, as a subagent does.
	conversation := w.editor.Open(live.Caller{Client: "client", Session: fmt.Sprint("session", e.Branch/2)}, source)
	defer conversation.Close()
	binds := source.Meta.Thinking == transcript.ThinkingBound
	w.store.readOnly = !e.Writable
	defer func() { w.store.readOnly = false }()
	policy := w.policy(e, source)
	try := func(rejected transcript.Rejection, want fates) (live.Edited, error) {
		request := live.Request{At: w.now, Rejected: rejected, Model: source.Meta.Model, BindsThinking: binds}
		edited := conversation.Edit(w.t.Context(), source, policy, request)
		if !binds {
			want.Withheld = nil
		}
		sent := body
		if edited.Body != nil {
			sent = edited.Body
		}
		return edited, sameRequest(w.t, w.format, sent, history.sent(want, markerWithRef))
	}

	rejected := transcript.NotRejected
	if e.TooLong {
		rejected = transcript.TooLong
	}
	edited, err := try(rejected, e.Tries[0])
	if err := errors.Join(err, w.checkOriginals(e)); err != nil {
		return err
	}
	if len(e.Tries) > 1 && !edited.Untried {
		return errors.New("the editor has no untried cut, and the model has")
	}
	if len(e.Tries) > 1 || e.Verdict == refusesAll && edited.Untried {
		if edited, err = try(transcript.Unexplained, e.Tries[len(e.Tries)-1]); err != nil {
			return fmt.Errorf("in the second try: %w", err)
		}
	}
	if e.Verdict != refusesAll {
		conversation.Record(edited.Receipt, transcript.Answer{})
	}
	return nil
}

// policy puts the floor where the event has it. The request has no prices, so a cut is due whenever it is over the floor.
func (w *world) policy(e *event, source *engine.Transcript) plan.Policy {
	policy := plan.Default()
	policy.MinSavings, policy.MinInterval, policy.MidTurn, policy.Floor = 0, 0, plan.InAnyTurn, 0
	if e.TooLong {
		return policy
	}
	var bytes int64
	for _, item := range source.Items {
		if item.Kind != transcript.Thinking {
			bytes += item.Sent
		}
	}
	for _, id := range e.Tries[0].Markers {
		if size := int64(w.results[id].size); !slices.Contains(e.Picks, id) {
			bytes -= size - marker.WithRefLen(size)
		}
	}
	policy.Floor = plan.PlainRate.Text(bytes) - e.Over
	return policy
}

// checkOriginals follows the marker of every large result so far. Exactly those that the model has stored must lead to their text.
func (w *world) checkOriginals(e *event) error {
	for id, r := range w.results {
		if r.size <= plan.SmallResult || r.textOf != id {
			continue
		}
		want := r.output()
		got, err := w.store.OutputByHash(w.t.Context(), want.Hash())
		if err != nil && !errors.Is(err, archive.ErrNotFound) {
			return err
		}
		if has := bytes.Equal(got.Text, want.Text); has != slices.Contains(e.Stored, id) {
			return fmt.Errorf("that the archive has the text of result %d is %t, and the model has stored %v", id, has, e.Stored)
		}
	}
	return nil
}
