// Package catalog lists saved sessions, each with its size and what a cut would save. Those figures take reading a
// session whole, and a user may have thousands. So it reads only the start of each to choose among them, reads
// the chosen ones in parallel, and caches the figures until a file or the settings change.
package catalog

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/session"
)

// Query says which sessions to list.
type Query struct {
	// Dir keeps only the sessions that are [session.Nearest] to this directory. Empty means every directory.
	Dir string
	// Visible, unless it is nil, keeps only the sessions of the directories for which it holds. An unknown directory is "".
	Visible func(dir string) bool
	// Subagents includes the transcripts of subagents.
	Subagents bool
	// Limit keeps only so many of the newest. Zero means all.
	Limit int
	// Policy gives the settings by which a client's sessions are planned.
	Policy func(client string) (plan.Policy, error)
	// Cache is the file that holds earlier summaries, usually [CachePath]. Empty means none.
	Cache string
	// ReadOnly leaves the cache as it is.
	ReadOnly bool
}

// Listing is the answer to a query.
type Listing struct {
	// Sessions are newest first.
	Sessions []Summary `json:"sessions"`
	Omitted  Omitted   `json:"omitted"`
	// Notices name the folders and stores that could not be searched.
	Notices []string `json:"notices"`
}

// Omitted counts the sessions that the query left out, by reason.
type Omitted struct {
	Elsewhere int `json:"elsewhere"`
	Subagents int `json:"subagents"`
	Older     int `json:"older"`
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
	// Tokens is the size of the context, and Saving what apply would take off it.
	Tokens int64 `json:"tokens"`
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
	if err := q.summarise(ctx, homes, chosen); err != nil {
		return nil, err
	}
	short := shortIDs(entries)
	titles := homes.Titles()
	for _, r := range chosen {
		s := Summary{ID: r.ID, ShortID: short[r.ID], Client: r.Client, Path: r.Path, Bytes: r.Size, Modified: r.Modified, Contents: r.Contents}
		s.Title = cmp.Or(titles[r.ID], s.Title)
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
		case q.Limit > 0 && len(chosen) == q.Limit:
			omitted.Older++
		default:
			chosen = append(chosen, r)
		}
	}
	return chosen, omitted
}

// settings is a policy, with the text by which the cache tells it from another.
type settings struct {
	policy plan.Policy
	key    string
}

func (q Query) summarise(ctx context.Context, homes session.Homes, rows []*row) error {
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
	return each(ctx, rows, func(r *row) { r.summarise(ctx, homes, byClient[r.Client]) })
}

// each works through the rows on every core.
func each(ctx context.Context, rows []*row, do func(*row)) error {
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
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}
