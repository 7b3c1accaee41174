package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/fileio"
)

// archiveMark is a file beside the archive that says up to what time one client's sessions have been archived.
type archiveMark string

func (a *app) archiveMark(name string) (archiveMark, error) {
	dir, err := archive.DefaultDir()
	sum := sha256.Sum256([]byte(fileio.Absolute(a.setupOf(name).Dir())))
	return archiveMark(filepath.Join(dir, fmt.Sprintf("%s-%x.archived", name, sum[:4]))), err
}

// lock makes the processes that would archive the same sessions take turns.
func (m archiveMark) lock(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(string(m)), 0o700); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, archiverPatience)
	defer cancel()
	lock := flock.New(string(m))
	_, err = lock.TryLockContext(ctx, 50*time.Millisecond)
	return func() { _ = lock.Close() }, err // the lock ends with the process in any case
}

// time is that of the file. Locking creates one that is missing, so sessions from before that are not taken.
func (m archiveMark) time(otherwise time.Time) time.Time {
	info, err := os.Stat(string(m))
	if err != nil {
		return otherwise
	}
	return info.ModTime()
}

func (m archiveMark) set(at time.Time) error {
	const tick = 20 * time.Millisecond // a file system's clock may lag by this much
	return os.Chtimes(string(m), time.Time{}, at.Add(-tick))
}

func (m archiveMark) clear() error {
	if err := os.Remove(string(m)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
