package search

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// What was cut from a session is seldom stored under its own id. A copy's outputs are in the snapshot
// that it was made from, and a fork's in its parent's cuts or snapshots. A scope follows those links.

// Scope is the part of the archive that belongs to one session.
type Scope struct {
	archive.Session
	// sources are the ids of the snapshot that it is a copy of, of the one that that is a copy of, and so on.
	sources []string
	// cuts are the proxy's cuts that it relies on, whoever made them.
	cuts []int64
	// markers gives the refs in its saved file, each with its call, and holders the stored files that have their outputs.
	markers map[markedOutput]bool
	holders map[archive.Hash]bool
}

// markedOutput is the output that a marker stands for.
type markedOutput struct{ call, ref string }

// FindScope finds the session that a name stands for, saved or archived: an id, the start of one,
// a path, or "latest", the newest session of the directory dir.
func FindScope(ctx context.Context, store *archive.Archive, homes session.Homes, name, dir string) (*Scope, error) {
	copies, err := store.Copies(ctx)
	if err != nil {
		return nil, err
	}
	snapshots, err := store.Snapshots(ctx)
	if err != nil && !errors.Is(err, archive.ErrDamaged) { // Run reports damage
		return nil, err
	}
	scope := &Scope{markers: map[markedOutput]bool{}, holders: map[archive.Hash]bool{}}
	if name == "latest" {
		scope.Session, err = latest(ctx, store, homes, snapshots, dir)
	} else {
		scope.Session, err = store.FindSessionOrCopy(ctx, name, copies)
	}
	// Claude Code's forks, and a session from which nothing was cut, are known only by their files.
	if saved, ok := openSaved(homes, cmp.Or(scope.Path, scope.ID, name), dir); ok {
		defer saved.Close()
		if errors.Is(err, archive.ErrNotFound) {
			scope.ID = saved.Meta.ID
			err = nil
		}
		if err == nil && saved.Meta.ID == scope.ID {
			err = scope.addMarkers(ctx, store, saved)
		}
	}
	if err != nil {
		return nil, err
	}
	scope.sources = sourcesOf(scope.ID, copies, snapshots)
	if scope.ID != "" {
		scope.cuts, err = store.CutsUsedBy(ctx, scope.ID)
	}
	return scope, err
}

// openSaved opens a session's own file, if it is still there and can be read.
func openSaved(homes session.Homes, name, dir string) (*session.Session, bool) {
	entry, err := homes.Resolve(name, dir)
	if err != nil {
		return nil, false
	}
	saved, err := homes.Open(entry, transcript.Options{})
	return saved, err == nil
}

func (s *Scope) addMarkers(ctx context.Context, store *archive.Archive, saved *session.Session) error {
	markers, err := saved.Markers()
	if err != nil {
		return err
	}
	for _, m := range markers {
		files, err := store.HoldersOfRef(ctx, m.Ref)
		if err != nil {
			return err
		}
		s.markers[markedOutput{m.Call, m.Ref}] = true
		for _, file := range files {
			s.holders[file] = true
		}
	}
	return nil
}

func sourcesOf(id string, copies []archive.Copy, snapshots []archive.Snapshot) (sources []string) {
	for {
		c := slices.IndexFunc(copies, func(c archive.Copy) bool { return c.ID == id })
		if c < 0 {
			return sources
		}
		source := copies[c].Snapshot
		s := slices.IndexFunc(snapshots, func(s archive.Snapshot) bool { return s.ID == source || slices.Contains(s.Was, source) })
		if s < 0 || slices.Contains(sources, snapshots[s].ID) {
			return sources
		}
		sources = append(sources, snapshots[s].ID)
		id = snapshots[s].Session
	}
}

// hasSnapshot reports whether all of a snapshot is in the scope. The nil scope has everything.
func (s *Scope) hasSnapshot(snapshot *archive.Snapshot) bool {
	return s == nil || s.Is(snapshot.Session, snapshot.Path) || slices.Contains(s.sources, snapshot.ID)
}

// hasCut is hasSnapshot for a cut.
func (s *Scope) hasCut(cut *archive.Cut) bool {
	return s == nil || s.Is(cut.Conversation.Session, "") || slices.Contains(s.cuts, cut.ID)
}
