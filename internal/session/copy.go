package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/fileio"
	"github.com/gobstopper/gobstopper/internal/protocol"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// ErrNoPlace refuses a copy that no client would look for, where no path was given for it.
// The caller ends the sentence with its own way to give one.
var ErrNoPlace = errors.New("say where it goes")

// Store keeps snapshots.
type Store interface {
	// Keep returns the snapshot's id once all of it is durable.
	Keep(ctx context.Context, snapshot transcript.Snapshot) (string, error)
}

// Copy is a published copy of a session.
type Copy struct {
	ID, Title, Path string
	// Snapshot is the id under which the source was archived.
	Snapshot string
	// Resume is the command that opens the copy, or nil if there is none; Notices then say why.
	Resume []string
	// Then is what to type once that command runs, if anything.
	Then    string
	Notices []string
}

// Archive stores the session as it is, and returns the snapshot's id. The markers of its copies resolve from then on.
func (s *Session) Archive(ctx context.Context, store Store) (string, error) {
	return s.ArchiveStamped(ctx, store, transcript.Stamp{})
}

// ArchiveStamped is Archive, with the stamp that [Homes.Stamp] gave before the session was opened.
func (s *Session) ArchiveStamped(ctx context.Context, store Store, stamp transcript.Stamp) (string, error) {
	snapshot, err := s.Snapshot()
	if err != nil {
		return "", err
	}
	if len(s.Findings.Fatal()) == 0 { // a fork's missing parent may come back, which no stamp would show
		snapshot.Stamp = stamp
	}
	return s.Keep(ctx, store, snapshot)
}

// Keep stores a snapshot of the session, and makes sure that the session was not rewritten meanwhile.
func (s *Session) Keep(ctx context.Context, store Store, snapshot transcript.Snapshot) (string, error) {
	id, err := store.Keep(ctx, snapshot)
	if err != nil {
		return "", fmt.Errorf("can't archive the original: %w", err)
	}
	return id, s.Unchanged()
}

// WriteCopy archives the session and publishes its compacted copy, at out or else where the client will find it.
// If it fails there is no copy. The source is never written.
func (s *Session) WriteCopy(ctx context.Context, compaction *engine.Compaction, store Store, out string) (*Copy, error) {
	now := time.Now()
	id, usual, err := s.client.place(s, now)
	if err != nil {
		return nil, err
	}
	if out == "" && usual == "" {
		return nil, fmt.Errorf("%s; %w", s.ExportOnly(), ErrNoPlace)
	}
	made := &Copy{ID: id, Title: copyTitle(s.Meta.Title, now), Path: fileio.Absolute(cmp.Or(out, usual))}
	if out == "" {
		if err := os.MkdirAll(filepath.Dir(usual), 0o700); err != nil {
			return nil, err
		}
	}
	draft, err := fileio.NewDraft(made.Path)
	if err != nil {
		return nil, err
	}
	defer draft.Discard()
	published := make(chan struct{})
	defer close(published)
	to := &destination{Draft: draft, session: s, store: store, made: made, published: published}
	if err := compaction.Copy(ctx, made.ID, made.Title, now, to); err != nil {
		return nil, fmt.Errorf("%s: %w", s.Path, err)
	}
	protocol.Step("session.WriteCopy")
	if out == "" {
		if err := s.client.register(transcript.Copy{ID: id, Title: made.Title, Now: now}); err != nil {
			made.Notices = append(made.Notices, "The copy could not be given its title: "+err.Error())
		}
	}
	made.Resume = s.resume(id, made.Path)
	switch {
	case s.Meta.Subagent:
		made.Notices = append(made.Notices, "This is a subagent's transcript: its copy can't be resumed alone.")
	case usual == "":
		made.Notices = append(made.Notices, "Note that "+s.ExportOnly()+".")
	case made.Resume == nil && s.Client() == (claudeClient{}).name():
		made.Notices = append(made.Notices, "Claude Code opens only a file whose name ends in .jsonl: to resume the copy, move it to "+usual)
	case made.Resume == nil:
		made.Notices = append(made.Notices, "The client looks only in its own folder: to resume the copy, move it to "+usual)
	}
	return made, nil
}

var titleSuffix = regexp.MustCompile(` ?\(gobstopper [0-9: -]+\)$`)

// Copied says that a session is a copy, and of which session if that is known.
type Copied struct {
	IsCopy bool
	Source string
}

// IsCopyTitle reports whether a title is one that a copy was given.
func IsCopyTitle(title string) bool { return titleSuffix.MatchString(title) }

// IsCopy reports whether apply wrote the session. Without the archive, its title or its usage shows that.
func (s *Session) IsCopy() bool {
	return s.Copied.IsCopy || IsCopyTitle(s.Meta.Title) || s.LastRewritten() >= 0 && s.LastRewritten() == len(s.Requests)-1
}

// copyTitle tells a copy from its source, and from the source's other copies.
func copyTitle(title string, now time.Time) string {
	return strings.TrimSpace(titleSuffix.ReplaceAllString(title, "") + now.Format(" (gobstopper 2006-01-02 15:04)"))
}

// destination is the [engine.Destination] of a copy: a draft file, and the store for its original.
type destination struct {
	*fileio.Draft
	session *Session
	store   Store
	made    *Copy
	// published is closed when WriteCopy returns.
	published <-chan struct{}
}

func (d *destination) Written() (transcript.Doc, error) {
	info, err := d.Stat()
	if err != nil {
		return transcript.Doc{}, err
	}
	return transcript.Doc{ReaderAt: d.File, Size: info.Size()}, nil
}

func (d *destination) Archive(ctx context.Context, originals []transcript.Original) error {
	snapshot, err := d.session.Snapshot()
	if err != nil {
		return err
	}
	snapshot.Originals = originals
	snapshot.CopyID = d.made.ID
	snapshot.CopyPath = d.made.Path
	snapshot.Published = d.published
	d.made.Snapshot, err = d.session.Keep(ctx, d.store, snapshot)
	return err
}

func (d *destination) Publish(ctx context.Context) error {
	protocol.Step("session.Publish")
	if err := ctx.Err(); err != nil {
		return err
	}
	return d.Commit()
}
