package archive

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/fileio"
)

// candidate is something that a person can name: a snapshot, a session or a copy.
type candidate struct {
	kind, id string
	path     string
	// snapshot is the one that restoring it gives.
	snapshot string
}

// pick finds the entry that has name as its id, else as a path, else as the start of its id alone.
// Where several have the id or the path, the first wins.
func pick(name string, entries []candidate) (candidate, error) {
	if name == "" {
		return candidate{}, notFound(name)
	}
	if i := slices.IndexFunc(entries, func(e candidate) bool { return e.id == name }); i >= 0 {
		return entries[i], nil
	}
	path := fileio.Absolute(name)
	if i := slices.IndexFunc(entries, func(e candidate) bool { return e.path == path }); i >= 0 {
		return entries[i], nil
	}
	matches := map[string]candidate{}
	for _, e := range slices.Backward(entries) {
		if strings.HasPrefix(e.id, name) {
			matches[e.id] = e
		}
	}
	ids := slices.Sorted(maps.Keys(matches))
	switch len(ids) {
	case 0:
		return candidate{}, notFound(name)
	case 1:
		return matches[ids[0]], nil
	}
	var list strings.Builder
	for _, id := range ids {
		fmt.Fprintf(&list, "\n  %s %s", matches[id].kind, id)
	}
	return candidate{}, fmt.Errorf("%s is ambiguous; it starts the ids of:%s", name, &list)
}

func notFound(name string) error {
	return fmt.Errorf("%s is %w; `gobstopper archive list` shows what is", name, ErrNotFound)
}

// Find returns the snapshot that a name stands for. The id or path of a copy stands for the snapshot that
// it was made from, and that of any other session for its last archived state. An id may be shortened.
func (a *Archive) Find(ctx context.Context, name string) (Snapshot, error) {
	rows, err := a.newestSnapshotRows(ctx)
	if err != nil {
		return Snapshot{}, err
	}
	copies, err := a.Copies(ctx)
	if err != nil {
		return Snapshot{}, err
	}
	var entries, subagents []candidate // a session comes before its subagents, which may have its id
	for _, c := range copies {
		entries = append(entries, candidate{kind: "copy", id: c.ID, path: c.Path, snapshot: c.Snapshot})
	}
	for _, row := range rows {
		entries = append(entries, candidate{kind: "snapshot", id: row.id, snapshot: row.id})
		session := candidate{kind: "session", id: row.session, path: row.path, snapshot: row.id}
		s, _ := row.decode()
		for _, id := range s.Was {
			entries = append(entries, candidate{kind: "snapshot", id: id, snapshot: row.id})
		}
		if s.Subagent {
			subagents = append(subagents, session)
		} else {
			entries = append(entries, session)
		}
	}
	entry, err := pick(name, append(entries, subagents...))
	if errors.Is(err, ErrNotFound) {
		err = a.whyUnknown(ctx, name, err)
	}
	if err != nil {
		return Snapshot{}, err
	}
	return a.Snapshot(ctx, entry.snapshot)
}

// Session names one session in the archive.
type Session struct {
	// Path is set where ID alone does not tell which it is: the session has none, or other files may have it too.
	ID, Path string
}

// Is reports whether a session with this id and path is the one meant.
func (s Session) Is(id, path string) bool {
	return id == s.ID && (path == s.Path || s.Path == "" && id != "")
}

// FindSession returns the archived or proxied session that has this id or path, or this snapshot. An id may be shortened.
func (a *Archive) FindSession(ctx context.Context, name string) (Session, error) {
	return a.FindSessionOrCopy(ctx, name, nil)
}

// FindSessionOrCopy is FindSession, for a name that may also be that of one of these copies.
func (a *Archive) FindSessionOrCopy(ctx context.Context, name string, copies []Copy) (Session, error) {
	rows, err := a.newestSnapshotRows(ctx)
	conversations, conversationsErr := allConversations.collect(ctx, a)
	if err := errors.Join(err, conversationsErr); err != nil {
		return Session{}, err
	}
	var entries []candidate
	for _, row := range rows {
		entries = append(entries, candidate{kind: "snapshot", id: row.id, snapshot: row.id})
		entries = append(entries, candidate{kind: "session", id: row.session, path: row.path, snapshot: row.id})
	}
	for _, c := range conversations {
		entries = append(entries, candidate{kind: "session", id: c.Session})
	}
	for _, c := range copies {
		entries = append(entries, candidate{kind: "copy", id: c.ID, path: c.Path})
	}
	entry, err := pick(name, entries)
	if err != nil {
		return Session{}, err
	}
	i := slices.IndexFunc(rows, func(r snapshotRow) bool { return r.id == entry.snapshot })
	if i < 0 {
		return Session{ID: entry.id}, nil
	}
	// An ATIF id names a run, of which there may be several files.
	oneFile := entry.kind == "snapshot" || !strings.HasPrefix(entry.id, name)
	if s, _ := rows[i].decode(); rows[i].session == "" || s.Client == "atif" && oneFile {
		return Session{rows[i].session, rows[i].path}, nil
	}
	return Session{ID: rows[i].session}, nil
}

// CutsUsedBy lists the IDs of the cuts that a session relies on. A fork relies on some of its parent's.
func (a *Archive) CutsUsedBy(ctx context.Context, session string) ([]int64, error) {
	return collect(ctx, a, scanOne[int64], `SELECT cut FROM uses WHERE session = ?`, session)
}
