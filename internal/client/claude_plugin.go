package client

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gobstopper/gobstopper/internal/fileio"
	"github.com/gobstopper/gobstopper/internal/protocol"
)

// launcherFile is a script that starts gobstopper, alone in a folder that can join the agent's PATH and hide nothing there.
const launcherFile = "bin/" + programName

func launcher(program string) []byte {
	return []byte("#!/bin/sh\nexec " + shellWord(filepath.ToSlash(program)) + ` "$@"` + "\n")
}

// folder is a folder that gobstopper keeps among a client's settings.
type folder struct {
	dir string
	// files has the content of each, by its path in the folder.
	files map[string][]byte
	// label is the file that shows the folder to be ours. It is written first and removed last.
	// trigger is the one that makes the client use the folder. It is written last and removed first.
	label, trigger string
}

func (f folder) path(name string) string { return filepath.Join(f.dir, filepath.FromSlash(name)) }

// isForeign reports whether the folder has something in it, and is not ours.
func (f folder) isForeign() bool {
	if _, err := os.Stat(f.path(f.label)); err == nil {
		return false
	}
	hasFiles := false
	_ = filepath.WalkDir(f.dir, func(_ string, entry fs.DirEntry, _ error) error { // one that is missing has none
		hasFiles = hasFiles || entry != nil && !entry.IsDir() && !fileio.IsDraft(entry.Name())
		return nil
	})
	return hasFiles
}

// outdated lists the files that are missing or differ, in the order in which to write them.
func (f folder) outdated() []string {
	rank := map[string]int{f.label: -1, f.trigger: 1}
	names := slices.Sorted(maps.Keys(f.files))
	slices.SortStableFunc(names, func(a, b string) int { return rank[a] - rank[b] })
	return slices.DeleteFunc(names, func(name string) bool {
		present, err := os.ReadFile(f.path(name))
		return err == nil && bytes.Equal(present, f.files[name])
	})
}

func (f folder) write() error {
	protocol.Step("client.write")
	for _, name := range f.outdated() {
		replace := fileio.Replace
		if name == launcherFile {
			replace = fileio.ReplaceProgram
		}
		if err := replace(f.path(name), f.files[name]); err != nil {
			return err
		}
	}
	return nil
}

func (f folder) remove() error {
	protocol.Step("client.remove: trigger")
	if err := os.Remove(f.path(f.trigger)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	protocol.Step("client.remove: files")
	for _, name := range slices.Sorted(maps.Keys(f.files)) {
		if name != f.label {
			_ = os.Remove(f.path(name)) // what is left goes with the folder, which reports any failure
		}
	}
	protocol.Step("client.remove: folder")
	return os.RemoveAll(f.dir)
}
