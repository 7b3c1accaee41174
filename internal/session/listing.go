package session

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// listings is what would otherwise be read again for each session that is opened.
type listings struct {
	titles func() map[string]string
	// rollouts gives Codex's files by the id with which another file inherits from them.
	rollouts func() map[string][]Entry
}

// Remembering returns homes for opening many sessions in a row. They read the clients' indexes and folders only once.
func (h Homes) Remembering() Homes {
	fresh := h
	h.listings = &listings{titles: sync.OnceValue(fresh.Titles), rollouts: sync.OnceValue(fresh.rolloutsByBase)}
	return h
}

// Titles returns, by session id, the titles that are kept outside the sessions' own files, as Codex's are.
func (h Homes) Titles() map[string]string { return h.titlesOf("") }

func (h Homes) titleOf(id string) string {
	if h.listings != nil {
		return h.listings.titles()[id]
	}
	return h.titlesOf(id)[id]
}

// titlesOf decodes only the records that hold this id.
func (h Homes) titlesOf(id string) map[string]string {
	titles := map[string]string{}
	for _, c := range h.clients() {
		if codex, ok := c.(codexClient); ok {
			index, _ := os.ReadFile(codex.titleIndex()) // without it, a session goes by its first prompt
			for line := range bytes.Lines(index) {
				if !bytes.Contains(line, []byte(id)) {
					continue
				}
				var record titleRecord
				if err := json.Unmarshal(line, &record); err == nil && record.ID != "" {
					titles[record.ID] = record.Title
				}
			}
		}
	}
	return titles
}

// OpenTitled is Open, with the title that the client shows even where that is kept outside the session's file.
func (h Homes) OpenTitled(entry Entry, options transcript.Options) (*Session, error) {
	s, err := h.Open(entry, options)
	if err == nil {
		s.Meta.Title = cmp.Or(h.titleOf(s.Meta.ID), s.Meta.Title)
	}
	return s, err
}

// MayBeOf reports whether a session that does not name its directory could be one of dir, going by where it is kept.
func (e Entry) MayBeOf(dir string) bool {
	if e.Client != (claudeClient{}).name() {
		return true
	}
	return slices.Contains(projectFolders(dir), filepath.Base(filepath.Dir(e.Path)))
}
