package archive

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
)

var errInterrupted = errors.New("a write was interrupted, and can't be rolled back from here; run `gobstopper archive list` once where the archive is writable")

// openRolledBack serves a reader that may not write, after a writer was killed in the
// middle of a transaction: it has SQLite roll the transaction back in a private copy.
func openRolledBack(ctx context.Context, dir string) (a *Archive, err error) {
	private, err := os.MkdirTemp("", "gobstopper-archive-")
	if err != nil {
		return nil, err
	}
	// The journal goes first: with it, the database is good even if someone rolls it back meanwhile.
	for _, name := range []string{databaseName + journalSuffix, databaseName} {
		err = errors.Join(err, copyFile(filepath.Join(private, name), filepath.Join(dir, name)))
	}
	if err == nil {
		a, err = open(ctx, private, readOnly, (*Archive).readable)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(private))
	}
	a.temporary = true
	return a, nil
}

func copyFile(to, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer closeUnlocked(source.Close)
	target, err := os.OpenFile(to, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
