// Package report answers what fills a session's context: how many tokens the person, the agent and each tool put
// there, how it grew, and which results a cut would take or keep, and why. It shows that on a terminal or as a web page.
package report

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/plan/prices"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
	"github.com/gobstopper/gobstopper/internal/ui/nextstep"
)

// Report describes one session. Every size is in tokens unless it says otherwise.
type Report struct {
	Client   string    `json:"client"`
	ID       string    `json:"session_id"`
	Title    string    `json:"title"`
	Dir      string    `json:"dir"`
	Model    string    `json:"model"`
	Started  time.Time `json:"started,omitzero"`
	Updated  time.Time `json:"updated,omitzero"`
	Messages int       `json:"messages"`

	Tokens int64 `json:"tokens"`
	// Reported is set if Tokens rests on the provider's usage, and not on an estimate alone.
	Reported bool  `json:"tokens_reported"`
	Peak     int64 `json:"peak_tokens"`
	// Window is zero where it is not known.
	Window int64 `json:"window_tokens"`

	Breakdown Breakdown `json:"breakdown"`
	// Tools and Rereads are largest first, and Results oldest first.
	Tools   []Tool   `json:"tools"`
	Rereads []Reread `json:"rereads"`
	Results []Result `json:"results"`

	Plan     Plan     `json:"plan"`
	Timeline Timeline `json:"timeline"`
	Notices  []string `json:"notices"`
	// Next is filled in by [Report.Advise].
	Next []nextstep.Step `json:"next_steps"`
}

// Plan is what apply would do.
type Plan struct {
	Strategy plan.Strategy `json:"strategy"`
	Reason   string        `json:"reason"`
	Before   int64         `json:"tokens_before"`
	After    int64         `json:"tokens_after"`
	Elided   int           `json:"elided"`
	// Floor and KeepRecent are the settings that it was made with.
	Floor      int64 `json:"floor_tokens"`
	KeepRecent int   `json:"keep_recent_tool_outputs"`
}

// New analyses a session, which should have been loaded with [transcript.Options.Past]. An error names its file.
func New(ctx context.Context, s *session.Session, policy plan.Policy, table prices.Table) (*Report, error) {
	t := s.Transcript
	count := plan.Measure(&t.Segment)
	r := &Report{
		Client: s.Client(), ID: t.Meta.ID, Title: t.Meta.Title, Dir: t.Meta.Dir, Model: t.Meta.Model,
		Started: t.Meta.Started, Updated: t.Meta.Updated, Messages: t.Messages,
		Tokens: count.Tokens, Reported: count.Reported, Peak: count.Tokens, Window: window(t.Format, t.Index, table), Notices: []string{},
	}
	for _, finding := range t.Findings {
		r.Notices = append(r.Notices, string(finding.Level)+": "+finding.String())
	}
	if len(t.Requests) == 0 && t.Fixed == 0 && len(t.Items) > 0 {
		r.Notices = append(r.Notices, "the current history has no recorded usage, so its size leaves out any system prompt and tools that the file does not hold")
	}
	var sizes []int64
	r.Breakdown, sizes = breakDown(&t.Segment, count)
	dispositions, err := r.plan(ctx, s, policy)
	if err != nil {
		return nil, err
	}
	if err := r.listResults(t, sizes, dispositions); err != nil {
		return nil, fmt.Errorf("%s: %w", s.Path, err)
	}
	if err := r.replay(ctx, t, policy, table); err != nil {
		return nil, fmt.Errorf("%s: %w", s.Path, err)
	}
	return r, nil
}

// window is the one that the client used, or 0 if the provider is seen to have accepted more than that.
func window(format transcript.Format, index *transcript.Index, table prices.Table) int64 {
	listed := table.For(prices.SessionUse(format, index)).Window
	if slices.ContainsFunc(index.Requests, func(r transcript.Request) bool { return r.Model == index.Meta.Model && r.Input > listed }) {
		return 0
	}
	return listed
}
