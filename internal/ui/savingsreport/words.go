// Package savingsreport shows a [savings.Report] to a person. The sentences and the tables are made once, for every form.
package savingsreport

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/gobstopper/gobstopper/internal/savings"
	"github.com/gobstopper/gobstopper/internal/ui/nextstep"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// Method says what kind of figure each is.
const Method = "Paid is the usage that the provider reported, at list prices. The cost without cuts is an estimate, with a cache of its own. " +
	"The saving is their difference, so it is net of every cache that a cut rewrote and of every fetch of a cut output."

// Headline is the net saving in one sentence.
func Headline(f savings.Figures) string {
	if f.SavedUSD == nil {
		return tokenHeadline(f)
	}
	saved := *f.SavedUSD
	if saved == 0 {
		return "Nothing saved or lost so far" + atAPIPrices(f) + "."
	}
	verb := "Saved"
	if saved < 0 {
		verb = "Lost"
	}
	share := ""
	if *f.BaselineUSD > 0 {
		share = fmt.Sprintf(": %.1f%% of the cost without cuts", 100*math.Abs(saved) / *f.BaselineUSD)
	}
	return fmt.Sprintf("%s an estimated %s net%s%s.", verb, termtext.Dollars(math.Abs(saved)), atAPIPrices(f), share)
}

// tokenHeadline is for tokens that have no price. Fewer of them may yet cost more, if fewer came from the cache.
func tokenHeadline(f savings.Figures) string {
	switch {
	case f.InputTokens == 0:
		return "The provider reported no usage, so there is nothing to price."
	case f.SavedTokens == 0:
		return "No input token saved or lost so far."
	}
	return "Sent an estimated " + savedTokens(f.SavedTokens) + " input tokens. Without a price, it is not known what that saved."
}

func savedTokens(n int64) string {
	if n < 0 {
		return termtext.Count(-n) + " more"
	}
	return termtext.Count(n) + " fewer"
}

func atAPIPrices(f savings.Figures) string {
	if f.Subscription {
		return " at API prices"
	}
	return ""
}

// Fact is one figure with its name.
type Fact struct{ Name, Text string }

// Facts are the figures behind the headline.
func Facts(f savings.Figures) []Fact {
	used := fmt.Sprintf("%s tokens in and %s out", termtext.Count(f.InputTokens), termtext.Count(f.OutputTokens))
	uncut := termtext.Count(f.InputTokens+f.SavedTokens) + " tokens in"
	if f.CostUSD != nil {
		used = termtext.Dollars(*f.CostUSD) + atAPIPrices(f) + ", for " + used
		uncut = termtext.Dollars(*f.BaselineUSD) + ", for " + uncut
	}
	requests := humanize.Comma(int64(f.Requests))
	if f.SideRequests > 0 {
		requests += ", of which the clients made " + humanize.Comma(int64(f.SideRequests)) + " for themselves, such as for titles"
	}
	fetches := termtext.Plural(f.Refetched, "time")
	if f.FetchRequests > 0 {
		fetches += ", which took " + termtext.Plural(f.FetchRequests, "extra request")
	}
	return []Fact{
		{"Paid", used + " (measured)"},
		{"Without cuts", uncut + " (estimated)"},
		{"Requests", requests},
		{"Cuts", humanize.Comma(int64(f.Cuts))},
		{"Fetched again", fetches},
		{"Cache hits", hitRate(f) + " of the input"},
		{"Cache misses", fmt.Sprintf("%d from our cuts, %d from an expiry, %d from other causes", f.Misses.Ours, f.Misses.Expiry, f.Misses.Other)},
		{"Compactions", fmt.Sprintf("%d replaced by a cut, and an estimated %d more never needed", f.CompactionsReplaced, f.CompactionsAvoided)},
	}
}

func hitRate(f savings.Figures) string { return fmt.Sprintf("%.0f%%", 100*f.CacheHitRate) }

// Caveats say what the figures leave out.
func Caveats(r *savings.Report) []string {
	var caveats []string
	total := r.Total
	if total.Subscription {
		caveats = append(caveats, "A subscription paid for some or all of this. The dollars are what an API key would have cost, and not your bill.")
	}
	if total.UnpricedTokens > 0 && total.CostUSD != nil {
		caveats = append(caveats, "The dollars leave out "+termtext.Count(total.UnpricedTokens)+" tokens that have no known price.")
	}
	if total.Unreported > 0 {
		caveats = append(caveats, "The provider reported no usage for "+termtext.Plural(total.Unreported, "request")+", which no sum includes.")
	}
	if total.ProviderCleared > 0 {
		caveats = append(caveats, "The server strategy had the provider clear old results in "+termtext.Plural(total.ProviderCleared, "request")+
			". What that saved or lost is not estimated.")
	}
	if total.Shadowed > 0 {
		caveats = append(caveats, "Shadow mode made no new cut in "+termtext.Plural(total.Shadowed, "request")+
			". `gobstopper proxy status` has the tokens that its cuts would have saved.")
	}
	if total.CompactionsReplaced > 0 {
		caveats = append(caveats, "A cut in the place of a compaction is counted, but not as money: what its summary would have cost is not known.")
	}
	return caveats
}

// NextSteps is the advice that follows from a report. settingsFile is the path of config.toml.
func NextSteps(r *savings.Report, settingsFile string) []nextstep.Step {
	var steps []nextstep.Step
	if r.Total.Requests == 0 {
		steps = append(steps, nextstep.Step{Purpose: "To estimate what cuts would have saved on your saved sessions:", Copy: "gobstopper replay --all"})
	}
	if r.Total.Requests == 0 && r.Since.IsZero() {
		steps = append(steps, nextstep.Step{Purpose: "To have new sessions cut, and counted here:", Copy: "gobstopper on"})
	}
	for _, model := range r.Models {
		if len(model.MissingSettings) > 0 && model.Name != "" {
			steps = append(steps, PriceStep(model.Name, model.MissingSettings, settingsFile))
		}
	}
	return steps
}

var settingHints = map[string]string{
	"input_price_usd":     "dollars for a million input tokens",
	"output_price_usd":    "dollars for a million output tokens",
	"fast_price_multiple": "what fast mode multiplies them by",
	"cache_read_price":    "a cached token's share of the input price",
}

// PriceStep tells how to give a model the settings that its price lacks.
func PriceStep(model string, missing []string, settingsFile string) nextstep.Step {
	step := nextstep.Step{Purpose: "A price is missing for " + termtext.Line(model) + ", so the dollars leave out tokens of it."}
	step.Purpose += " Add this to " + settingsFile + ", with your provider's figures; it covers past requests too:"
	lines := []string{fmt.Sprintf("[model.%q]", termtext.Line(model))}
	for _, setting := range missing {
		lines = append(lines, setting+" = ...  # "+settingHints[setting])
	}
	step.Copy = strings.Join(lines, "\n")
	return step
}

// NoRequests is what a report without any says in the place of its figures.
func NoRequests(r *savings.Report) string {
	if r.Since.IsZero() {
		return "No request has been counted yet."
	}
	return "No request has been counted since " + r.Since.Format(timeLayout) + "."
}

const timeLayout = "2006-01-02 15:04"

// Span says which time a report with requests covers.
func Span(r *savings.Report) string {
	first := r.Days[0].Date
	if !r.Since.IsZero() {
		first = r.Since.Format(timeLayout)
	}
	return termtext.Plural(len(r.Sessions), "session") + " since " + first
}

// Columns name the cells of [Cells].
var Columns = []string{"Requests", "Paid", "Net", "Hits", "Misses", "Fetched"}

// Cells are the figures of a day or a session. Those that have no price are in tokens.
func Cells(f savings.Figures) []string {
	paid := termtext.Count(f.InputTokens+f.OutputTokens) + " tokens"
	net := "-"
	switch {
	case f.CostUSD != nil:
		paid = termtext.Dollars(*f.CostUSD)
		net = termtext.SavedDollars(*f.SavedUSD)
	case f.SavedTokens != 0:
		net = savedTokens(f.SavedTokens)
	}
	misses := fmt.Sprintf("%d/%d/%d", f.Misses.Ours, f.Misses.Expiry, f.Misses.Other)
	return []string{humanize.Comma(int64(f.Requests)), paid, net, hitRate(f), misses, humanize.Comma(int64(f.Refetched))}
}

// MissesLegend explains the cells of the cache.
const MissesLegend = "Hits is the share of the input that came from the cache. Misses are by cause: our cuts/an expiry/other."

// SessionName is a session's title or, failing that, what is known of it.
func SessionName(s savings.Session) string {
	if s.ID == "" {
		return "(" + s.Client + " sessions that were pruned or forgotten)"
	}
	return cmp.Or(s.Title, "("+s.Client+")")
}
