package main

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/live"
	"github.com/gobstopper/gobstopper/internal/proxy"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// proxyReport is what `proxy status` prints. The fields after Running are set if a proxy listens at the address.
type proxyReport struct {
	Listen        string         `json:"listen"`
	Running       bool           `json:"running"`
	Started       time.Time      `json:"started,omitzero"`
	Shadow        bool           `json:"shadow"`
	Totals        proxy.Totals   `json:"totals"`
	Conversations []live.Summary `json:"conversations"`
}

func proxyStatusCommand() *cobra.Command {
	const newest = 20
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show each conversation's requests, cuts, reported tokens and cache hits",
		Long:  "Lists the conversations of every proxy, newest first.",
		Args:  cobra.NoArgs,
	}
	asJSON := addJSONFlag(cmd)
	address := addListenFlag(cmd, "ask the standing proxy at this `address`")
	all := cmd.Flags().Bool("all", false, fmt.Sprintf("list every conversation, not just the newest %d", newest))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := checkListenFlag(*address); err != nil {
			return err
		}
		status, err := proxy.Ask(cmd.Context(), *address)
		if err != nil && !proxy.NobodyListens(err) {
			notice(cmd, "warning: %v", err)
		}
		report := proxyReport{
			Listen: *address, Running: err == nil, Started: status.Started, Shadow: status.Shadow, Totals: status.Totals,
		}
		report.Conversations, err = storedSummaries(cmd.Context(), status.Conversations)
		if err != nil {
			notice(cmd, "warning: %v", err)
		}
		if more := len(report.Conversations) - newest; more > 0 && !*all {
			report.Conversations = report.Conversations[:newest]
			defer notice(cmd, "Not shown: %s; --all lists them.", termtext.Plural(more, "older conversation"))
		}
		if *asJSON {
			return printJSON(cmd, report)
		}
		return report.print(cmd.OutOrStdout())
	}
	return cmd
}

func (r proxyReport) print(w io.Writer) error {
	mode := ""
	if r.Shadow {
		mode = " with --shadow"
	}
	if r.Running {
		fmt.Fprintf(w, "A proxy is listening on %s%s. It started %s: %s, %s, %s.\n", r.Listen, mode, humanize.Time(r.Started),
			termtext.Plural(r.Totals.Requests, "request"), termtext.Plural(r.Totals.Cuts, "cut"), termtext.Plural(r.Totals.Notices, "notice"))
	} else {
		fmt.Fprintf(w, "No standing proxy is listening on %s.\n", r.Listen)
	}
	if len(r.Conversations) == 0 {
		fmt.Fprintln(w, "No conversation has come through a proxy yet. Run `gobstopper on`, or for one session: gobstopper run -- claude")
		return nil
	}
	rows := [][]string{{"SESSION", "CLIENT", "LAST USED", "REQUESTS", "CUTS", "ELIDED", "CONTEXT", "INPUT TOKENS", "CACHE HITS"}}
	var remarks []string
	for _, c := range r.Conversations {
		context := "-"
		input := "-"
		hits := "-"
		if c.InputTokens > 0 {
			context = humanize.Comma(c.ContextTokens)
			input = humanize.Comma(c.InputTokens)
			hits = fmt.Sprintf("%.1f%%", 100*float64(c.CachedTokens)/float64(c.InputTokens))
		}
		rows = append(rows, []string{c.Session, c.Client, humanize.Time(c.LastUsed), humanize.Comma(int64(c.Requests)),
			humanize.Comma(int64(c.Cuts)), humanize.Comma(int64(c.Elided)), context, input, hits})
		if lines := remarksOn(c); len(lines) > 0 {
			remarks = slices.Concat(remarks, []string{"", termtext.Line(c.Session)}, lines)
		}
	}
	fmt.Fprintln(w)
	err := printTable(w, rows)
	for _, line := range remarks {
		fmt.Fprintln(w, termtext.Safe(line))
	}
	return err
}

// remarksOn says what a conversation's row can't.
func remarksOn(c live.Summary) []string {
	var lines []string
	if cut := c.LastCut; cut != nil {
		lines = append(lines, fmt.Sprintf("  last cut %s, of %s: %s", humanize.Time(cut.At), termtext.Plural(cut.Results, "result"), cut.Reason))
	}
	if c.Caution != "" {
		lines = append(lines, "  "+c.Caution)
	}
	if c.ShadowCuts > 0 {
		lines = append(lines, fmt.Sprintf("  shadow: %s would have sent an estimated %s fewer input tokens", termtext.Plural(c.ShadowCuts, "cut"), humanize.Comma(c.ShadowTokens)))
	}
	if c.Unreported > 0 {
		lines = append(lines, fmt.Sprintf("  the provider reported no usage for %s, so cuts there went by estimates", termtext.Plural(c.Unreported, "request")))
	}
	return lines
}
