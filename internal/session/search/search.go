// Package search finds text in the archive, so that a user or an agent can get back an output that
// has left the conversation. It looks in every record of every saved session, in the files that
// were kept beside them, and in the outputs that the proxy elided.
//
// There is no index. The archive's chunks are decompressed in parallel, a prefilter picks from
// their raw bytes the lines that may hold a match, and only those lines are decoded.
package search

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
)

// Query says what to find, and where. Every field but Pattern may be left zero.
type Query struct {
	Pattern *Pattern
	Session *archive.Session
	// Project says whether to search the sessions that ran in a directory, which is empty where it is unknown.
	Project func(dir string) bool
	// Tool is a tool's name, in any case.
	Tool string
	// Since is included, and Until is not.
	Since, Until time.Time
	// Limit is how many of the newest matches are wanted.
	Limit int
}

// Kind says what a match is in.
type Kind string

// The kinds of match. Record is a line that the client does not send, or a part of one.
const (
	Result   Kind = "result"
	Call     Kind = "call"
	Prompt   Kind = "prompt"
	Answer   Kind = "answer"
	Thinking Kind = "thinking"
	Context  Kind = "context"
	Record   Kind = "record"
	SideFile Kind = "side_file"
)

// Match is an output, a message or a record that holds the pattern.
type Match struct {
	// Ref is what [archive.Archive.Resolve] takes.
	Ref     string `json:"ref"`
	Excerpt string `json:"excerpt"`
	// Line is where the excerpt is in the text that Ref resolves to, and Bytes is that text's length.
	Line  int  `json:"line,omitempty"`
	Bytes int  `json:"bytes"`
	Kind  Kind `json:"kind"`

	Tool    string    `json:"tool,omitempty"`
	Time    time.Time `json:"time"`
	Client  string    `json:"client"`
	Session string    `json:"session_id"`
	Title   string    `json:"title,omitempty"`
	Dir     string    `json:"dir,omitempty"`
	// Snapshot is empty for an output that the proxy elided.
	Snapshot string `json:"snapshot,omitempty"`
	// File names the side file that holds the match, if one does.
	File string `json:"file,omitempty"`
}

// Results are the matches, newest first.
type Results struct {
	Matches []Match `json:"matches"`
	// More is set if the limit left matches out.
	More bool `json:"more"`
}

// Run searches the archive. Beside an error that is [archive.ErrDamaged] it still gives what it found in the rest.
func Run(ctx context.Context, store *archive.Archive, q Query) (Results, error) {
	release, err := store.Hold(ctx)
	if err != nil {
		return Results{}, err
	}
	defer release()
	s := &searcher{store: store, query: q, seen: map[identity]bool{}}
	targets, err := q.targets(ctx, store)
	if err := s.tolerate(err); err != nil {
		return Results{}, err
	}
	if err := cmp.Or(s.scan(ctx, targets), ctx.Err()); err != nil {
		return Results{}, err
	}
	results, err := s.results(ctx, targets)
	return results, cmp.Or(err, s.damage)
}

type searcher struct {
	store *archive.Archive
	query Query
	hits  []hit
	seen  map[identity]bool
	// damage is the first error that reported damage to the archive.
	damage error
}

// tolerate notes damage, and returns any other error.
func (s *searcher) tolerate(err error) error {
	if errors.Is(err, archive.ErrDamaged) {
		s.damage = cmp.Or(s.damage, err)
		return nil
	}
	return err
}

func (s *searcher) scan(ctx context.Context, targets []*target) error {
	e := new(examiner)
	defer func() { e.flushWaiting() }()
	for chunk := range scanChunks(ctx, s.store, targets, s.query.Pattern) {
		if t := chunk.target; t != e.target {
			e.flushWaiting()
			s.trim()
			if s.filledBefore(t.origin.Time) {
				break
			}
			e = &examiner{searcher: s, target: t, lineJoiner: lineJoiner{end: t.file.Size}}
		}
		if err := s.tolerate(e.examineChunk(ctx, chunk)); err != nil {
			return err
		}
	}
	return nil
}

// accepts reports whether a match is of the query's tool and dates.
func (q *Query) accepts(m *Match) bool {
	ofTool := q.Tool == "" || strings.EqualFold(q.Tool, m.Tool)
	inRange := !m.Time.Before(q.Since) && (q.Until.IsZero() || m.Time.Before(q.Until))
	return ofTool && inRange
}

func (s *searcher) sort() {
	slices.SortStableFunc(s.hits, func(a, b hit) int { return b.Time.Compare(a.Time) })
}

// overLimit reports whether there are more hits than the query wants.
func (s *searcher) overLimit() bool { return s.query.Limit > 0 && len(s.hits) > s.query.Limit }

// trim keeps the newest hits: as many as the limit, and one more to show that there are others.
func (s *searcher) trim() {
	if s.overLimit() {
		s.sort()
		s.hits = s.hits[:s.query.Limit+1]
	}
}

// filledBefore reports whether the hits, once trimmed, fill the limit so that no target as old as this could displace one.
func (s *searcher) filledBefore(latest time.Time) bool {
	return s.overLimit() && !s.hits[s.query.Limit-1].Time.Before(latest)
}

// results gives an output the ref that its marker has, if it has one, since that lasts as long as the output.
func (s *searcher) results(ctx context.Context, targets []*target) (Results, error) {
	searched := func(file archive.Hash) bool {
		return slices.ContainsFunc(targets, func(t *target) bool { return t.file.Hash == file })
	}
	s.sort()
	results := Results{Matches: []Match{}}
	if s.overLimit() {
		s.hits = s.hits[:s.query.Limit]
		results.More = true
	}
	given := map[archive.Hash]bool{}
	for _, h := range s.hits {
		if h.Kind == Result && !given[h.hash] {
			holders, err := s.store.Holders(ctx, h.hash)
			if err := s.tolerate(err); err != nil {
				return Results{}, err
			}
			given[h.hash] = true
			if slices.ContainsFunc(holders, searched) {
				h.Ref = h.hash.String()
			}
		}
		results.Matches = append(results.Matches, h.Match)
	}
	return results, nil
}
