package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/live"
	"github.com/gobstopper/gobstopper/internal/plan/prices"
	"github.com/gobstopper/gobstopper/internal/savings"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/session/search"
	"github.com/gobstopper/gobstopper/internal/ui/savingsreport"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// savingsRows is how many days and sessions are listed without --all.
const savingsRows = 10

func (a *app) savingsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "savings",
		Short:   "Show what the proxied requests cost, and what the cuts saved net",
		Long:    "Gives the total, the days and the sessions, in dollars.\n\n" + strings.Join(termtext.Wrap(savingsreport.Method, 110), "\n"),
		Example: "gobstopper savings\n\n# The last week\ngobstopper savings --since 7d\n\n# With a chart, in one file for a browser\ngobstopper savings --html savings.html",
		Args:    cobra.NoArgs,
	}
	asJSON := addJSONFlag(cmd)
	since := cmd.Flags().String("since", "", "nothing before this date (2026-03-02) or age (36h, 30d)")
	all := cmd.Flags().Bool("all", false, fmt.Sprintf("list every day and session, not just the newest %d, as --json and --html always do", savingsRows))
	page := addOutputFlag(cmd, "html", "write a self-contained web page to this new file")
	var sources config.Sources
	cmd.Flags().StringVar(&sources.Config, "config", "", "read the prices from this file of settings, as the proxy's --config does")
	offerHomeFlags(cmd, a.allHomes()...)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		from, err := startOfPeriod(*since)
		if err != nil {
			return err
		}
		table, err := loadPrices(sources)
		if err != nil {
			return badSettings(err)
		}
		report, err := readSavings(cmd, from, table)
		if err != nil {
			return err
		}
		a.addTitles(report.Sessions)
		steps := savingsreport.NextSteps(report, underHome(sources.File()))
		if *page != "" {
			if err := writePage(*page, savingsreport.Page{Report: report, Steps: steps}.WriteHTML); err != nil {
				return err
			}
			notice(cmd, "Wrote %s. It holds the sessions' titles and ids, and no tool output.", *page)
		}
		switch {
		case *asJSON:
			return printJSON(cmd, report)
		case *page != "":
			return nil
		}
		w := cmd.OutOrStdout()
		layout := savingsreport.Terminal{Columns: tableWidth(w), Steps: steps}
		if !*all {
			layout.Rows = savingsRows
		}
		_, err = io.WriteString(w, layout.Text(report))
		return err
	}
	return cmd
}

// startOfPeriod reads --since. An account is not split, so the time goes back to the start of the one that it falls in.
func startOfPeriod(since string) (time.Time, error) {
	if since == "" {
		return time.Time{}, nil
	}
	from, err := search.ParseTime(since, time.Now())
	if err != nil {
		return time.Time{}, usagef("--since: %v", err)
	}
	return from.Truncate(savings.Period).Local(), nil
}

func loadPrices(sources config.Sources) (prices.Table, error) {
	layers, err := sources.Load()
	if err != nil {
		return nil, err
	}
	settings, err := layers.For("")
	return settings.Models, err
}

// readSavings prices the archive's accounts from a time on. Damaged ones are left out with a warning.
func readSavings(cmd *cobra.Command, from time.Time, table prices.Table) (*savings.Report, error) {
	var stored []archive.StoredAccount
	err := withArchive(cmd.Context(), readArchive, func(store *archive.Archive) (err error) {
		stored, err = store.Accounts(cmd.Context())
		if err == nil {
			noticeUncounted(cmd, store, stored, from)
		}
		return err
	})
	switch {
	case errors.Is(err, archive.ErrDamaged) && len(stored) > 0:
		notice(cmd, "warning: the figures leave out what can't be read: %v", err)
	case err != nil && !errors.Is(err, archive.ErrNoArchive):
		return nil, err
	}
	stored = slices.DeleteFunc(stored, func(s archive.StoredAccount) bool { return time.UnixMilli(s.Start).Before(from) })
	report, err := savings.NewReport(stored, table, time.Local)
	if err != nil {
		notice(cmd, "warning: %v", err)
	}
	report.Since = from
	return report, nil
}

// noticeUncounted tells of the conversations that a version without accounts has served.
func noticeUncounted(cmd *cobra.Command, store *archive.Archive, accounts []archive.StoredAccount, from time.Time) {
	counted := map[string]bool{}
	for _, account := range accounts {
		counted[account.Session] = true
	}
	summaries, _ := live.StoredSummaries(cmd.Context(), store, nil) // the figures do not depend on them
	uncounted := slices.DeleteFunc(summaries, func(s live.Summary) bool { return counted[s.Session] || s.LastUsed.Before(from) })
	if len(uncounted) > 0 {
		notice(cmd, "Not counted: %s from a version that kept no account. `gobstopper proxy status` has their tokens.",
			termtext.Plural(len(uncounted), "session"))
	}
}

// addTitles names the sessions whose files are still there.
func (a *app) addTitles(sessions []savings.Session) {
	entries, _ := a.homes.Find() // a session without a title still has its figures
	byID := map[string]session.Entry{}
	for _, entry := range slices.Backward(entries) {
		byID[entry.ID] = entry
	}
	named := a.homes.Titles()
	for i := range sessions {
		if entry, found := byID[sessions[i].ID]; found {
			sessions[i].Title = cmp.Or(named[entry.ID], a.homes.FirstTitle(entry))
		}
	}
}
