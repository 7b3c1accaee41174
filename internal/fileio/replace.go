package fileio

import (
	"errors"
	"os"
	"path/filepath"
)

// Replace gives the file at path new content, whole or not at all, and creates it and its folder if need be.
// The file keeps its permissions, a link stays a link, and a file that its owner made read-only is refused.
func Replace(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	mode, err := writableMode(path)
	if err != nil {
		return err
	}
	target, err := filepath.EvalSymlinks(path)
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
	if err := draft.Chmod(mode); err != nil {
		return err
	}
	if err := draft.finish(); err != nil {
		return err
	}
	return os.Rename(draft.Name(), target)
}

// writableMode returns the permissions of a file that can be written, which it creates if it is missing.
func writableMode(path string) (os.FileMode, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	info, err := file.Stat()
	if err != nil {
		return 0, errors.Join(err, file.Close())
	}
	return info.Mode().Perm(), file.Close()
}
