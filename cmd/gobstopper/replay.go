package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/live/replay"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/progress"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/session/archived"
	"github.com/gobstopper/gobstopper/internal/transcript"
	"github.com/gobstopper/gobstopper/internal/ui/replayreport"
)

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
		lookup := archived.Open(cmd.Context(), readArchive)
		defer lookup.Close()
		run := replayRun{app: a, cmd: cmd, flags: flags, lookup: lookup, report: replayreport.New(), found: *all}
		if err := run.all(entries); err != nil {
			return err
		}
		printNotices(cmd, append(run.report.Warnings(), lookup.Warnings()...))
		if *asJSON {
			return printJSON(cmd, run.report)
		}
		w := cmd.OutOrStdout()
		_, err = io.WriteString(w, run.report.Text(tableWidth(w), flags.sources.File()))
		return err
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

// replayRun replays sessions into a report.
type replayRun struct {
	app    *app
	cmd    *cobra.Command
	flags  *policyFlags
	report *replayreport.Report
	seen   replay.Seen
	lookup *archived.Lookup
	// found is set if the sessions were found and not named. One that can't be read is then left out.
	found bool
}

// all replays the sessions, and lists them in their order. A request that several have counts with the oldest that is no copy.
func (r *replayRun) all(entries []session.Entry) error {
	defer showProgress(r.cmd, "Replaying")()
	count := progress.Begin(len(entries), "session")
	defer count.End()
	order := make([]int, len(entries))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return entries[a].Modified.Compare(entries[b].Modified) })
	replayed := make([]*replayreport.Session, len(entries))
	for _, withMarkers := range []bool{false, true} {
		var later []int
		for _, i := range order {
			var err error
			replayed[i], err = r.one(entries[i], withMarkers)
			switch {
			case err != nil && (!r.found || r.cmd.Context().Err() != nil):
				return err
			case err != nil:
				r.report.LeftOut = append(r.report.LeftOut, err.Error())
			case replayed[i] == nil:
				later = append(later, i)
				continue
			}
			count.Add(1)
		}
		order = later
	}
	for _, s := range replayed {
		if s != nil {
			r.report.Sessions = append(r.report.Sessions, *s)
		}
	}
	return nil
}

// one replays a session and adds it to the total. It gives nil for one that has markers, unless it is their turn.
func (r *replayRun) one(entry session.Entry, withMarkers bool) (*replayreport.Session, error) {
	s, err := r.app.homes.Open(entry, transcript.Options{Past: true})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	settings, err := r.flags.settings(s.Client())
	if err != nil {
		return nil, err
	}
	r.lookup.Describe(r.cmd.Context(), s)
	recording := replay.New(s.Transcript, settings.Models)
	if recording.HasMarkers() && !withMarkers {
		return nil, nil
	}
	result, err := recording.Compare(r.cmd.Context(), settings.Policy, &r.seen)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Path, err)
	}
	row := replayreport.Session{ID: cmp.Or(entry.ID, s.Meta.ID), Client: s.Client(), Path: s.Path, Title: s.Meta.Title, Proxied: s.Live.Results() > 0}
	r.report.Count(&row, recording, result)
	return &row, nil
}
