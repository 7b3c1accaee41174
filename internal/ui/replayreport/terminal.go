package replayreport

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/live/replay"
	"github.com/gobstopper/gobstopper/internal/ui/nextstep"
	"github.com/gobstopper/gobstopper/internal/ui/savingsreport"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// Text lays the report out for a terminal. settingsFile is the path of config.toml.
func (r *Report) Text(columns int, settingsFile string) string {
	if r.Total.Requests == 0 {
		return fmt.Sprintf("Nothing to replay: no request to a model in %s.\n", termtext.Plural(len(r.Sessions), "session"))
	}
	t := r.Total
	parts := []string{r.heading() + "\n" + termtext.Table([][]string{
		{"", "NET", "OF INPUT COST", "COST", "CUTS", "BLIND EDITS", "RECALL", "PEAK", "SENT"},
		figureRow("auto", t.Auto, t), figureRow("elide", t.Elide, t), figureRow("no cuts", t.None, t),
	})}
	details := r.sessionRows()
	if len(r.Sessions) == 1 {
		details = cutRows(r.Sessions[0].Cuts)
	}
	if len(details) > 1 {
		parts = append(parts, termtext.Table(details))
	}
	for _, remark := range slices.Concat(r.whyNoCut(), r.caveats(), []string{r.Assumptions + " Peak and sent are in tokens."}) {
		parts = append(parts, strings.Join(termtext.Wrap(remark, columns), "\n")+"\n")
	}
	var steps []nextstep.Step
	if len(r.UnpricedModels) > 0 {
		steps = append(steps, savingsreport.PriceStep(r.UnpricedModels[0], r.missing[r.UnpricedModels[0]], settingsFile))
	}
	return strings.Join(parts, "\n") + nextstep.Text(steps, columns)
}

func (r *Report) heading() string {
	name := termtext.Plural(len(r.Sessions), "session")
	if len(r.Sessions) == 1 {
		s := r.Sessions[0]
		name = termtext.Line(cmp.Or(s.Title, s.Path)) + " (" + s.Client + ")"
	}
	return name + ", " + termtext.Plural(r.Total.Requests, "request")
}

// whyNoCut says why sessions got no cut, and what would change that.
func (r *Report) whyNoCut() []string {
	if noCut := r.Sessions[0].NoCut; len(r.Sessions) == 1 && noCut.Reason != "" {
		return []string{"No cut was made. At the request that came nearest to one, " + noCut.Reason + ". " + noCut.Advice}
	}
	counts := map[string]int{}
	savers := 0
	for _, s := range r.Sessions {
		if s.NoCut.obstacle != "" {
			counts[s.NoCut.obstacle]++
		}
		if s.NoCut.remedy.Saves {
			savers++
		}
	}
	if len(counts) == 0 {
		return nil
	}
	var kinds []string
	for _, obstacle := range slices.Sorted(maps.Keys(counts)) {
		kinds = append(kinds, termtext.Plural(counts[obstacle], "session")+" that "+obstacle)
	}
	advice := "With a lower floor, minimum or trigger, none of them saves either."
	if savers > 0 {
		advice = fmt.Sprintf("With other settings, %d of them would save; `gobstopper replay ID` gives the flags.", savers)
	}
	return []string{"No cut in " + strings.Join(kinds, "; ") + ". " + advice}
}

func (r *Report) caveats() []string {
	var remarks []string
	var repeated, proxied int
	for _, s := range r.Sessions {
		repeated += s.Repeated
		if s.Proxied {
			proxied++
		}
	}
	if proxied > 0 {
		remarks = append(remarks, "A proxy did cut "+termtext.Plural(proxied, "session")+", replayed here as if it had not. `gobstopper savings` has what that saved.")
	}
	if repeated > 0 {
		remarks = append(remarks, "Forks and copies repeat "+termtext.Plural(repeated, "request")+" of their sources. The total counts each once; a session's row is of all of it.")
	}
	if r.Total.Unpriced > 0 {
		models := cmp.Or(strings.Join(r.UnpricedModels, ", "), "no model is recorded")
		remarks = append(remarks, "The dollars leave out "+termtext.Plural(r.Total.Unpriced, "request")+" with no known price ("+models+").")
	}
	return remarks
}

func (r *Report) sessionRows() [][]string {
	rows := [][]string{{"ID", "CLIENT", "PEAK", "AUTO, NET", "OF INPUT COST", "TITLE"}}
	for _, s := range r.Sessions {
		rows = append(rows, []string{
			fmt.Sprintf("%.13s", cmp.Or(s.ID, "-")), s.Client, termtext.Count(s.None.Peak),
			termtext.SavedDollars(s.Auto.SavedUSD.Amount), costChange(s.Auto.NetCost, s.None.Cost), termtext.Fit(cmp.Or(s.Title, "(untitled)"), 28),
		})
	}
	return rows
}

func cutRows(cuts []replay.Cut) [][]string {
	rows := [][]string{{"REQUEST", "RESULTS", "TOKENS", "WHY IT WAS CUT"}}
	for _, c := range cuts {
		rows = append(rows, []string{fmt.Sprint(c.Request + 1), fmt.Sprint(len(c.Calls)), termtext.Count(c.Before) + " → " + termtext.Count(c.After), c.Reason})
	}
	return rows
}

func figureRow(name string, f replay.Figures, all replay.Comparison) []string {
	cost := "-"
	if f.CostUSD.Known {
		cost = termtext.Dollars(f.CostUSD.Amount)
	}
	blind := "-"
	if f.Cuts > 0 {
		blind = fmt.Sprintf("%d of %d", f.BlindEdits, all.Edits)
	}
	recall := "-"
	if f.Recall.Needed > 0 {
		recall = fmt.Sprintf("%d%%", 100*f.Recall.Visible/f.Recall.Needed)
	}
	return []string{
		name, termtext.SavedDollars(f.SavedUSD.Amount), costChange(f.NetCost, all.None.Cost), cost, fmt.Sprint(f.Cuts), blind, recall,
		termtext.Count(f.Peak), termtext.Count(f.Tokens),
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
