package main

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/live/replay"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

const replayAssumptions = "Estimates: the agent acts as recorded, but fetches an output again before each edit that a cut left blind. " +
	"Cost is in plain input tokens at list cache prices."

func (a *app) replayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay SESSION...",
		Short: "Estimate what the proxy would have saved on recorded sessions",
		Long: "Runs the proxy's planner over each recorded request in turn, and compares no cuts, elide and auto.\n" +
			"Nothing is sent or written. The saving is net of blind edits: those whose old text a cut had taken, so that\n" +
			"the agent would have had to fetch it again. Recall is the share of the names that the agent took from earlier\n" +
			"tool output, in the 20 steps after a cut, that were still in its prompt.",
		Example: "gobstopper replay latest\n\n# Every session on this machine, with no cut inside a turn\ngobstopper replay --all --mid-turn=false",
	}
	flags := addPolicyFlags(cmd, judgeFlags...)
	asJSON := addJSONFlag(cmd)
	all := cmd.Flags().Bool("all", false, "replay every session of every client")
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if *all == (len(args) > 0) {
			return usagef(`replay takes either --all or one or more of SESSION: a path, an id, a prefix of an id, or "latest"`)
		}
		return nil
	}
	offerHomeFlags(cmd, a.allHomes()...)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		policy, err := flags.policy("")
		if err != nil {
			return err
		}
		if cmd.Flags().Changed("strategy") && policy.Strategy != plan.Auto && policy.Strategy != plan.Elide {
			return usagef("--strategy %s can't be replayed, since the provider or the client would make its cuts; use auto or elide", policy.Strategy)
		}
		entries, err := a.entries(cmd, args)
		if err != nil {
			return err
		}
		report, err := a.replayAll(cmd, entries, flags, *all)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd, report)
		}
		return report.print(cmd.OutOrStdout())
	}
	return cmd
}

// entries finds the sessions with these names or, given none, all of them.
func (a *app) entries(cmd *cobra.Command, names []string) ([]session.Entry, error) {
	if len(names) == 0 {
		entries, err := a.homes.Find()
		if err != nil {
			notice(cmd, "warning: %v", err)
		}
		return entries, nil
	}
	var entries []session.Entry
	for _, name := range names {
		entry, err := a.resolve(name)
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

type replayReport struct {
	Assumptions string            `json:"assumptions"`
	Sessions    []replayed        `json:"sessions"`
	Total       replay.Comparison `json:"total"`
}

type replayed struct {
	ID     string `json:"id"`
	Client string `json:"client"`
	Path   string `json:"path"`
	Title  string `json:"title"`
	replay.Comparison
	Cuts    []replay.Cut `json:"cuts"`
	Notices []string     `json:"notices"`
}

// replayAll replays the sessions in order. If they were found and not named, one that can't be read is left out with a warning.
func (a *app) replayAll(cmd *cobra.Command, entries []session.Entry, flags *policyFlags, found bool) (*replayReport, error) {
	report := &replayReport{Assumptions: replayAssumptions, Sessions: []replayed{}}
	var notices []string
	done := progress(cmd, "Replaying "+termtext.Plural(len(entries), "session"))
	defer func() {
		done()
		printNotices(cmd, notices)
	}()
	for _, entry := range entries {
		r, err := a.replay(cmd.Context(), entry, flags)
		if err != nil && (!found || cmd.Context().Err() != nil) {
			return nil, err
		}
		if err != nil {
			notices = append(notices, "warning: left out: "+err.Error())
			continue
		}
		for _, text := range r.Notices {
			notices = append(notices, r.Path+": "+text)
		}
		report.Sessions = append(report.Sessions, r)
		report.Total.Add(r.Comparison)
	}
	return report, nil
}

func (a *app) replay(ctx context.Context, entry session.Entry, flags *policyFlags) (replayed, error) {
	s, err := a.homes.Open(entry, transcript.Options{Past: true})
	if err != nil {
		return replayed{}, err
	}
	defer s.Close()
	settings, err := flags.settings(s.Client())
	if err != nil {
		return replayed{}, err
	}
	recording := replay.New(s.Transcript, settings.Models)
	r := replayed{ID: cmp.Or(entry.ID, s.Meta.ID), Client: s.Client(), Path: s.Path, Title: s.Meta.Title, Notices: append([]string{}, recording.Notices...)}
	r.Comparison, r.Cuts, err = recording.Compare(ctx, settings.Policy)
	if err != nil {
		return replayed{}, fmt.Errorf("%s: %w", s.Path, err)
	}
	return r, nil
}

func (r *replayReport) print(w io.Writer) error {
	if r.Total.Requests == 0 {
		_, err := fmt.Fprintf(w, "Nothing to replay: no request to a model in %s.\n", termtext.Plural(len(r.Sessions), "session"))
		return err
	}
	heading := termtext.Plural(len(r.Sessions), "session")
	details := r.sessionRows()
	if len(r.Sessions) == 1 {
		s := r.Sessions[0]
		heading = termtext.Line(cmp.Or(s.Title, s.Path)) + " (" + s.Client + ")"
		details = cutRows(s.Cuts)
	}
	t := r.Total
	fmt.Fprintf(w, "%s, %s\n", heading, termtext.Plural(t.Requests, "request"))
	if err := printTable(w, [][]string{
		{"", "NET", "GROSS", "BLIND EDITS", "CUTS", "RECALL", "PEAK", "SENT", "NET COST"},
		figureRow("auto", t.Auto, t), figureRow("elide", t.Elide, t), figureRow("no cuts", t.None, t),
	}); err != nil {
		return err
	}
	if len(details) > 1 {
		fmt.Fprintln(w)
		if err := printTable(w, details); err != nil {
			return err
		}
	}
	_, err := fmt.Fprintf(w, "\n%s\n", r.Assumptions)
	return err
}

func (r *replayReport) sessionRows() [][]string {
	rows := [][]string{{"ID", "CLIENT", "PEAK", "AUTO, NET", "ELIDE, NET", "TITLE"}}
	for _, s := range r.Sessions {
		rows = append(rows, []string{
			fmt.Sprintf("%.13s", cmp.Or(s.ID, "-")), s.Client, termtext.Count(s.None.Peak),
			costChange(s.Auto.NetCost, s.None.Cost), costChange(s.Elide.NetCost, s.None.Cost), termtext.Fit(cmp.Or(s.Title, "(untitled)"), 28),
		})
	}
	return rows
}

func cutRows(cuts []replay.Cut) [][]string {
	rows := [][]string{{"REQUEST", "RESULTS", "CONTEXT", "WHY IT WAS CUT"}}
	for _, c := range cuts {
		rows = append(rows, []string{fmt.Sprint(c.Request + 1), fmt.Sprint(len(c.Calls)), termtext.Count(c.Before) + " → " + termtext.Count(c.After), c.Reason})
	}
	return rows
}

func figureRow(name string, f replay.Figures, all replay.Comparison) []string {
	blind := "-"
	if f.Cuts > 0 {
		blind = fmt.Sprintf("%d of %d", f.BlindEdits, all.Edits)
	}
	recall := "-"
	if f.Recall.Needed > 0 {
		recall = fmt.Sprintf("%d%% of %d", 100*f.Recall.Visible/f.Recall.Needed, f.Recall.Needed)
	}
	return []string{
		name, costChange(f.NetCost, all.None.Cost), costChange(f.Cost, all.None.Cost), blind, fmt.Sprint(f.Cuts), recall,
		termtext.Count(f.Peak), termtext.Count(f.Tokens), termtext.Count(f.NetCost),
	}
}

// costChange says in words whether the cuts saved or lost, so that a sign can't be misread.
func costChange(cost, uncut int64) string {
	if cost == uncut || uncut == 0 {
		return "-"
	}
	change := 100 * float64(cost-uncut) / float64(uncut)
	if change > 0 {
		return fmt.Sprintf("%.1f%% DEARER", change)
	}
	return fmt.Sprintf("%.1f%% saved", -change)
}
