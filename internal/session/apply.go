package session

import (
	"context"
	"errors"
	"slices"

	"github.com/gobstopper/gobstopper/internal/admit"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Apply archives the session and writes the copy that an admitted plan describes. For a control it writes
// no copy: the result has no Path, and its Resume is the command that does the rest.
func (s *Session) Apply(ctx context.Context, compaction *engine.Compaction, store Store, out string) (*Copy, error) {
	if compaction.Control() == "" {
		return s.WriteCopy(ctx, compaction, store, out)
	}
	argv, then := s.controlCommand(compaction.Control())
	made := &Copy{ID: s.Meta.ID, Resume: argv, Then: then}
	if out != "" {
		made.Notices = append(made.Notices, "This plan makes no copy, so nothing was written to "+out)
	}
	if s.Resume() == nil {
		made.Notices = append(made.Notices, "The client looks only in its own folder: the command works once the session is there.")
	}
	var err error
	made.Snapshot, err = s.Archive(ctx, store)
	return made, err
}

// controlCommand returns the command that performs an admitted provider control or cache edit, and what to type once it runs.
func (s *Session) controlCommand(op transcript.Op) (argv []string, then string) {
	if op == transcript.OpProviderCompact {
		return s.Compact()
	}
	argv = s.Resume() // it may start by setting the client's folder, which run needs too
	return slices.Insert(argv, slices.Index(argv, "claude"), "gobstopper", "run", "--strategy", string(plan.Server), "--"), ""
}

// RefusesControl reports whether err refuses a control because the session's client can't perform it.
// A strategy that writes a copy would still work.
func RefusesControl(err error) bool {
	refusal, ok := errors.AsType[*admit.Refusal](err)
	return ok && (refusal.Rule == admit.AnthropicOnly || refusal.Rule == admit.Resumable)
}
