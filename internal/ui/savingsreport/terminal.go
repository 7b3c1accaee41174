package savingsreport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/savings"
	"github.com/gobstopper/gobstopper/internal/ui/nextstep"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// Terminal says how a report is laid out as text.
type Terminal struct {
	Columns int
	// Rows is the most days, and the most sessions, that are listed. 0 lists them all.
	Rows  int
	Steps []nextstep.Step
}

// Text lays out a report.
func (t Terminal) Text(r *savings.Report) string {
	if len(r.Days) == 0 {
		return NoRequests(r) + "\n" + nextstep.Text(t.Steps, t.Columns)
	}
	parts := []string{t.wrap(Headline(r.Total)) + Span(r) + "\n", t.facts(r.Total), t.days(r.Days), t.sessions(r.Sessions)}
	parts = append(parts, t.wrap(Method+" "+MissesLegend))
	for _, caveat := range Caveats(r) {
		parts = append(parts, t.wrap(caveat))
	}
	return strings.Join(parts, "\n") + nextstep.Text(t.Steps, t.Columns)
}

func (t Terminal) wrap(text string) string {
	return strings.Join(termtext.Wrap(text, t.Columns), "\n") + "\n"
}

func (t Terminal) facts(f savings.Figures) string {
	const indent = 15
	var text strings.Builder
	for _, fact := range Facts(f) {
		lines := termtext.Wrap(fact.Text, t.Columns-indent)
		fmt.Fprintf(&text, "%-*s%s\n", indent, fact.Name, strings.Join(lines, "\n"+strings.Repeat(" ", indent)))
	}
	return text.String()
}

func (t Terminal) days(days []savings.Day) string {
	shown := slices.Clone(days[len(days)-t.shown(len(days)):])
	slices.Reverse(shown)
	rows := [][]string{heading("Day")}
	for _, day := range shown {
		rows = append(rows, append([]string{day.Date}, Cells(day.Figures)...))
	}
	return t.table(rows, nil) + notShown(len(days)-len(shown), "earlier day")
}

func (t Terminal) sessions(sessions []savings.Session) string {
	const idLength = 13 // Codex's ids begin with a time, so the first eight digits are often shared
	shown := sessions[:t.shown(len(sessions))]
	rows := [][]string{heading("Session")}
	titles := []string{"TITLE"}
	for _, s := range shown {
		id := fmt.Sprintf("%.*s", idLength, termtext.Line(cmp.Or(s.ID, "-")))
		rows = append(rows, append([]string{id}, Cells(s.Figures)...))
		titles = append(titles, SessionName(s))
	}
	return t.table(rows, titles) + notShown(len(sessions)-len(shown), "older session")
}

func heading(first string) []string {
	cells := append([]string{first}, Columns...)
	for i := range cells {
		cells[i] = strings.ToUpper(cells[i])
	}
	return cells
}

// table aligns the figures to the right. Each row ends in as much of its title as fits, if there are titles.
func (t Terminal) table(rows [][]string, titles []string) string {
	const leastTitle = 12
	var text strings.Builder
	for i, line := range termtext.Align(rows, 1, 2, 3, 4, 5, 6) {
		if titles != nil {
			line += termtext.Fit(titles[i], max(t.Columns-termtext.Width(line), leastTitle))
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return text.String()
}

func (t Terminal) shown(rows int) int { return min(cmp.Or(t.Rows, rows), rows) }

func notShown(n int, noun string) string {
	if n == 0 {
		return ""
	}
	return "Not shown: " + termtext.Plural(n, noun) + " (--all).\n"
}
