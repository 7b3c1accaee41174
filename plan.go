package gobstopper

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/gobstopper/gobstopper/internal/admit"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Edit is one step of a plan. Its JSON is what `gobstopper plan --json` writes and `gobstopper apply --plan` reads.
type Edit struct {
	// Op is "elide", "summary", "provider_compact" or "cache_edit". Either of the last two must be its plan's only edit.
	Op string `json:"op"`
	// Calls holds the call ids of the results that an "elide" or a "cache_edit" names.
	Calls []string `json:"calls,omitempty"`
	// Text is a summary, of at most 32,768 bytes. It is appended as a person's message.
	Text string `json:"text,omitempty"`
}

// Plan says what to cut from a saved session. A host may change a plan, or write its own:
// [Compact] reads only Session, Settings and Edits, and checks them whoever made them.
type Plan struct {
	// Session is the session's path, its id, a unique prefix of that, or "latest".
	Session  string
	Settings Settings
	// Edits is empty if there is nothing to cut.
	Edits []Edit
	// Reason says why there are edits, or why there are none.
	Reason string
	// TokensBefore and TokensAfter are the size of the context, as the strategy counts it.
	TokensBefore, TokensAfter int64
	// Notices are sentences for the user.
	Notices []string
}

// Refusal is the error for a plan that breaks a rule.
type Refusal struct {
	// Rule names the rule, such as "recent-result". docs/settings.md lists them.
	Rule   string
	Detail string
}

func (r *Refusal) Error() string {
	return (&admit.Refusal{Rule: admit.Rule(r.Rule), Detail: r.Detail}).Error()
}

// PlanSession plans a cut of a session that Claude Code or Codex saved, or of an ATIF file. It writes nothing.
// name is a path, an id, a unique prefix of an id, or "latest", the newest session of the current directory.
func PlanSession(ctx context.Context, name string, settings Settings) (Plan, error) {
	s, policy, err := open(ctx, name, settings, transcript.Options{})
	if err != nil {
		return Plan{}, err
	}
	defer s.Close()
	planned, err := s.Plan(ctx, session.PlanRequest{Policy: policy, Judge: settings.judge()})
	if err != nil {
		return Plan{}, publicError(err)
	}
	return Plan{
		Session:      s.Path,
		Settings:     settings,
		Edits:        convert(planned.Edits, func(e transcript.Edit) Edit { return Edit{Op: string(e.Op), Calls: e.Calls, Text: e.Text} }),
		Reason:       planned.Reason + settingsAdvice[planned.Advice],
		TokensBefore: planned.Compaction.RuleBefore,
		TokensAfter:  planned.Compaction.RuleAfter,
		Notices:      append(s.Warnings(), planned.Notices...),
	}, nil
}

// settingsAdvice words what to try where there is no plan.
var settingsAdvice = map[plan.Advice]string{
	plan.Enable:          "; set Settings.Enabled",
	plan.LowerTrigger:    `; try a lower Settings.TriggerTokens, or the Settings.Strategy "auto"`,
	plan.LowerFloor:      "; try a lower Settings.FloorTokens",
	plan.LowerMinSavings: "; try a lower Settings.MinSavingsTokens",
	plan.UseNative:       `; try the Settings.Strategy "native"`,
}

func open(ctx context.Context, name string, settings Settings, options transcript.Options) (*session.Session, plan.Policy, error) {
	policy, err := settings.policy()
	if err != nil {
		return nil, policy, err
	}
	if err := ctx.Err(); err != nil {
		return nil, policy, err
	}
	dir, _ := os.Getwd() // only "latest" needs it, and finds nothing without it
	var homes session.Homes
	entry, err := homes.Resolve(name, dir)
	if err != nil {
		return nil, policy, err
	}
	s, err := homes.OpenTitled(entry, options)
	return s, policy, err
}

// publicError gives a refusal its public type, and names the field or argument that would mend an error.
func publicError(err error) error {
	if errors.Is(err, session.ErrNoPlace) {
		return fmt.Errorf("%w with Compact's argument out", err)
	}
	refusal, ok := errors.AsType[*admit.Refusal](err)
	if !ok {
		return err
	}
	public := &Refusal{Rule: string(refusal.Rule), Detail: refusal.Detail}
	if session.RefusesControl(err) {
		public.Detail += `; set Settings.Strategy to "auto"`
	}
	return public
}
