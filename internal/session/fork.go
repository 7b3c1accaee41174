package session

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/format/codex"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

var errNoParent = errors.New("the session that it was forked from is missing or shorter than it was")

// flatten joins a native fork, or what follows a rewind, with the history that it inherits, so that a copy stands alone.
// A fork without its parent is left as it is, with a finding.
func (s *Session) flatten(h Homes, options transcript.Options) error {
	doc, err := s.inherit(h, s.Doc, s.Meta.Base, nil)
	if errors.Is(err, errNoParent) {
		s.Findings.Add(transcript.Fatal, "missing-fork-parent", 1, err.Error())
		return nil
	}
	if err != nil {
		return err
	}
	options.Flattened = true
	s.Transcript, err = engine.Load(s.Format, doc, options)
	return err
}

// inherit returns fork with its base put in, and that base's own, and so on. seen holds the ids on the way.
func (s *Session) inherit(h Homes, fork transcript.Doc, base *transcript.Base, seen []string) (transcript.Doc, error) {
	if base == nil {
		return fork, nil
	}
	entry, meta, found := s.findParent(h, base.ID)
	if !found || slices.Contains(seen, base.ID) {
		return fork, fmt.Errorf("%w (%.36q)", errNoParent, base.ID)
	}
	f, err := openFile(entry.Path)
	if err != nil {
		return fork, fmt.Errorf("its parent %s: %w", entry.Path, err)
	}
	s.files = append(s.files, f)
	if !limits.SpanFits(0, 0, base.Bytes, f.doc.Size) {
		return fork, fmt.Errorf("%w (%s)", errNoParent, entry.Path)
	}
	parent, err := s.inherit(h, f.doc.Slice(transcript.Span{Len: base.Bytes}), meta.Base, append(seen, base.ID))
	if err != nil {
		return fork, err
	}
	return codex.Flatten(fork, parent)
}

// findParent looks for the file with this id among Codex's, and then, whatever its name, beside the fork.
func (s *Session) findParent(h Homes, id string) (Entry, transcript.Meta, bool) {
	if entry, meta, found := s.pickParent(h, id, h.rolloutsByBase()[id]); found {
		return entry, meta, true
	}
	beside, _ := findFiles(s.Client(), filepath.Dir(s.Path), 1, func(name string) string {
		if strings.Contains(name, ".jsonl") {
			return cmp.Or(baseID(name), id)
		}
		return ""
	})
	return s.pickParent(h, id, beside)
}

func (s *Session) pickParent(h Homes, id string, candidates []Entry) (Entry, transcript.Meta, bool) {
	for _, entry := range candidates {
		if entry.ID != id || entry.Path == s.Path {
			continue
		}
		if glimpse, err := h.Peek(entry); err == nil && cmp.Or(baseID(filepath.Base(entry.Path)), glimpse.ID) == id {
			return entry, glimpse.Meta, true
		}
	}
	return Entry{}, transcript.Meta{}, false
}

func baseID(name string) string { return parseRollout(name).base() }

func (h Homes) rolloutsByBase() map[string][]Entry {
	if h.listings != nil {
		return h.listings.rollouts()
	}
	entries, _ := h.codex().rollouts(baseID) // what can't be listed is not found
	byBase := map[string][]Entry{}
	for _, entry := range entries {
		byBase[entry.ID] = append(byBase[entry.ID], entry)
	}
	return byBase
}
