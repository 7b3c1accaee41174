package search

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"sync"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// A cut holds only outputs, and a side file only the text of one. So the calls behind them are looked up in their session.

// callKey tells a call from the others of its session.
type callKey struct {
	id     string
	repeat int
}

// callFinder finds the calls behind cuts and side files. It reads a session only for a hit, and only once.
type callFinder struct {
	store     *archive.Archive
	homes     *session.Homes
	snapshots []archive.Snapshot
	saved     func() []session.Entry

	bySession map[string]*sessionCalls
	// bySideFile gives, for a session's document, the call that wrote each side file, by the file's base name.
	bySideFile map[archive.Hash]map[string]toolCall
}

// sessionCalls are the calls of a session and of its subagents.
type sessionCalls struct {
	title string
	calls map[callKey]toolCall
}

func newCallFinder(store *archive.Archive, homes *session.Homes) *callFinder {
	saved := sync.OnceValue(func() []session.Entry {
		if homes == nil {
			return nil
		}
		entries, _ := homes.Find() // what can't be listed names no call
		return entries
	})
	return &callFinder{store: store, homes: homes, saved: saved, bySession: map[string]*sessionCalls{}, bySideFile: map[archive.Hash]map[string]toolCall{}}
}

// ofSession reads the calls in a session's saved file or, if it has none, in its last snapshot.
func (f *callFinder) ofSession(ctx context.Context, id string) *sessionCalls {
	if known := f.bySession[id]; known != nil {
		return known
	}
	found := &sessionCalls{calls: map[callKey]toolCall{}}
	f.bySession[id] = found
	if i := slices.IndexFunc(f.saved(), func(e session.Entry) bool { return e.ID == id }); i >= 0 {
		found.addSaved(*f.homes, f.saved()[i])
		return found
	}
	if i := slices.IndexFunc(f.snapshots, func(s archive.Snapshot) bool { return s.Session == id && id != "" && !s.Subagent }); i >= 0 {
		found.title = f.snapshots[i].Title
		for _, t := range snapshotTargets(f.snapshots[i]) {
			if !t.plain {
				found.add(f.index(ctx, t.file.Hash, t.format))
			}
		}
	}
	return found
}

func (c *sessionCalls) addSaved(homes session.Homes, entry session.Entry) {
	saved, err := homes.OpenTitled(entry, transcript.Options{Past: true})
	if err != nil {
		return
	}
	defer saved.Close()
	c.title = cmp.Or(c.title, saved.Meta.Title)
	c.add(document{saved.Doc, saved.EveryItem()})
	snapshot, _ := saved.Snapshot() // what can't be listed names no call
	for _, side := range snapshot.Side {
		if path.Ext(side.Name) == ".jsonl" {
			c.addSaved(homes, session.Entry{Path: side.Path})
		}
	}
}

func (c *sessionCalls) add(doc document) {
	for _, item := range doc.items {
		if item.Kind == transcript.Call {
			c.calls[callKey{item.ID, item.Repeat()}] = doc.describe(item)
		}
	}
}

// index gives a stored file with all of its items, or nothing if it can't be read.
func (f *callFinder) index(ctx context.Context, file archive.Hash, format transcript.Format) document {
	doc, err := f.store.Read(ctx, file)
	if err != nil || format == nil {
		return document{}
	}
	index, err := format.Index(doc, transcript.Options{Past: true})
	if err != nil {
		return document{}
	}
	return document{doc, index.EveryItem()}
}

// sideFileName finds, in a result as it is written, the file in which Claude Code has put an output that was too large to send.
var sideFileName = regexp.MustCompile(`tool-results(?:/|\\\\)([\w.-]*\w)`)

// ofSideFile finds the call of the first result that names a side file.
func (f *callFinder) ofSideFile(ctx context.Context, side *target) toolCall {
	calls, known := f.bySideFile[side.owner]
	if !known {
		calls = map[string]toolCall{}
		f.bySideFile[side.owner] = calls
		doc := f.index(ctx, side.owner, side.format)
		for _, item := range doc.items {
			if item.Kind != transcript.Result {
				continue
			}
			if name := sideFileName.FindSubmatch(doc.start(item)); name != nil && calls[string(name[1])] == (toolCall{}) {
				calls[string(name[1])] = doc.describe(item)
			}
		}
	}
	return calls[path.Base(side.origin.File)]
}
