package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/session/archived"
	"github.com/gobstopper/gobstopper/internal/session/catalog"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

type listInput struct {
	Limit int `json:"limit,omitempty" jsonschema:"how many sessions: 20 by default, at most 200"`
}

type listed struct {
	ID       string    `json:"id"`
	Client   string    `json:"client"`
	Title    string    `json:"title,omitempty"`
	Dir      string    `json:"dir,omitempty"`
	Modified time.Time `json:"modified"`
	// The fields from Copy to Error are those of `gobstopper list`, for a saved session.
	Copy       bool   `json:"copy,omitempty"`
	Tokens     int64  `json:"tokens,omitempty"`
	LiveTokens int64  `json:"live_tokens,omitempty"`
	Saving     int64  `json:"saving,omitempty"`
	Error      string `json:"error,omitempty"`
	// Saved sessions can be planned, and archived ones searched.
	Saved    bool `json:"saved"`
	Archived bool `json:"archived"`
}

type listOutput struct {
	Sessions []listed `json:"sessions"`
	More     bool     `json:"more"`
}

func (c *Config) list(ctx context.Context, in listInput) ([]sdk.Content, error) {
	limit := limitOrDefault(in.Limit, 20, 200)
	saved, err := catalog.List(ctx, c.Homes, catalog.Query{Visible: c.isVisible, Limit: limit, Policy: c.Policy, Cache: c.Cache, ReadOnly: true, Archive: c.Figures})
	if err != nil {
		return nil, err
	}
	sessions := []listed{}
	positions := map[string]int{}
	for i, s := range saved.Sessions {
		positions[s.ID] = i
		sessions = append(sessions, listed{
			ID: s.ID, Client: s.Client, Title: s.Title, Dir: s.Dir, Modified: s.Modified.UTC(),
			Copy: s.Copy, Tokens: s.Tokens, LiveTokens: s.LiveTokens, Saving: s.Saving, Error: s.Error, Saved: true,
		})
	}
	err = c.withArchive(func(store *archive.Archive) error {
		snapshots, err := store.Snapshots(ctx)
		for _, s := range snapshots {
			if i, known := positions[s.Session]; known {
				sessions[i].Archived = true
			} else if !s.Subagent && c.isVisible(s.Dir) {
				positions[s.Session] = len(sessions)
				sessions = append(sessions, listed{ID: s.Session, Client: s.Client, Title: s.Title, Dir: s.Dir, Modified: cmp.Or(s.Updated, s.Added.UTC()), Archived: true})
			}
		}
		return err
	})
	if err != nil && !errors.Is(err, archive.ErrNoArchive) {
		saved.Notices = append(saved.Notices, "warning: "+err.Error())
	}
	slices.SortStableFunc(sessions, func(a, b listed) int { return b.Modified.Compare(a.Modified) })
	more := len(sessions) > limit || saved.Omitted.Older > 0
	return historicalJSON(listOutput{sessions[:min(limit, len(sessions))], more}, strings.Join(saved.Notices, "\n"))
}

type planInput struct {
	Session string `json:"session,omitempty" jsonschema:"a saved session's id, or the start of it; by default the project's newest"`
}

type planOutput struct {
	Session string `json:"session_id"`
	Status  string `json:"status"`
	Reason  string `json:"reason"`
	Before  int64  `json:"tokens_before"`
	Live    int64  `json:"live_tokens"`
	After   int64  `json:"tokens_after"`
	Elided  int    `json:"elided"`
}

func (c *Config) plan(ctx context.Context, in planInput) ([]sdk.Content, error) {
	name := cmp.Or(in.Session, "latest")
	entry, err := c.Homes.Resolve(name, c.Project)
	if err != nil {
		// The finder's own message may list the paths of other projects' sessions.
		return nil, fmt.Errorf("%q does not name one saved session; the list tool gives their ids", name)
	}
	s, err := c.Homes.Open(entry, transcript.Options{})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if !c.isVisible(s.Meta.Dir) {
		return nil, outside(name)
	}
	policy, err := c.Policy(s.Client())
	if err != nil {
		return nil, err
	}
	warnings := archived.Describe(ctx, c.Figures, s)
	planned, err := s.Plan(ctx, session.PlanRequest{Policy: policy})
	if err != nil {
		return nil, err
	}
	cut := planned.Compaction
	out := planOutput{
		Session: s.Meta.ID, Status: "planned", Reason: config.Advise(planned.Reason, planned.Advice),
		Before: cut.Before, Live: planned.LiveTokens, After: cut.After, Elided: len(cut.Elided()),
	}
	if len(planned.Edits) == 0 {
		out.Status = "no_plan"
	}
	return historicalJSON(out, strings.Join(warnings, "\n"))
}
