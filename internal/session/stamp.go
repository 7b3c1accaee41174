package session

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Stamp sums up the state of a session that [Homes.Find] listed, without reading it: its title, and the size and times
// of its file and side files. It is zero if that can't be learnt, or if a further change might not show in it.
func (h Homes) Stamp(entry Entry, now time.Time) transcript.Stamp {
	paths, err := h.filesOf(entry)
	if err != nil {
		return transcript.Stamp{}
	}
	sum := sha256.New()
	fmt.Fprintf(sum, "%q %q\n", entry.Path, h.titleOf(entry.ID))
	for _, path := range paths {
		settled := describeFile(sum, path, now)
		if !settled {
			return transcript.Stamp{}
		}
	}
	return transcript.Stamp(sum.Sum(nil))
}

// filesOf lists the files that a snapshot of the session is made from. What a fork inherits never changes, and is left out.
func (h Homes) filesOf(entry Entry) ([]string, error) {
	if entry.InStore() {
		store := h.devin().store
		if _, err := os.Stat(store + "-wal"); err == nil {
			return []string{store, store + "-wal"}, nil
		}
		return []string{store}, nil
	}
	clients := h.clients()
	owner := slices.IndexFunc(clients, func(c client) bool { return c.name() == entry.Client })
	if owner < 0 {
		return nil, ErrNotFound
	}
	sides, err := clients[owner].sideFiles(entry.Path)
	paths := []string{entry.Path}
	for _, side := range sides {
		paths = append(paths, side.Path)
	}
	return paths, err
}

// describeFile writes a file's size and times, and reports whether any later write would alter them.
// One in the same tick of the file system's clock would not.
func describeFile(w io.Writer, path string, now time.Time) (settled bool) {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	changed, err := changeTime(path, info)
	if err != nil {
		return false
	}
	fmt.Fprintf(w, "%q %d %d %d\n", path, info.Size(), info.ModTime().UnixNano(), changed.UnixNano())
	tick := 20 * time.Millisecond
	if changed.Nanosecond() == 0 { // some file systems count in steps of one or two seconds
		tick = 2 * time.Second
	}
	return now.Sub(changed) > tick
}
