package archive

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Reopener is the archive for a program that runs for long, such as a proxy. Each call goes to the archive that is in
// the folder at that time. So the program can start while the archive is locked, and outlives its being deleted,
// replaced, damaged or unwritable. It has the methods of [Archive] that a proxy needs.
type Reopener struct {
	locate func() (dir string, err error)

	mu      sync.Mutex
	current *opened
}

// opened is an archive that a Reopener has open.
type opened struct {
	*Archive
	// file is the database as it was found.
	file os.FileInfo
	// unwritable says why it was opened only for reading, if it was.
	unwritable error
	// calls counts the calls under way.
	calls sync.WaitGroup
}

// NewReopener returns the archive in the folder that locate gives, such as [DefaultDir]. It touches nothing until the first call.
func NewReopener(locate func() (dir string, err error)) *Reopener { return &Reopener{locate: locate} }

// Close releases the archive, once the calls under way have ended. A later call opens it again.
func (r *Reopener) Close() error {
	return r.swap(nil).close()
}

// swap makes an archive the current one, and returns the one before it. Either may be nil.
func (r *Reopener) swap(next *opened) *opened {
	r.mu.Lock()
	defer r.mu.Unlock()
	previous := r.current
	r.current = next
	return previous
}

// replace is swap for a caller that can't wait: the calls to the archive before may be waiting for a lock.
func (r *Reopener) replace(next *opened) {
	previous := r.swap(next)
	go func() { _ = previous.close() }() // nothing is lost if that fails
}

func (o *opened) close() error {
	if o == nil {
		return nil
	}
	o.calls.Wait()
	return o.Close()
}

// acquire returns the archive for one call, which must end with calls.Done.
func (r *Reopener) acquire(ctx context.Context, toWrite bool) (*opened, error) {
	dir, err := r.locate()
	if err != nil {
		return nil, err
	}
	if o := r.reuse(dir, toWrite); o != nil {
		return o, nil
	}
	o, err := openAsPossible(ctx, dir, toWrite)
	if err != nil {
		return nil, err
	}
	o.calls.Add(1)
	r.replace(o)
	return o, nil
}

// reuse acquires the current archive, unless that is no longer the one in the folder or can't serve the call.
func (r *Reopener) reuse(dir string, toWrite bool) *opened {
	file, err := os.Stat(filepath.Join(dir, databaseName))
	r.mu.Lock()
	defer r.mu.Unlock()
	o := r.current
	if o == nil || err != nil || !os.SameFile(file, o.file) || file.Size() == 0 {
		return nil
	}
	if o.unwritable != nil && (toWrite || !file.ModTime().Equal(o.file.ModTime())) {
		return nil
	}
	o.calls.Add(1)
	return o
}

// openAsPossible opens an archive for writing or, if that fails and the call only reads, for reading.
func openAsPossible(ctx context.Context, dir string, toWrite bool) (*opened, error) {
	o := new(opened)
	var err error
	o.Archive, err = OpenContext(ctx, dir)
	if err != nil && !toWrite && !errors.Is(err, ErrBusy) {
		o.unwritable = err
		o.Archive, err = OpenReadOnlyContext(ctx, dir)
		if errors.Is(err, ErrNoArchive) {
			err = o.unwritable
		}
	}
	if err != nil {
		return nil, err
	}
	o.file, err = os.Stat(filepath.Join(dir, databaseName))
	if err != nil {
		return nil, errors.Join(err, o.Close())
	}
	return o, nil
}

// reopened makes one call. After a failure that is not for a lock, the next call opens the archive afresh: its file may
// have been overwritten, or have become writable.
func reopened[T any](ctx context.Context, r *Reopener, toWrite bool, call func(*Archive) (T, error)) (T, error) {
	o, err := r.acquire(ctx, toWrite)
	if err != nil {
		var zero T
		return zero, err
	}
	defer o.calls.Done()
	value, err := call(o.Archive)
	if sqliteCode(err) != 0 || errors.Is(err, ErrDamaged) {
		r.replace(nil)
	}
	return value, err
}

// AddCut is [Archive.AddCut].
func (r *Reopener) AddCut(ctx context.Context, cut Cut, doc transcript.Doc, originals []transcript.Original) (Cut, error) {
	return reopened(ctx, r, true, func(a *Archive) (Cut, error) { return a.AddCut(ctx, cut, doc, originals) })
}

// Bars is [Archive.Bars].
func (r *Reopener) Bars(ctx context.Context) (Bars, error) {
	return reopened(ctx, r, false, func(a *Archive) (Bars, error) { return a.Bars(ctx) })
}

// CutsSince is [Archive.CutsSince].
func (r *Reopener) CutsSince(ctx context.Context, last News) (News, error) {
	return reopened(ctx, r, false, func(a *Archive) (News, error) { return a.CutsSince(ctx, last) })
}

// FindCuts is [Archive.FindCuts].
func (r *Reopener) FindCuts(ctx context.Context, query CutQuery) ([]Cut, error) {
	return reopened(ctx, r, false, func(a *Archive) ([]Cut, error) { return a.FindCuts(ctx, query) })
}

// LostCuts is [Archive.LostCuts].
func (r *Reopener) LostCuts(ctx context.Context, cuts []*Cut, thorough bool) ([]CutRef, error) {
	return reopened(ctx, r, false, func(a *Archive) ([]CutRef, error) { return a.LostCuts(ctx, cuts, thorough) })
}

// OutputByHash is [Archive.OutputByHash].
func (r *Reopener) OutputByHash(ctx context.Context, hash [32]byte) (Output, error) {
	return reopened(ctx, r, false, func(a *Archive) (Output, error) { return a.OutputByHash(ctx, hash) })
}

// State is [Archive.State].
func (r *Reopener) State(ctx context.Context, c Conversation) ([]byte, error) {
	return reopened(ctx, r, false, func(a *Archive) ([]byte, error) { return a.State(ctx, c) })
}

// ChangeState is [Archive.ChangeState].
func (r *Reopener) ChangeState(ctx context.Context, c Conversation, at time.Time, change func(stored []byte) ([]byte, error), cuts ...int64) error {
	_, err := reopened(ctx, r, true, func(a *Archive) (struct{}, error) { return struct{}{}, a.ChangeState(ctx, c, at, change, cuts...) })
	return err
}

// ChangeAccounts is [Archive.ChangeAccounts].
func (r *Reopener) ChangeAccounts(ctx context.Context, keys []AccountKey, change func(key AccountKey, stored []byte) ([]byte, error)) error {
	_, err := reopened(ctx, r, true, func(a *Archive) (struct{}, error) { return struct{}{}, a.ChangeAccounts(ctx, keys, change) })
	return err
}
