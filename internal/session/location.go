package session

import (
	"cmp"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/gobstopper/gobstopper/internal/platform"
)

// A person looks for a session from wherever their shell is: a subfolder of the one in which the client ran, or a
// worktree that the agent has entered since. This file says which sessions belong to such a directory.

// Location is what ties a session to directories.
type Location struct {
	Client, Path string
	// Dir is where the session began, and MovedTo where its client last took it, if anywhere. Either may be unknown.
	Dir, MovedTo string
	// Secondary marks a subagent's transcript, or a file with no conversation in it. No client would continue it.
	Secondary bool
}

// Nearest yields, in their order, the sessions of dir. If it has none, or only secondary ones, it goes on with those of
// the folder above, and so on through the repository. locate is called at most once for a session.
func Nearest[S any](dir string, sessions []S, locate func(S) Location) iter.Seq[S] {
	return func(yield func(S) bool) {
		var locations []Location
		for _, path := range foldersUpFrom(dir) {
			folder := newDirectory(path)
			found := false
			for i, s := range sessions {
				if i == len(locations) {
					locations = append(locations, locate(s))
				}
				if !folder.has(locations[i]) {
					continue
				}
				if !yield(s) {
					return
				}
				found = found || !locations[i].Secondary
			}
			if found {
				return
			}
		}
	}
}

// foldersUpFrom lists dir and the folders above it, up to the top of its Git repository. A worktree or a submodule that
// lies in another repository is part of that. Outside a repository nothing says what the project is, so there is only dir.
// The home folder is no project, even if it is a repository of dotfiles.
func foldersUpFrom(dir string) []string {
	if dir == "" {
		return nil
	}
	home, _ := os.UserHomeDir() // with no home, only the root ends the list
	var folders []string
	inProject := 1
	for {
		folders = append(folders, dir)
		git, err := os.Stat(filepath.Join(dir, ".git"))
		if err == nil && git.IsDir() {
			return folders
		}
		if err == nil { // a worktree or a submodule
			inProject = len(folders)
		}
		parent := filepath.Dir(dir)
		if SameDir(dir, home) || SameDir(parent, home) || parent == dir {
			return folders[:inProject]
		}
		dir = parent
	}
}

// directory tells its own sessions from others.
type directory struct {
	path string
	// claudeFolders are the names under which Claude Code may keep its sessions.
	claudeFolders []string
	// same remembers which paths name it, since thousands of sessions share a few.
	same map[string]bool
}

func newDirectory(path string) *directory {
	return &directory{path: path, claudeFolders: projectFolders(path), same: map[string]bool{}}
}

func (d *directory) is(path string) bool {
	if _, known := d.same[path]; !known {
		d.same[path] = SameDir(path, d.path)
	}
	return d.same[path]
}

func (d *directory) has(l Location) bool {
	if d.is(l.Dir) || d.is(l.MovedTo) {
		return true
	}
	if l.Client != (claudeClient{}).name() {
		return false
	}
	if d.is(worktreeOwner(l.Dir)) {
		return true
	}
	// Claude Code goes by the folder that holds the file, whatever the records say. But /a/b-c and /a/b/c share
	// a folder, so that counts only for a session that was put there from elsewhere.
	folder := filepath.Base(filepath.Dir(l.Path))
	return slices.Contains(d.claudeFolders, folder) && folder != projectFolder(cmp.Or(l.MovedTo, l.Dir))
}

// SameDir reports whether two paths name one directory, through links or not. If one is gone, it goes by their spelling.
func SameDir(a, b string) bool {
	if a == "" || b == "" || a == b {
		return a != "" && a == b
	}
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	if errA != nil || errB != nil {
		return platform.Here.Comparable(a) == platform.Here.Comparable(b)
	}
	return os.SameFile(first, second)
}

// IsWithin reports whether a path is a folder or lies below it, through links or not.
func IsWithin(path, folder string) bool {
	if path == "" {
		return false
	}
	for path = filepath.Clean(path); !SameDir(path, folder); path = filepath.Dir(path) {
		if filepath.Dir(path) == path {
			return false
		}
	}
	return true
}
