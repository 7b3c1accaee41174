package fileio

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Draft is a file that nobody can see under its name yet. Only its owner can read it.
type Draft struct {
	*os.File
	path string
	// isUnnamed is set if it has no temporary name either, so that nothing is left of it if its process is killed.
	isUnnamed bool
}

// NewDraft starts the file that will be at path, whose folder must exist.
func NewDraft(path string) (*Draft, error) {
	if _, err := os.Lstat(path); err == nil {
		return nil, existsError(path)
	}
	if file := createUnnamed(filepath.Dir(path)); file != nil {
		removeAbandoned(filepath.Dir(path))
		return &Draft{File: file, path: path, isUnnamed: true}, nil
	}
	return draftFor(path)
}

// draftFor starts a draft that has a temporary name.
func draftFor(path string) (*Draft, error) {
	removeAbandoned(filepath.Dir(path))
	file, err := os.CreateTemp(filepath.Dir(path), draftNames())
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("can't write %s: %w", path, pathErr.Err)
	}
	return &Draft{File: file, path: path}, err
}

// Commit makes the draft durable and gives it its name, unless something has taken that name meanwhile.
func (d *Draft) Commit() error {
	err := d.link()
	if errors.Is(err, fs.ErrExist) {
		return existsError(d.path)
	}
	if err != nil {
		return err
	}
	if dir, err := os.Open(filepath.Dir(d.path)); err == nil {
		_ = dir.Sync() // not every system can sync a folder
		_ = dir.Close()
	}
	return nil
}

func (d *Draft) link() error {
	if d.isUnnamed {
		if err := d.Sync(); err != nil {
			return err
		}
		return linkUnnamed(d.File, d.path)
	}
	if err := d.finish(); err != nil {
		return err
	}
	err := os.Link(d.Name(), d.path)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return d.rename()
	}
	return err
}

// finish makes the draft's content durable, and closes it.
func (d *Draft) finish() error { return errors.Join(d.Sync(), d.Close()) }

// rename serves file systems that have no hard links: it claims the name, then moves the draft onto its own claim.
func (d *Draft) rename() error {
	claim, err := os.OpenFile(d.path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(claim.Close(), os.Rename(d.Name(), d.path)); err != nil {
		return errors.Join(err, os.Remove(d.path))
	}
	return nil
}

// Discard removes the draft. Defer it: it leaves a committed file in place.
func (d *Draft) Discard() {
	_ = d.Close()
	if !d.isUnnamed {
		_ = os.Remove(d.Name())
	}
}

type existsError string

func (e existsError) Error() string {
	return string(e) + " already exists, and gobstopper never replaces a file; choose another name"
}

func (existsError) Unwrap() error { return fs.ErrExist }

// Publish writes all that r gives to a new file at path.
func Publish(path string, r io.Reader) error {
	draft, err := NewDraft(path)
	if err != nil {
		return err
	}
	defer draft.Discard()
	if _, err := io.Copy(draft, r); err != nil {
		return err
	}
	return draft.Commit()
}
