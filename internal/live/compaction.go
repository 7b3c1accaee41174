package live

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/engine/judge"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/savings"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// A client that is about to have a model summarise its history can be given that history with markers instead. The client
// then keeps the markers itself, so unlike a proxy's cut this one is made once, and no later request is edited for it.

// Compaction is what a client knows of a history that it is about to compact.
type Compaction struct {
	At    time.Time
	Size  plan.ClientSize
	Judge judge.Judge
}

// CompactionCut is a cut that frees enough to take the place of a summary.
type CompactionCut struct {
	// Before and After are estimates of the prompt's size.
	Before, After int64
	Results       int

	conversation *Conversation
	transcript   *engine.Transcript
	cut          *engine.Cut
	at           time.Time
}

// PlanCompaction returns the cut for a history that the client is about to compact, or nil if none frees enough.
// It stores nothing.
func (c *Conversation) PlanCompaction(ctx context.Context, t *engine.Transcript, policy plan.Policy, request Compaction) (*CompactionCut, error) {
	if !policy.Enabled || policy.Strategy == plan.Native {
		return nil, nil
	}
	state := c.current(patient(ctx, patience))
	size := plan.MeasureCompaction(t.Items, &state.Planner, t.Meta.Model, request.Size)
	policy = size.Policy(policy)
	choice, err := t.Choose(policy)
	if err != nil {
		return nil, err
	}
	bars, err := c.editor.store.Bars(patient(ctx, savePatience))
	if err != nil || bars.HasSession(c.name.Session, "") {
		return nil, err
	}
	if choice, err = withoutErased(t, bars, choice); err != nil {
		return nil, err
	}
	if choice, _, err = t.Review(ctx, request.Judge, choice, policy); err != nil {
		return nil, err
	}
	cut, err := t.Admit(engine.Request{Edits: t.Edits(choice, policy), Policy: policy})
	if err != nil {
		return nil, err
	}
	markers := cut.Elided()
	after := size.Whole
	for _, r := range markers {
		after = limits.Sub(after, size.Rate.Saving(&t.Items[r.Item], int64(len(r.Text))))
	}
	if len(markers) == 0 || !size.IsRoomy(after) {
		return nil, nil
	}
	return &CompactionCut{Before: size.Before, After: after, Results: len(markers), conversation: c, transcript: t, cut: cut, at: request.At}, nil
}

// Commit takes the cut through the rest of the engine's pipeline. accept is given the edited document before
// the originals are stored, and may refuse it. The client may have that document once Commit has succeeded.
func (c *CompactionCut) Commit(ctx context.Context, accept func(edited []byte) error) error {
	return c.cut.Commit(ctx, nil, &compactedHistory{cut: c, accept: accept})
}

// compactedHistory is the [engine.Destination] of a [CompactionCut].
type compactedHistory struct {
	bytes.Buffer
	cut    *CompactionCut
	accept func(edited []byte) error
}

// Written implements [engine.Destination].
func (h *compactedHistory) Written() (transcript.Doc, error) {
	return transcript.FromBytes(h.Bytes()), nil
}

// Archive implements [engine.Destination]. The record's position is that of no request, so that no proxy applies it.
func (h *compactedHistory) Archive(ctx context.Context, originals []transcript.Original) error {
	if err := h.accept(h.Bytes()); err != nil {
		return err
	}
	c := h.cut
	for n, r := range c.cut.Elided() {
		output, err := c.transcript.Read(r.Item)
		if err != nil {
			return err
		}
		originals[n].Bare = output.Bare()
		originals[n].Subject = c.transcript.Subject(r.Item)
	}
	sum := sha256.Sum256(h.Bytes())
	record := archive.Cut{
		Conversation: c.conversation.name, At: c.at, Position: transcript.Position(sum[:len(transcript.Position{})]),
		Model: c.transcript.Meta.Model, Reason: c.reason(),
	}
	_, err := c.conversation.editor.store.AddCut(patient(ctx, savePatience), record, c.transcript.Doc, originals)
	return err
}

func (c *CompactionCut) reason() string {
	return fmt.Sprintf("the client was about to summarise a context of %d tokens", c.Before)
}

// Publish implements [engine.Destination]. The caller hands the history over, so this only counts the cut.
func (h *compactedHistory) Publish(ctx context.Context) error {
	c := h.cut
	c.conversation.change(func(s *state, counts *Counts) {
		s.LastCut = &LastCut{At: c.at, Results: c.Results, Reason: c.reason(), ReplacedSummary: true}
		s.touch(c.at)
		counts.add(Counts{Cuts: 1, Elided: c.Results, SummariesReplaced: 1})
	})
	editor := c.conversation.editor
	editor.ledger.Add(c.conversation.name, c.at, savings.Account{Counts: savings.Counts{Cuts: 1, CompactionsReplaced: 1}})
	if err := editor.saveAll(patient(ctx, patience)); err != nil {
		editor.notice("The conversation's counts could not be saved: %v", err)
	}
	return nil
}
