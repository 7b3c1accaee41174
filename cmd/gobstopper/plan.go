package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

func (a *app) planCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan SESSION",
		Short: "Show what would be cut from a session; writes nothing",
		Example: "gobstopper plan latest\n\n# Save the plan, change it, and apply it\n" +
			"gobstopper plan latest --json > plan.json\ngobstopper apply latest --plan plan.json",
	}
	asJSON := addJSONFlag(cmd)
	a.runWithPlan(cmd, func(p *planReport) error {
		printNotices(cmd, p.Notices)
		if *asJSON {
			return printJSON(cmd, p)
		}
		if err := p.print(cmd.OutOrStdout()); err != nil || p.Status == noPlan {
			return err
		}
		notice(cmd, "\nNothing was written. `gobstopper apply` with the same arguments carries this out.")
		return nil
	})
	return cmd
}

const (
	planned = "planned"
	noPlan  = "no_plan"
)

// controls words the plans that leave the work to the client or the provider.
var controls = map[transcript.Op]string{
	transcript.OpProviderCompact: "no copy: the client compacts the session itself",
	transcript.OpCacheEdit:       "no copy: the provider clears old results itself, through the proxy",
}

// planReport is what plan prints, and the first part of what apply prints.
type planReport struct {
	Status   string        `json:"status"`
	Reason   string        `json:"reason"`
	Source   string        `json:"source"`
	Client   string        `json:"client"`
	Strategy plan.Strategy `json:"strategy"`
	// Before is the context as the session's file holds it, Live the prompt with its live cuts, and After the copy's.
	Before int64 `json:"tokens_before"`
	Live   int64 `json:"live_tokens"`
	After  int64 `json:"tokens_after"`
	// Reported is set if the counts rest on the provider's usage, and not on an estimate alone.
	Reported bool              `json:"tokens_reported"`
	Elided   int               `json:"elided"`
	Edits    []transcript.Edit `json:"edits"`
	Notices  []string          `json:"notices"`
	cacheReport

	session    *session.Session
	compaction *engine.Compaction
}

func newPlanReport(s *session.Session, admitted *session.Plan, strategy plan.Strategy) *planReport {
	compaction := admitted.Compaction
	p := &planReport{
		Status:     planned,
		Reason:     config.Advise(admitted.Reason, admitted.Advice),
		Source:     s.Path,
		Client:     s.Client(),
		Strategy:   strategy,
		Before:     compaction.Before,
		Live:       admitted.LiveTokens,
		After:      compaction.After,
		Reported:   compaction.Reported,
		Elided:     len(compaction.Elided()),
		Edits:      admitted.Edits,
		Notices:    append(s.Warnings(), admitted.Notices...),
		session:    s,
		compaction: compaction,
	}
	if len(p.Edits) == 0 {
		p.Status = noPlan
		p.Edits = []transcript.Edit{}
	}
	return p
}

func (p *planReport) print(w io.Writer) error {
	if p.Status == noPlan {
		text := "No plan: " + termtext.Safe(p.Reason) + ".\n"
		if p.Live < p.Before {
			text += "With the proxy's cuts, the prompt is " + humanize.Comma(p.Live) + " tokens.\n"
		}
		_, err := io.WriteString(w, text)
		return err
	}
	rows := [][]string{{"Session", cmp.Or(p.session.Meta.Title, p.Source) + " (" + p.Client + ")"}, {"Context", p.contextLine()}}
	if line := p.proxyLine(); line != "" {
		rows = append(rows, []string{"Proxy", line})
	}
	if p.Elided > 0 {
		rows = append(rows, []string{"Elided", termtext.Plural(p.Elided, "stale result")})
		rows = append(rows, p.byTool()...)
	}
	if what := controls[p.compaction.Control()]; what != "" {
		rows = append(rows, []string{"Plan", what})
	}
	if summary := p.compaction.Summary(); summary != "" {
		rows = append(rows, []string{"Summary", termtext.Plural(len(summary), "byte") + " appended"})
	}
	if n := p.compaction.Withheld; n > 0 && p.compaction.Control() == "" {
		rows = append(rows, []string{"Thinking", termtext.Plural(n, "block") + " withheld, as the provider would refuse them after an edit"})
	}
	if p.cacheLine != "" {
		rows = append(rows, []string{"Cache", p.cacheLine})
	}
	return printTable(w, rows)
}

// contextLine sets the copy against the prompt that the session sends now.
func (p *planReport) contextLine() string {
	line := humanize.Comma(p.Live)
	after := p.After
	if p.compaction.Control() != "" {
		after = p.Live
	}
	if after != p.Live {
		line += " → " + humanize.Comma(after)
	}
	line += " tokens"
	change := 100 * float64(after-p.Live) / float64(max(p.Live, 1))
	switch {
	case after < p.Live:
		line += fmt.Sprintf(", %.0f%% smaller", -change)
	case after > p.Live && p.Live < p.Before:
		line += fmt.Sprintf(", %.0f%% LARGER", change)
	}
	if !p.Reported && p.Live == p.Before {
		line += " (estimated from bytes)"
	}
	return line
}

// proxyLine says what the session's live cuts mean for a copy. It is "" if there are none.
func (p *planReport) proxyLine() string {
	live := &p.session.Live
	switch {
	case p.Live < p.Before && p.After >= p.Live && p.compaction.Control() == "":
		return "already cut live from about " + humanize.Comma(p.Before) + " tokens; a copy helps only to go on without the proxy"
	case p.Live < p.Before:
		return "already cut live from about " + humanize.Comma(p.Before) + " tokens"
	case len(live.Cuts) > 0:
		return "not used for the last request; through it, the earlier cuts would leave about " + humanize.Comma(live.WithCuts) + " tokens"
	}
	return ""
}

// byTool returns a row for each of the tools that gave most of what is elided.
func (p *planReport) byTool() [][]string {
	const listed = 5
	results := map[string]int{}
	bytes := map[string]int64{}
	for _, r := range p.compaction.Elided() {
		item := &p.session.Items[r.Item]
		results[item.Tool]++
		bytes[item.Tool] += item.Span.Len
	}
	tools := slices.SortedFunc(maps.Keys(bytes), func(a, b string) int { return cmp.Or(cmp.Compare(bytes[b], bytes[a]), cmp.Compare(a, b)) })
	var rows [][]string
	for _, tool := range tools[:min(len(tools), listed)] {
		rows = append(rows, []string{"", fmt.Sprintf("%s in %d from %s", humanize.Bytes(uint64(bytes[tool])), results[tool], cmp.Or(tool, "an unknown tool"))})
	}
	return rows
}
