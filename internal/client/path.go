package client

import (
	"os"
	"os/exec"
	"path/filepath"

	"github.com/gobstopper/gobstopper/internal/fileio"
	"github.com/gobstopper/gobstopper/internal/platform"
)

// programName is what a marker tells the agent to run.
const programName = "gobstopper"

// pathWithSelf returns a PATH on which `gobstopper` is this program: the given one if it will do, or else that with a folder before it.
func (l *Launch) pathWithSelf(path string) string {
	if leadsTo(path, l.options.Self) {
		return path
	}
	if l.selfDir == "" {
		l.selfDir = l.folderWithSelf()
	}
	if path == "" { // an empty entry would stand for the current directory
		return l.selfDir
	}
	return l.selfDir + string(os.PathListSeparator) + path
}

// leadsTo reports whether the first `gobstopper` on a PATH is the program self. One that is found through
// a relative entry does not count, since the agent may run its command in another directory.
func leadsTo(path, self string) bool {
	first := firstOnPath(path)
	return filepath.IsAbs(first) && isSameFile(first, self)
}

// firstOnPath is the first `gobstopper` on a PATH, or "". It is relative if its entry is.
func firstOnPath(path string) string {
	for _, dir := range filepath.SplitList(path) {
		if found, err := exec.LookPath(fileio.Absolute(filepath.Join(dir, programName))); err == nil {
			return filepath.Join(dir, filepath.Base(found))
		}
	}
	return ""
}

func isSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// folderWithSelf prefers a folder with only a link to this program, which hides no other program on the PATH.
func (l *Launch) folderWithSelf() string {
	own := filepath.Dir(l.options.Self)
	if platform.Here == platform.Windows { // it seldom allows a link
		return own
	}
	dir, err := l.scratchDir()
	if err != nil {
		return own
	}
	if err := os.Symlink(l.options.Self, filepath.Join(dir, programName)); err != nil {
		return own
	}
	return dir
}
