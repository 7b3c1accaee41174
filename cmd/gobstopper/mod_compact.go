package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/client/compaction"
	"github.com/gobstopper/gobstopper/internal/live"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// compactAnswer is the type Compaction in the plugin's register.js.
type compactAnswer struct {
	compaction.Answer
	Notice string `json:"notice,omitzero"`
}

// compact answers with markers in the place of a summary, or else takes a snapshot and lets Claude Code go ahead.
func (m *mod) compact() error {
	var event compaction.Event
	if err := m.read(&event); err != nil {
		return err
	}
	answer, err := m.planCompaction(event)
	if err != nil {
		logToRunLog(m.cmd, "claude %q: No cut took the place of its summary: %v", event.Session, err)
	}
	if answer.GoesAhead() {
		if err := m.snapshot(event.Session); err != nil {
			logToRunLog(m.cmd, "claude %q: It was not archived before its summary: %v", event.Session, err)
		}
	}
	reply := compactAnswer{Answer: answer}
	if cut := answer.Cut; cut != nil {
		reply.Notice = fmt.Sprintf("cut %s in place of a summary, from about %s to %s tokens (/gobstopper)",
			termtext.Plural(cut.Results, "old tool output"), termtext.Count(cut.Before), termtext.Count(cut.After))
	}
	return m.answer(reply)
}

func (m *mod) planCompaction(event compaction.Event) (compaction.Answer, error) {
	if err := m.flags.load(); err != nil {
		return compaction.Answer{}, err
	}
	settings, err := m.flags.settings("claude")
	if err != nil || *m.flags.shadow {
		return compaction.Answer{}, err
	}
	store := archive.NewReopener(archive.DefaultDir)
	defer func() { _ = store.Close() }() // what was stored is already durable
	editor := live.NewEditor(live.Options{Store: store, Notice: func(text string) { logToRunLog(m.cmd, "%s", text) }})
	compactor := compaction.Compactor{Editor: editor, Policy: settings.Policy, Judge: settings.Judge.New(""), Dir: m.process.Dir}
	return compactor.Answer(m.cmd.Context(), event)
}

func (m *mod) snapshot(id string) error {
	wanted, err := m.archivesUnasked("claude")
	if err != nil || !wanted {
		return err
	}
	ctx, cancel := context.WithTimeout(m.cmd.Context(), hookTimeout)
	defer cancel()
	entries, findErr := m.homes.FindOf("claude")
	unread, err := m.archiveUnasked(ctx, slices.DeleteFunc(entries, func(e session.Entry) bool { return e.ID != id }))
	return errors.Join(findErr, unread, err)
}
