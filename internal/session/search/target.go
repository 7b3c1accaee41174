package search

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"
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
	// results gives, for a cut, its record of the output at each offset.
	results map[int64]*archive.CutResult
	// only, unless it is nil, lists the outputs in the file that are to be searched.
	only map[markedOutput]bool
	// owner is the document of the session that a side file was kept beside.
	owner archive.Hash
	// rows marks a Devin session's rows, of which only what its export leaves out is searched.
	rows bool
	// plain marks a side file of text.
	plain bool
	// finished is set once the rest of the file need not be read.
	finished atomic.Bool
}

// targets lists what the query covers, newest first. Beside [archive.ErrDamaged] it still gives what is intact.
func (s *searcher) targets(ctx context.Context) ([]*target, error) {
	q := &s.query
	snapshots, snapshotsErr := s.store.Snapshots(ctx)
	cuts, cutsErr := s.store.CutsAfter(ctx, 0)
	s.calls.snapshots = snapshots
	var all []*target
	add := func(inScope bool, targets ...*target) {
		for _, t := range targets {
			if !inScope {
				t.only = q.Scope.markers
			}
			if (inScope || q.Scope.holders[t.file.Hash]) && (q.Project == nil || q.Project(t.origin.Dir)) {
				all = append(all, t)
			}
		}
	}
	for _, snapshot := range snapshots {
		add(q.Scope.hasSnapshot(&snapshot), snapshotTargets(snapshot)...)
	}
	for _, cut := range slices.Backward(cuts) {
		add(q.Scope.hasCut(&cut), cutTarget(cut))
	}
	s.empty = len(all) == 0
	all = slices.DeleteFunc(all, func(t *target) bool { return t.origin.Time.Before(q.Since) })
	slices.SortStableFunc(all, func(a, b *target) int { return b.origin.Time.Compare(a.origin.Time) })
	return all, errors.Join(snapshotsErr, cutsErr)
}

// Under returns the Project that takes in a directory, given by its absolute path, and all below it.
func Under(root string) func(dir string) bool {
	var known sync.Map // thousands of sessions share a few directories
	return func(dir string) bool {
		isWithin, found := known.Load(dir)
		if !found {
			isWithin, _ = known.LoadOrStore(dir, session.IsWithin(dir, root))
		}
		return isWithin.(bool)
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
		targets = append(targets, &target{file: side.File, origin: origin, format: format, owner: s.Doc.Hash, plain: plain})
	}
	return targets
}

func cutTarget(cut archive.Cut) *target {
	c := cut.Conversation
	origin := Match{Time: cut.At.Truncate(time.Millisecond), Client: c.Client, Session: c.Session, Dir: c.Dir}
	t := &target{file: cut.File, origin: origin, items: []transcript.Item{}, results: map[int64]*archive.CutResult{}}
	for i, span := range cut.Spans() {
		if cut.Results[i].Erased {
			continue
		}
		t.results[span.Off] = &cut.Results[i]
		t.items = append(t.items, transcript.Item{Kind: transcript.Result, Span: span, ID: cut.Results[i].Call, Tool: cut.Results[i].Tool})
	}
	return t
}

func (t *target) isCut() bool { return t.items != nil }
