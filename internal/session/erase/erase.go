// Package erase takes things out of the archive for good, and keeps them out.
//
// The archive itself knows no client's format. A session has an output in more places than its result: a client repeats
// it for the screen, in its logs and in side files, and a copy's marker quotes it. This package finds those places, both
// in what is already stored and in what a hook is about to store.
package erase

import (
	"context"
	"errors"
	"fmt"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Preview finds where the output that a ref stands for is stored. It changes nothing.
func Preview(ctx context.Context, store *archive.Archive, ref string) (*archive.Erasure, error) {
	release, err := store.Hold(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	output, err := store.Resolve(ctx, ref)
	if err != nil {
		return nil, err
	}
	return find(ctx, store, ref, output.Output)
}

// Output erases the output that a ref stands for, wherever it is stored.
func Output(ctx context.Context, store *archive.Archive, ref string) (*archive.Erasure, error) {
	output, err := store.Resolve(ctx, ref)
	if err != nil {
		return nil, err
	}
	if archive.IsSpanRef(ref) { // no bar is set for what turns out to be no output
		if _, err := Preview(ctx, store, ref); err != nil {
			return nil, err
		}
	}
	return store.Erase(ctx, archive.OutputBar(output.Inner().Bare()), func() (*archive.Erasure, error) { return find(ctx, store, ref, output.Output) })
}

// find goes on past a damaged record, which can't be read either, but not past damaged bytes.
func find(ctx context.Context, store *archive.Archive, ref string, output content.Output) (*archive.Erasure, error) {
	snapshots, snapshotsErr := store.Snapshots(ctx)
	cuts, cutsErr := store.CutsAfter(ctx, 0)
	for _, err := range []error{snapshotsErr, cutsErr} {
		if err != nil && (!errors.Is(err, archive.ErrDamaged) || errors.Is(err, archive.ErrCorrupt)) {
			return nil, err
		}
	}
	f := newFinder(store, output)
	if err := f.findForms(ctx, snapshots, cuts); err != nil {
		return nil, err
	}
	for _, s := range snapshots {
		if err := f.eraseFrom(ctx, s); err != nil {
			return nil, fmt.Errorf("snapshot %s: %w", s.ID, err)
		}
	}
	if len(f.Snapshots)+len(f.Cuts) == 0 {
		return nil, fmt.Errorf("%s is no tool's output, so it can be erased only with its session", ref)
	}
	return &f.Erasure, nil
}

// Session erases a session. Its results are barred too, since a fork of it has them under another id.
func Session(ctx context.Context, store *archive.Archive, target archive.Session) (archive.Forgotten, error) {
	snapshots, _ := store.Snapshots(ctx) // what is damaged can be forgotten all the same
	var results []archive.CutResult
	for _, s := range snapshots {
		if !target.Is(s.Session, s.Path) {
			continue
		}
		own, err := resultsOf(ctx, store, s)
		if err != nil && !errors.Is(err, archive.ErrDamaged) {
			return archive.Forgotten{}, err
		}
		results = append(results, own...)
	}
	return store.Forget(ctx, target, results...)
}

// resultsOf gives the call and the hash of each result in a snapshot's document.
func resultsOf(ctx context.Context, store *archive.Archive, s archive.Snapshot) (results []archive.CutResult, err error) {
	doc, err := store.Read(ctx, s.Doc.Hash)
	if err != nil {
		return nil, err
	}
	p, err := newPart("", doc, session.FormatNamed(s.Format))
	if err != nil {
		return nil, err
	}
	err = p.eachResult(func(item *transcript.Item, output content.Output, _ string) {
		results = append(results, archive.CutResult{Call: item.ID, Hash: output.Hash()})
	})
	return results, err
}
