package main

import (
	"context"
	"fmt"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/client/compaction"
	"github.com/gobstopper/gobstopper/internal/live"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// compactAnswer is the type Compaction in the plugin's compact.js.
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
		if err := m.snapshot(event.Path); err != nil {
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

func (m *mod) snapshot(path string) error {
	wanted, err := m.archivesUnasked("claude")
	if err != nil || !wanted || path == "" {
		return err
	}
	ctx, cancel := context.WithTimeout(m.cmd.Context(), hookTimeout)
	defer cancel()
	entry, err := m.resolve(path)
	if err != nil {
		return err
	}
	unread, err := m.archiveUnasked(ctx, []session.Entry{entry})
	if err != nil {
		return err
	}
	return unread
}
