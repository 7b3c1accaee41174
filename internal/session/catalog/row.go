package catalog

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/session/archived"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// row is a session that may be listed, with what has been read of it so far.
type row struct {
	session.Entry
	cacheEntry
	// err is never remembered: its cause, such as a permission, can go without a change to the file.
	err error
	// dirty is set once the row knows more than the cache does.
	dirty bool
	// uncacheable is set if the session could change and seem the same, so that nothing of it is remembered.
	uncacheable bool
}

// cacheEntry is what has been read of one version of a session.
type cacheEntry struct {
	Contents
	// Refusal says why apply would refuse the plan, if it would.
	Refusal  string
	Location session.Location
	// Peeked is set once Dir, Subagent and Location are known.
	Peeked bool
	// Settings is the key of the settings under which the rest was worked out, or "" if it was not.
	Settings string
	// Cuts is the version of the session's live cuts at that time, or "" if they could not be looked up.
	Cuts string
}

// peek learns whose session it is, from the start of the file.
func (r *row) peek(homes session.Homes) {
	if r.Peeked && !r.InStore() {
		return
	}
	meta, err := homes.Peek(r.Entry)
	if err != nil {
		r.err = err
		return
	}
	r.Location = meta.Location
	r.Dir = meta.Dir
	r.Subagent = meta.Subagent
	r.dirty = !r.Peeked
	r.Peeked = true
	if r.InStore() { // its listing is always fresh, and renaming a session is no activity
		r.Title = cmp.Or(meta.Title, r.Title)
	}
}

// summarise reads the whole session, and plans it as apply would.
// While the archive can't be read, what was worked out before is better than anything new.
func (r *row) summarise(ctx context.Context, homes session.Homes, lookup *archived.Lookup, with settings) {
	cuts := lookup.Version(r.ID)
	if r.err != nil || r.Settings == with.key && (cuts == r.Cuts || cuts == "") {
		return
	}
	r.Contents = Contents{Dir: r.Dir, Subagent: r.Subagent, Title: r.Title, Model: r.Model}
	r.Refusal = ""
	r.Settings = ""
	r.err = r.read(ctx, homes, lookup, with)
	if r.err == nil {
		r.Settings = with.key
		r.Cuts = lookup.Version(r.ID)
		r.dirty = true
	}
}

func (r *row) read(ctx context.Context, homes session.Homes, lookup *archived.Lookup, with settings) error {
	s, err := homes.Open(r.Entry, transcript.Options{})
	if err != nil {
		return err
	}
	defer s.Close()
	r.Title = s.Meta.Title
	r.Model = s.Meta.Model
	// With no conversation, or without the parent that a fork needs, any figure would mislead.
	if fatal := s.Findings.Fatal(); len(fatal) > 0 && (len(s.Items) == 0 || s.Meta.Base != nil) {
		return errors.New(fatal[len(fatal)-1].Message)
	}
	lookup.Describe(ctx, s)
	r.Copy = s.IsCopy()
	planned, refusal, err := s.Preview(ctx, with.policy)
	if err != nil {
		return err
	}
	r.Tokens = planned.Compaction.Before
	r.LiveTokens = planned.LiveTokens
	r.Saving = planned.Saving()
	if s.Live.InForce {
		r.LiveCuts = len(s.Live.Cuts)
	}
	if refusal != nil {
		r.Refusal = refusal.Error()
	}
	return nil
}

// reason is the row's error without the path, which the row already gives.
func (r *row) reason() string { return strings.TrimPrefix(r.err.Error(), r.Path+": ") }

// shortIDs gives each UUID its shortest prefix, of eight digits or more, that starts no other id. Other ids stay whole.
func shortIDs(entries []session.Entry) map[string]string {
	const least = 8
	short := make(map[string]string, len(entries))
	for _, e := range entries {
		short[e.ID] = e.ID
	}
	ids := slices.Sorted(maps.Keys(short))
	for i, id := range ids {
		if uuid.Validate(id) != nil {
			continue
		}
		startsNeighbour := func(prefix string) bool {
			return i > 0 && strings.HasPrefix(ids[i-1], prefix) || i+1 < len(ids) && strings.HasPrefix(ids[i+1], prefix)
		}
		n := least
		for n < len(id) && startsNeighbour(id[:n]) {
			n++
		}
		short[id] = id[:n]
	}
	return short
}
