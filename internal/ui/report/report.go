// Package report answers what fills a session's context: how many tokens the person, the agent and each tool put
// there, how it grew, and which results a cut would take or keep, and why. It shows that on a terminal or as a web page.
package report

import (
	"context"
	"fmt"
	"time"

	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/plan/prices"
	"github.com/gobstopper/gobstopper/internal/session"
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

	// Copy is set for a session that apply wrote, and CopyOf is the id of its source if that is known.
	Copy   bool   `json:"copy"`
	CopyOf string `json:"copy_of,omitempty"`

	// Tokens is the context as the file holds it. LiveTokens is the prompt with its live cuts, which is less only for a proxied session.
	Tokens     int64 `json:"tokens"`
	LiveTokens int64 `json:"live_tokens"`
	// Proxy is nil unless a proxy has cut the session.
	Proxy *Proxy `json:"proxy,omitempty"`
	// Reported is set if Tokens rests on the provider's usage, and not on an estimate alone.
	Reported bool `json:"tokens_reported"`
	// Peak is the largest prompt that was sent, or is about to be. It is never above a Window that is known.
	Peak int64 `json:"peak_tokens"`
	// Window is zero where it is not known.
	Window int64 `json:"window_tokens"`

	Breakdown Breakdown `json:"breakdown"`
	// Summary is the part of Breakdown.Client that is a compaction's summary.
	Summary int64 `json:"summary_tokens"`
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
	Live     int64         `json:"live_tokens"`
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
		Tokens: count.Tokens, LiveTokens: s.LiveTokens(), Reported: count.Reported, Proxy: proxyOf(s),
		Copy: s.IsCopy(), CopyOf: s.Copied.Source, Notices: []string{},
	}
	for _, finding := range t.Findings {
		r.Notices = append(r.Notices, string(finding.Level)+": "+finding.String())
	}
	if len(t.Requests) == 0 && t.Fixed == 0 && len(t.Items) > 0 {
		r.Notices = append(r.Notices, "the current history has no recorded usage, so its size leaves out any system prompt and tools that the file does not hold")
	}
	sizes, err := r.breakDown(t, count)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Path, err)
	}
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
	r.setPeak(table.For(prices.SessionUse(t.Format, t.Index)).Window)
	return r, nil
}

// setPeak sets the peak and the window, given the window that is listed for the session's last model.
// A request above that shows that the client used another. An estimate above it is of no prompt that could be sent.
func (r *Report) setPeak(listed int64) {
	for _, request := range r.Timeline.Requests {
		r.Peak = max(r.Peak, request.Sent)
	}
	if r.Peak <= listed {
		r.Window = listed
	}
	estimates := []int64{r.LiveTokens}
	if r.Proxy == nil {
		estimates = append(estimates, r.Timeline.Recorded.Peak)
	}
	for _, tokens := range estimates {
		if r.Window == 0 || tokens <= r.Window {
			r.Peak = max(r.Peak, tokens)
		}
	}
}
