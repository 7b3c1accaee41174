package mcp

import (
	"context"
	"errors"
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/session/page"
	"github.com/gobstopper/gobstopper/internal/session/search"
)

type searchInput struct {
	Text       string   `json:"text" jsonschema:"the text to find, taken literally unless regex is set"`
	Regex      bool     `json:"regex,omitempty" jsonschema:"read text as an RE2 regular expression"`
	IgnoreCase bool     `json:"ignore_case,omitempty"`
	Session    string   `json:"session,omitempty" jsonschema:"only this session or copy, and what was cut from it: its id, the start of that, or latest"`
	Kind       []string `json:"kind,omitempty" jsonschema:"only matches of these kinds: result, call, prompt, answer, thinking, context, record, side_file"`
	Context    int      `json:"context,omitempty" jsonschema:"how many lines to give before and after each excerpt, at most 10"`
	Tool       string   `json:"tool,omitempty" jsonschema:"only calls and results of this tool"`
	Since      string   `json:"since,omitempty" jsonschema:"a date such as 2026-03-02, or an age such as 36h or 30d"`
	Until      string   `json:"until,omitempty" jsonschema:"a date, which is included, or an age"`
	Limit      int      `json:"limit,omitempty" jsonschema:"how many matches: 10 by default, at most 100"`
}

func (c *Config) search(ctx context.Context, in searchInput) ([]sdk.Content, error) {
	pattern, err := search.Compile(in.Text, in.Regex, in.IgnoreCase)
	if err != nil {
		return nil, err
	}
	kinds, err := search.ParseKinds(in.Kind)
	if err != nil {
		return nil, err
	}
	q := search.Query{
		Pattern: pattern, Project: c.isVisible, Tool: in.Tool, Kinds: kinds, Homes: &c.Homes,
		Limit: limitOrDefault(in.Limit, 10, 100), Context: linesAround(in.Context, 10),
	}
	if err := q.Between(in.Since, in.Until, time.Now()); err != nil {
		return nil, err
	}
	results := search.Results{Matches: []search.Match{}}
	err = c.withArchive(func(store *archive.Archive) error {
		if in.Session != "" {
			q.Scope, err = search.FindScope(ctx, store, c.Homes, in.Session, c.Project)
			if err != nil {
				// The archive's own message may list the ids of other projects' sessions.
				return fmt.Errorf("%q does not name one session; the list tool gives their ids", in.Session)
			}
		}
		results, err = search.Run(ctx, store, q)
		return err
	})
	switch {
	case errors.Is(err, archive.ErrDamaged) && len(results.Matches) > 0:
		return historicalJSON(results, "Matches may be missing: "+err.Error())
	case err != nil && !errors.Is(err, archive.ErrNoArchive):
		return nil, err
	}
	return historicalJSON(results, "")
}

// linesAround is the context for a count that an agent gave.
func linesAround(given, most int) page.Context {
	count := limitOrDefault(given, 0, most)
	return page.Context{Before: count, After: count}
}
