package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/admit"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/fileio"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/plan/planfile"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/session/archived"
	"github.com/gobstopper/gobstopper/internal/transcript"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// planning is what plan and apply share: their flags, and every step up to an admitted plan.
type planning struct {
	cmd                   *cobra.Command
	flags                 *policyFlags
	planPath, summaryPath string
}

// runWithPlan makes cmd plan its SESSION, and hand the admitted plan to finish while the session is open.
func (a *app) runWithPlan(cmd *cobra.Command, finish func(*planReport) error) {
	p := &planning{cmd: cmd, flags: addPolicyFlags(cmd, "mid-turn")}
	cmd.Flags().StringVar(&p.planPath, "plan", "", "take the edits from this JSON file, or from standard input for -")
	cmd.Flags().StringVar(&p.summaryPath, "summary", "", "append this file's text, or standard input's for -, as a message of yours")
	offerHomeFlags(cmd, a.allHomes()...)
	cmd.Args = oneSession
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if p.planPath == "-" && p.summaryPath == "-" {
			return usagef("--plan and --summary can't both read standard input")
		}
		// With its past, the gate can tell a result that is no longer sent from one that never was.
		s, err := a.open(cmd, args[0], transcript.Options{Past: p.given("plan")})
		if err != nil {
			return err
		}
		defer s.Close()
		report, err := p.report(s)
		if err != nil {
			return err
		}
		return finish(report)
	}
}

func (p *planning) given(flag string) bool { return p.cmd.Flags().Changed(flag) }

func (p *planning) report(s *session.Session) (*planReport, error) {
	settings, err := p.flags.settings(s.Client())
	if err != nil {
		return nil, err
	}
	request := session.PlanRequest{Policy: settings.Policy, Judge: settings.Judge.New("")}
	request.Summary, err = p.readSummary()
	if err != nil {
		return nil, err
	}
	if p.given("plan") && settings.Policy.Enabled {
		if err := p.readPlan(&request); err != nil {
			return nil, err
		}
	}
	defer showProgress(p.cmd, "Planning")()
	warnings := archived.Describe(p.cmd.Context(), readArchive, s)
	admitted, err := s.Plan(p.cmd.Context(), request)
	if session.RefusesControl(err) {
		return nil, fmt.Errorf("%w; try --strategy auto", err)
	}
	if err != nil {
		return nil, err
	}
	report := newPlanReport(s, admitted, request.Policy.Strategy)
	report.Notices = append(report.Notices, warnings...)
	report.addCacheStatus(settings.Models, time.Now())
	return report, nil
}

// readPlan puts the edits of --plan into the request. They keep the marker of the strategy
// that made them, unless --strategy says otherwise.
func (p *planning) readPlan(request *session.PlanRequest) error {
	data, name, err := readInput(p.cmd, p.planPath, limits.MaxLineBytes)
	if err != nil {
		return err
	}
	file, err := planfile.Parse(data)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if (file.Strategy == plan.Elide || file.Strategy == plan.Auto) && !p.given("strategy") {
		request.Policy.Strategy = file.Strategy
	}
	proposal := &engine.Proposal{Edits: file.Edits, Reason: name + " has " + termtext.Plural(len(file.Edits), "edit")}
	for _, warning := range file.Warnings {
		proposal.Notices = append(proposal.Notices, "warning: "+name+": "+warning)
	}
	for _, flag := range slices.Concat([]string{"trigger", "floor", "min-savings"}, judgeFlags) {
		if p.given(flag) {
			proposal.Notices = append(proposal.Notices, "--"+flag+" has no effect on the edits that --plan gives.")
		}
	}
	request.Given = proposal
	return nil
}

// readSummary reads --summary, if it was given.
func (p *planning) readSummary() (*transcript.Edit, error) {
	if !p.given("summary") {
		return nil, nil
	}
	const mostRead = 1 << 20
	data, name, err := readInput(p.cmd, p.summaryPath, mostRead)
	if errors.Is(err, fileio.ErrTooLong) {
		err = &admit.Refusal{Rule: admit.SummarySize, Detail: fmt.Sprintf("%s is far past the limit of %d bytes", name, limits.MaxSummaryBytes)}
	}
	return &transcript.Edit{Op: transcript.OpSummary, Text: strings.ReplaceAll(string(data), "\r\n", "\n")}, err
}
