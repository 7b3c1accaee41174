package fileio

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gobstopper/gobstopper/internal/platform"
	"github.com/gobstopper/gobstopper/internal/protocol"
)

// Replace gives the file at path new content, whole or not at all, and creates it and its folder if need be.
// The file keeps its permissions, a link stays a link, and a file that its owner made read-only is refused.
func Replace(path string, data []byte) error { return replace(path, data, 0) }

// ReplaceProgram is [Replace] for a file that its owner is to run. It is never there without that right.
func ReplaceProgram(path string, data []byte) error { return replace(path, data, 0o700) }

func replace(path string, data []byte, rights os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	target, mode, err := writableTarget(path)
	if err != nil {
		return err
	}
	draft, err := draftFor(target)
	if err != nil {
		return err
	}
	defer draft.Discard()
	if _, err := draft.Write(data); err != nil {
		return err
	}
	if err := draft.Chmod(mode | rights); err != nil {
		return err
	}
	if err := draft.finish(); err != nil {
		return err
	}
	protocol.Step("fileio.replace")
	return renameOver(draft.Name(), target)
}

// renameOver tries for a second on Windows, which replaces no file that a program has open. A proxy reads its settings at every request.
func renameOver(from, to string) error {
	const tries, pause = 50, 20 * time.Millisecond
	err := os.Rename(from, to)
	for n := 1; err != nil && platform.Here == platform.Windows && n < tries; n++ {
		time.Sleep(pause)
		err = os.Rename(from, to)
	}
	return err
}

// writableTarget returns the file that path leads to, and its permissions, if it can be written. A missing one is
// not created, since a kill would then leave it empty. Only the missing target of a link is, in order to find it.
func writableTarget(path string) (target string, mode os.FileMode, err error) {
	const private = 0o600
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return path, private, nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, private)
	if err != nil {
		return "", 0, err
	}
	info, err := file.Stat()
	if err := errors.Join(err, file.Close()); err != nil {
		return "", 0, err
	}
	target, err = filepath.EvalSymlinks(path)
	return target, info.Mode().Perm(), err
}
