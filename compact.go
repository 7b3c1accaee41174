package gobstopper

import (
	"context"
	"errors"
	"io"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Archive keeps the originals of sessions. The archive subpackage has the one that the gobstopper
// command reads, which is where the markers of the "auto" strategy send the agent.
type Archive interface {
	// Keep returns an id for the snapshot, and only once it is durable. If it fails, no copy is published.
	Keep(ctx context.Context, snapshot Snapshot) (id string, err error)
}

// Snapshot is a session as it was before a cut.
type Snapshot struct {
	// Client names the program that wrote the session, such as "claude" or "codex".
	Client    string
	SessionID string
	Path      string
	// Source gives the exact bytes of the session's file, until Keep returns.
	Source io.Reader
}

// Copy is what [Compact] made.
type Copy struct {
	// Path is empty if no copy was written: there was nothing to cut, or the plan is one control.
	Path      string
	SessionID string
	// Snapshot is the id that the archive gave the original, or empty if there was nothing to cut.
	Snapshot string
	// Resume is the command, to be run in Dir, that resumes the copy or performs the control. It is nil if there is none.
	Resume []string
	Dir    string
	// Then is what to type once that command runs, if anything.
	Then string
	// Notices are sentences for the user.
	Notices []string
}

// Compact applies a plan: it gives the session to the archive, and then publishes a smaller copy at out or,
// if that is empty, where the client will find it. It never writes the source and never replaces a file.
// With no edits, or with settings that are not enabled, it does nothing and returns the zero Copy.
//
// The plan is checked against the session as it is now. If it breaks a rule, the error is a [*Refusal].
func Compact(ctx context.Context, plan Plan, archive Archive, out string) (Copy, error) {
	if archive == nil {
		return Copy{}, errors.New("a copy needs an archive for its original")
	}
	s, policy, err := open(ctx, plan.Session, plan.Settings, transcript.Options{Past: true})
	if err != nil {
		return Copy{}, err
	}
	defer s.Close()
	if len(plan.Edits) == 0 || !policy.Enabled {
		return Copy{}, nil
	}
	edits := convert(plan.Edits, func(e Edit) transcript.Edit {
		return transcript.Edit{Op: transcript.Op(e.Op), Calls: e.Calls, Text: e.Text}
	})
	planned, err := s.Plan(ctx, session.PlanRequest{Policy: policy, Given: &engine.Proposal{Edits: edits}})
	if err != nil {
		return Copy{}, publicError(err)
	}
	made, err := s.Apply(ctx, planned.Compaction, hostArchive{archive}, out)
	if err != nil {
		return Copy{}, publicError(err)
	}
	return Copy{
		Path: made.Path, SessionID: made.ID, Snapshot: made.Snapshot,
		Resume: made.Resume, Dir: s.Dir(), Then: made.Then, Notices: made.Notices,
	}, nil
}

// hostArchive lets a session be kept in a host's archive.
type hostArchive struct{ Archive }

func (h hostArchive) Keep(ctx context.Context, s transcript.Snapshot) (string, error) {
	ctx, source := session.AttachSnapshot(ctx, s)
	return h.Archive.Keep(ctx, Snapshot{Client: s.Client, SessionID: s.Meta.ID, Path: s.Path, Source: source})
}
