package session

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gobstopper/gobstopper/internal/fileio"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Entry is a session that was found and not yet read.
type Entry struct {
	Client, ID, Path string
	Size             int64
	Modified         time.Time

	// listed is what a store says of its session. Such a session's Size is unknown, and its Path is STORE#ID.
	listed *transcript.Meta
}

// Empty reports whether the session is a file with nothing in it.
func (e Entry) Empty() bool { return e.Size == 0 && !e.InStore() }

// InStore reports whether the session was found in a store, and not as a file.
func (e Entry) InStore() bool { return e.listed != nil }

// Find lists the sessions of every client, newest first. Beside an error it still returns all that it could list.
func (h Homes) Find() ([]Entry, error) { return findAll(h.clients()) }

// FindOf is Find for the client that has this name.
func (h Homes) FindOf(name string) ([]Entry, error) {
	return findAll(slices.DeleteFunc(h.clients(), func(c client) bool { return c.name() != name }))
}

func findAll(clients []client) ([]Entry, error) {
	var entries []Entry
	var errs []error
	for _, c := range clients {
		found, err := c.find()
		entries = append(entries, found...)
		errs = append(errs, err)
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return b.Modified.Compare(a.Modified) })
	return entries, errors.Join(errs...)
}

// findFiles lists the files up to depth levels under dir for whose names idOf gives an id.
func findFiles(client, dir string, depth int, idOf func(name string) string) ([]Entry, error) {
	children, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var entries []Entry
	for _, child := range children {
		path := filepath.Join(dir, child.Name())
		id := idOf(child.Name())
		if id == "" && (depth == 1 || child.Type().IsRegular()) {
			continue
		}
		info, statErr := os.Stat(path)
		switch {
		case statErr != nil: // a broken link, or deleted just now
		case info.IsDir() && depth > 1:
			below, belowErr := findFiles(client, path, depth-1, idOf)
			entries = append(entries, below...)
			err = errors.Join(err, belowErr)
		case id != "":
			entries = append(entries, Entry{Client: client, ID: id, Path: path, Size: info.Size(), Modified: info.ModTime()})
		}
	}
	return entries, err
}

// ErrNotFound reports a name that is neither a file nor a known session.
var ErrNotFound = errors.New("no such file or session")

// Resolve finds the session that a name stands for: a path, an id, a unique
// prefix of an id, or "latest", the newest of the sessions that are [Nearest] to the directory dir.
func (h Homes) Resolve(name, dir string) (Entry, error) {
	if info, err := os.Stat(name); err == nil && (!info.IsDir() || strings.ContainsAny(name, `/\`)) {
		return Entry{Path: fileio.Absolute(name), Size: info.Size(), Modified: info.ModTime()}, nil
	} else if errors.Is(err, fs.ErrPermission) {
		return Entry{}, err
	}
	if store, id, ok := inStore(name); ok {
		return Entry{Path: fileio.Absolute(store) + "#" + id}, nil
	}
	entries, findErr := h.Find()
	if name == "latest" {
		for entry := range Nearest(dir, entries, h.Locate) {
			if !h.Locate(entry).Secondary {
				return entry, nil
			}
		}
		return Entry{}, errors.Join(findErr, fmt.Errorf("latest: %w for %s", ErrNotFound, dir))
	}
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return name == "" || !strings.HasPrefix(e.ID, name) })
	if exact := slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.ID != name }); len(exact) > 0 {
		entries = exact
	}
	switch len(entries) {
	case 0:
		return Entry{}, errors.Join(findErr, fmt.Errorf("%s: %w", name, ErrNotFound))
	case 1:
		return entries[0], nil
	}
	// Of several files with one id, a client opens the one in its own directory.
	if !slices.ContainsFunc(entries, func(e Entry) bool { return e.ID != entries[0].ID }) {
		if near := slices.Collect(Nearest(dir, entries, h.Locate)); len(near) == 1 {
			return near[0], nil
		}
	}
	return Entry{}, ambiguous(name, entries)
}

func ambiguous(name string, matches []Entry) error {
	const listed = 20
	var text strings.Builder
	fmt.Fprintf(&text, "%s matches %d sessions; give more of the id, or the path:", name, len(matches))
	for _, e := range matches[:min(len(matches), listed)] {
		fmt.Fprintf(&text, "\n  %s  %s  %s  %s", e.ID, e.Client, e.Modified.Format("2006-01-02 15:04"), e.Path)
	}
	if len(matches) > listed {
		fmt.Fprintf(&text, "\n  and %d older ones", len(matches)-listed)
	}
	return errors.New(text.String())
}
