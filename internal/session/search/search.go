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
	"github.com/gobstopper/gobstopper/internal/progress"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/session/page"
)

// Query says what to find, and where. Every field but Pattern may be left zero.
type Query struct {
	Pattern *Pattern
	Scope   *Scope
	// Project says whether to search the sessions that ran in a directory, which is empty where it is unknown.
	Project func(dir string) bool
	// Tool is a tool's name, in any case.
	Tool  string
	Kinds []Kind
	// Since is included, and Until is not.
	Since, Until time.Time
	// Limit is how many of the newest matches are wanted.
	Limit int
	// Context is how many lines to give around each excerpt.
	Context page.Context
	// Homes has the saved sessions. The proxy stores outputs without their calls, so those are looked up there.
	Homes *session.Homes
}

// Match is an output, a message or a record that holds the pattern.
type Match struct {
	// Ref is what [archive.Archive.Resolve] takes.
	Ref     string `json:"ref"`
	Excerpt string `json:"excerpt"`
	// Line is where the excerpt is in the text that Ref resolves to, and Bytes is that text's length.
	Line  int  `json:"line,omitempty"`
	Bytes int  `json:"bytes"`
	Kind  Kind `json:"kind"`
	// Before and After are the lines around the excerpt's that the query asked for.
	Before []string `json:"before,omitempty"`
	After  []string `json:"after,omitempty"`
	// MatchingLines counts the lines of the text that hold the pattern, where Line is known.
	MatchingLines int `json:"matching_lines,omitempty"`
	// Show is the command that prints the excerpt's lines and those around it, or the whole text if Line is unknown.
	Show string `json:"show"`

	Tool string `json:"tool,omitempty"`
	// Subject is the command, the file or whatever else the call behind the match was about.
	Subject string    `json:"subject,omitempty"`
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
	// NothingArchived is set if the archive has nothing of the session or the project that was to be searched.
	NothingArchived bool `json:"-"`
}

// Run searches the archive. Beside an error that is [archive.ErrDamaged] it still gives what it found in the rest.
func Run(ctx context.Context, store *archive.Archive, q Query) (Results, error) {
	release, err := store.Hold(ctx)
	if err != nil {
		return Results{}, err
	}
	defer release()
	s := &searcher{store: store, query: q, hits: newHitSet(q.Limit), calls: newCallFinder(store, q.Homes)}
	targets, err := s.targets(ctx)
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
	hits  *hitSet
	calls *callFinder
	// empty is set if there is nothing to search, whatever the dates.
	empty bool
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
	var size int64
	for _, t := range targets {
		size += t.file.Size
	}
	count := progress.Begin(size, progress.Bytes)
	defer count.End()
	e := new(examiner)
	defer func() { e.flushWaiting() }()
	for chunk := range scanChunks(ctx, s.store, targets, s.query.Pattern) {
		count.Add(chunk.chunk.Span.Len)
		if t := chunk.target; t != e.target {
			e.flushWaiting()
			if s.hits.filledBefore(t.origin.Time) {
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

// accepts reports whether a match is of the query's tool, kinds and dates.
func (q *Query) accepts(m *Match) bool {
	ofTool := q.Tool == "" || strings.EqualFold(q.Tool, m.Tool)
	ofKind := len(q.Kinds) == 0 || slices.Contains(q.Kinds, m.Kind)
	inRange := !m.Time.Before(q.Since) && (q.Until.IsZero() || m.Time.Before(q.Until))
	return ofTool && ofKind && inRange
}

// results gives an output the ref that its marker has, if it has one, since that lasts as long as the output.
func (s *searcher) results(ctx context.Context, targets []*target) (Results, error) {
	searched := func(file archive.Hash) bool {
		return slices.ContainsFunc(targets, func(t *target) bool { return t.file.Hash == file })
	}
	hits, more := s.hits.newest()
	results := Results{Matches: []Match{}, More: more, NothingArchived: s.empty}
	given := map[archive.Hash]bool{}
	for _, h := range hits {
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
		h.Show = "gobstopper show " + h.Ref
		if h.Line > 0 {
			h.Show += " --lines " + h.lines.String()
		}
		results.Matches = append(results.Matches, h.Match)
	}
	return results, nil
}
