// Package archive is the store of originals that the gobstopper command uses, for a program that
// calls [gobstopper.Compact]. It is a package of its own because it links SQLite.
package archive

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/gobstopper/gobstopper"
	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/session"
)

// ErrNotFound reports a name or a ref that stands for nothing in the archive.
var ErrNotFound = archive.ErrNotFound

// Archive is an open archive. It is safe for concurrent use, and other processes may use it at the same time.
// What it returns has been checked against a hash.
type Archive struct{ store *archive.Archive }

var _ gobstopper.Archive = (*Archive)(nil)

// Open opens the archive in dir, and creates it if need be. An empty dir means the
// gobstopper command's own, so that `gobstopper show` and `gobstopper restore` find what is kept.
func Open(dir string) (*Archive, error) {
	var err error
	if dir == "" {
		dir, err = archive.DefaultDir()
		if err != nil {
			return nil, err
		}
	}
	store, err := archive.Open(dir)
	if err != nil {
		return nil, err
	}
	return &Archive{store}, nil
}

// Close releases the archive. What was kept is already durable.
func (a *Archive) Close() error { return a.store.Close() }

// Keep implements [gobstopper.Archive], for a snapshot that [gobstopper.Compact] made. It also keeps the files
// beside the session, and notes where each elided output lies.
//
// A caller may wrap the snapshot's Source, for instance to count or copy its bytes, if ctx is or derives from the context
// that came with the snapshot. Keep reads such a Source to its end, and keeps nothing if its bytes are not the session's.
func (a *Archive) Keep(ctx context.Context, snapshot gobstopper.Snapshot) (string, error) {
	whole, err := session.AttachedSnapshot(ctx, snapshot.Source)
	if err != nil {
		return "", err
	}
	return a.store.Keep(ctx, whole)
}

// Restore writes the exact bytes of an original to w. name is a snapshot's id, or the id or path of a session or of its copy.
func (a *Archive) Restore(ctx context.Context, name string, w io.Writer) error {
	snapshot, err := a.store.Find(ctx, name)
	if errors.Is(err, ErrNotFound) { // the store's own message sends the reader to a command
		return fmt.Errorf("%s is %w", name, ErrNotFound)
	}
	if err != nil {
		return err
	}
	doc, err := a.store.Read(ctx, snapshot.Source.Hash)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, doc.Reader())
	return err
}

// Output returns the text of an elided output. ref is what follows "gobstopper show" in its marker.
func (a *Archive) Output(ctx context.Context, ref string) (string, error) {
	output, err := a.store.Resolve(ctx, ref)
	return string(output.Text), err
}
