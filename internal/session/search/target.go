package search

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// target is one stored file to search.
type target struct {
	file archive.File
	// origin has the fields that every match in the file shares. Its time is the latest that any of them has.
	origin Match
	// format indexes the file. It is nil for a cut, whose items are known, and for a format that we don't read.
	format transcript.Format
	items  []transcript.Item
	// rows marks a Devin session's rows, of which only what its export leaves out is searched.
	rows bool
	// plain marks a side file of text.
	plain bool
	// finished is set once the rest of the file need not be read.
	finished atomic.Bool
}

// targets lists what the query covers, newest first. Beside [archive.ErrDamaged] it still gives what is intact.
func (q *Query) targets(ctx context.Context, store *archive.Archive) ([]*target, error) {
	snapshots, snapshotsErr := store.Snapshots(ctx)
	cuts, cutsErr := store.CutsAfter(ctx, 0)
	var all []*target
	for _, s := range snapshots {
		if q.covers(s.Session, s.Path, s.Dir) {
			all = append(all, snapshotTargets(s)...)
		}
	}
	for _, cut := range slices.Backward(cuts) {
		if c := cut.Conversation; q.covers(c.Session, "", c.Dir) {
			all = append(all, cutTarget(cut))
		}
	}
	all = slices.DeleteFunc(all, func(t *target) bool { return t.origin.Time.Before(q.Since) })
	slices.SortStableFunc(all, func(a, b *target) int { return b.origin.Time.Compare(a.origin.Time) })
	return all, errors.Join(snapshotsErr, cutsErr)
}

func (q *Query) covers(id, file, dir string) bool {
	return (q.Session == nil || q.Session.Is(id, file)) && (q.Project == nil || q.Project(dir))
}

// Under returns the Project that takes in a directory, given by its absolute path, and all below it.
func Under(root string) func(dir string) bool {
	return func(dir string) bool {
		relative, err := filepath.Rel(root, dir)
		return err == nil && filepath.IsLocal(relative) || session.SameDir(dir, root)
	}
}

func snapshotTargets(s archive.Snapshot) []*target {
	origin := Match{
		Time:     cmp.Or(s.Updated, s.Added.UTC()),
		Client:   s.Client,
		Session:  s.Session,
		Title:    s.Title,
		Dir:      s.Dir,
		Snapshot: s.ID,
	}
	format := session.FormatNamed(s.Format)
	targets := []*target{{file: s.Doc, origin: origin, format: format}}
	if s.Client == "devin" {
		targets = append(targets, &target{file: s.Source, origin: origin, rows: true})
	}
	for _, side := range s.Side {
		origin.File = side.Name
		plain := !strings.EqualFold(path.Ext(side.Name), ".jsonl")
		targets = append(targets, &target{file: side.File, origin: origin, format: format, plain: plain})
	}
	return targets
}

func cutTarget(cut archive.Cut) *target {
	c := cut.Conversation
	t := &target{file: cut.File, items: []transcript.Item{}, origin: Match{Time: cut.At.Truncate(time.Millisecond), Client: c.Client, Session: c.Session, Dir: c.Dir}}
	for i, span := range cut.Spans() {
		if cut.Results[i].Erased {
			continue
		}
		t.items = append(t.items, transcript.Item{Kind: transcript.Result, Span: span, ID: cut.Results[i].Call, Tool: cut.Results[i].Tool})
	}
	return t
}
