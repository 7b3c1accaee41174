// Package catalog lists saved sessions, each with its size and what a cut would save. Those figures take reading a
// session whole, and a user may have thousands. So it reads only the start of each to choose among them, reads
// the chosen ones in parallel, and caches the figures until a file, its live cuts or the settings change.
package catalog

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/progress"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/session/archived"
)

// Query says which sessions to list.
type Query struct {
	// Dir keeps only the sessions that are [session.Nearest] to this directory. Empty means every directory.
	Dir string
	// Visible, unless it is nil, keeps only the sessions of the directories for which it holds. An unknown directory is "".
	Visible func(dir string) bool
	// Subagents includes the transcripts of subagents.
	Subagents bool
	// BySaving puts first the sessions of which apply would save most. Every session is then read, whatever the limit.
	BySaving bool
	// Limit keeps only so many of the first. Zero means all.
	Limit int
	// Archive, unless it is nil, opens the archive that knows of live cuts and of copies.
	Archive archived.Opener
	// Policy gives the settings by which a client's sessions are planned.
	Policy func(client string) (plan.Policy, error)
	// Cache is the file that holds earlier summaries, usually [CachePath]. Empty means none.
	Cache string
	// ReadOnly leaves the cache as it is.
	ReadOnly bool
}

// Listing is the answer to a query.
type Listing struct {
	// Sessions are newest first, unless the query sorts them by saving.
	Sessions []Summary `json:"sessions"`
	Omitted  Omitted   `json:"omitted"`
	// Notices name the folders and stores that could not be searched.
	Notices []string `json:"notices"`
}

// Omitted counts the sessions that the query left out, by reason.
type Omitted struct {
	Elsewhere int `json:"elsewhere"`
	Subagents int `json:"subagents"`
	// Older and SavingLess count those past the limit, in a list by age and in one by saving.
	Older      int `json:"older"`
	SavingLess int `json:"saving_less"`
}

// Summary is one session in a list.
type Summary struct {
	ID string `json:"id"`
	// ShortID is a prefix of ID that no other session's id starts with, or all of it.
	ShortID  string    `json:"short_id"`
	Client   string    `json:"client"`
	Path     string    `json:"path"`
	Bytes    int64     `json:"bytes"`
	Modified time.Time `json:"modified"`
	Contents
	// CopyOf is the id of the session that a copy was made from, if the archive knows it.
	CopyOf string `json:"copy_of,omitempty"`
	// Error says why the session could not be read or, if Refused is set, why apply would refuse its plan.
	Error   string `json:"error,omitempty"`
	Refused bool   `json:"-"`
}

// Contents is what has to be read from a session.
type Contents struct {
	Dir      string `json:"dir"`
	Subagent bool   `json:"subagent"`
	Title    string `json:"title"`
	Model    string `json:"model"`
	// Copy is set for a session that apply wrote.
	Copy bool `json:"copy"`
	// Tokens is the size of the context as the file holds it, and LiveTokens that of the prompt with its live cuts.
	Tokens     int64 `json:"tokens"`
	LiveTokens int64 `json:"live_tokens"`
	// LiveCuts counts those cuts. It is 0 once the session has gone on without the proxy.
	LiveCuts int `json:"live_cuts"`
	// Saving is by how much apply's copy would be smaller than LiveTokens.
	Saving int64 `json:"saving"`
}

// List answers a query. A session that can't be read is listed with its error.
func List(ctx context.Context, homes session.Homes, q Query) (*Listing, error) {
	listing := &Listing{Sessions: []Summary{}, Notices: []string{}}
	entries, err := homes.Find()
	if err != nil {
		listing.Notices = append(listing.Notices, "warning: "+err.Error())
	}
	cache := loadCache(q.Cache)
	rows := cache.rows(entries)
	if !q.ReadOnly {
		defer cache.save(rows) // after an interrupt too, so that the next listing goes on from there
	}
	if err := each(ctx, rows, func(r *row) { r.peek(homes) }); err != nil {
		return nil, err
	}
	var chosen []*row
	chosen, listing.Omitted = q.choose(rows)
	lookup := archived.Open(ctx, q.Archive)
	defer lookup.Close()
	if err := q.summarise(ctx, homes, lookup, chosen); err != nil {
		return nil, err
	}
	listing.Notices = append(listing.Notices, lookup.Warnings()...)
	if q.BySaving {
		chosen, listing.Omitted.SavingLess = q.savingMost(chosen)
	}
	short := shortIDs(entries)
	titles := homes.Titles()
	for _, r := range chosen {
		s := Summary{ID: r.ID, ShortID: short[r.ID], Client: r.Client, Path: r.Path, Bytes: r.Size, Modified: r.Modified, Contents: r.Contents}
		s.Title = cmp.Or(titles[r.ID], s.Title)
		copied := lookup.Copied(r.ID)
		s.Copy = s.Copy || copied.IsCopy || session.IsCopyTitle(s.Title)
		s.CopyOf = copied.Source
		if r.err != nil {
			s.Error = r.reason()
		} else if r.Refusal != "" {
			s.Error = r.Refusal
			s.Refused = true
		}
		listing.Sessions = append(listing.Sessions, s)
	}
	return listing, nil
}

func (q Query) choose(rows []*row) (chosen []*row, omitted Omitted) {
	here := map[*row]bool{}
	for r := range session.Nearest(q.Dir, rows, func(r *row) session.Location { return r.Location }) {
		here[r] = true
	}
	belongs := func(r *row) bool { return here[r] || r.Dir == "" && r.MayBeOf(q.Dir) }
	for _, r := range rows {
		switch {
		case q.Dir != "" && !belongs(r), q.Visible != nil && !q.Visible(r.Dir):
			omitted.Elsewhere++
		case r.Subagent && !q.Subagents:
			omitted.Subagents++
		case !q.BySaving && q.Limit > 0 && len(chosen) == q.Limit:
			omitted.Older++
		default:
			chosen = append(chosen, r)
		}
	}
	return chosen, omitted
}

// savingMost sorts the rows by their saving, and keeps as many as the limit allows.
func (q Query) savingMost(rows []*row) (kept []*row, omitted int) {
	slices.SortStableFunc(rows, func(a, b *row) int { return cmp.Compare(b.Saving, a.Saving) })
	if q.Limit == 0 || len(rows) <= q.Limit {
		return rows, 0
	}
	return rows[:q.Limit], len(rows) - q.Limit
}

// settings is a policy, with the text by which the cache tells it from another.
type settings struct {
	policy plan.Policy
	key    string
}

func (q Query) summarise(ctx context.Context, homes session.Homes, lookup *archived.Lookup, rows []*row) error {
	byClient := map[string]settings{}
	for _, r := range rows {
		if _, known := byClient[r.Client]; !known {
			policy, err := q.Policy(r.Client)
			if err != nil {
				return err
			}
			byClient[r.Client] = settings{policy, digest(fmt.Sprintf("%#v", policy))}
		}
	}
	return each(ctx, rows, func(r *row) { r.summarise(ctx, homes, lookup, byClient[r.Client]) })
}

// each works through the rows on every core.
func each(ctx context.Context, rows []*row, do func(*row)) error {
	count := progress.Begin(len(rows), "session")
	defer count.End()
	var group errgroup.Group
	workers := runtime.GOMAXPROCS(0)
	next := make(chan *row, len(rows))
	for _, r := range rows {
		next <- r
	}
	close(next)
	for range workers {
		group.Go(func() error {
			for r := range next {
				if ctx.Err() == nil {
					do(r)
					count.Add(1)
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}
