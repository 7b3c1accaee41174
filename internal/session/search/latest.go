package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/session"
)

// candidate is a session that "latest" may stand for.
type candidate struct {
	archive.Session
	active time.Time
	locate func() session.Location
}

// latest is the newest session of a directory. It need have no file: the client may have deleted that, and opencode writes none.
// Where the directory has no session at all, it is the last that a proxy cut without knowing where it ran.
func latest(ctx context.Context, store *archive.Archive, homes session.Homes, snapshots []archive.Snapshot, dir string) (archive.Session, error) {
	cuts, err := store.CutsAfter(ctx, 0)
	if err != nil && !errors.Is(err, archive.ErrDamaged) {
		return archive.Session{}, err
	}
	var candidates []candidate
	saved := map[string]bool{}
	entries, findErr := homes.Find()
	for _, entry := range entries {
		saved[entry.ID] = true
		locate := sync.OnceValue(func() session.Location { return homes.Locate(entry) })
		candidates = append(candidates, candidate{archive.Session{ID: entry.ID}, entry.Modified, locate})
	}
	addUnsaved := func(id archive.Session, active time.Time, location session.Location) {
		if !saved[id.ID] {
			candidates = append(candidates, candidate{id, active, func() session.Location { return location }})
		}
	}
	for _, s := range snapshots {
		id := archive.Session{ID: s.Session}
		if s.Session == "" || s.Client == "atif" { // an ATIF id names a run, of which there may be several files
			id.Path = s.Path
		}
		addUnsaved(id, cmp.Or(s.Updated, s.Added), session.Location{Client: s.Client, Path: s.Path, Dir: s.Dir, Secondary: s.Subagent})
	}
	var ofUnknownDir archive.Session
	for _, cut := range cuts {
		c := cut.Conversation
		addUnsaved(archive.Session{ID: c.Session}, cut.At, session.Location{Dir: c.Dir})
		if c.Dir == "" && !saved[c.Session] {
			ofUnknownDir.ID = c.Session
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return b.active.Compare(a.active) })
	for c := range session.Nearest(dir, candidates, func(c candidate) session.Location { return c.locate() }) {
		if !c.locate().Secondary {
			return c.Session, nil
		}
	}
	if ofUnknownDir.ID != "" {
		return ofUnknownDir, nil
	}
	return archive.Session{}, errors.Join(findErr, fmt.Errorf("latest: %w for %s", session.ErrNotFound, dir))
}
