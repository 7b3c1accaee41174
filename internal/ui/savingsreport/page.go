package savingsreport

import (
	_ "embed" // the page's own files
	"io"
	"slices"

	"github.com/gobstopper/gobstopper/internal/savings"
	"github.com/gobstopper/gobstopper/internal/ui/nextstep"
	"github.com/gobstopper/gobstopper/internal/ui/webpage"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
)

// Page is a report as a web page, with every day and session.
type Page struct {
	Report *savings.Report
	Steps  []nextstep.Step
}

// pageContent is what the template sees. A report without requests has only a heading and steps.
type pageContent struct {
	Heading, Span string
	Loss          bool
	Facts         []Fact
	Steps         []nextstep.Step
	Chart         *dayChart
	Tables        []pageTable
	Notes         []string
}

// pageTable lists days or sessions, newest first.
type pageTable struct {
	// Subject is what each row is of.
	Title, Subject string
	Columns        []string
	Rows           []pageRow
}

type pageRow struct {
	Name, ID string
	Cells    []string
	Loss     bool
}

// WriteHTML writes one file that loads nothing else.
func (p Page) WriteHTML(w io.Writer) error {
	return webpage.Page{Template: pageHTML, Style: pageCSS}.Write(w, p.content())
}

func (p Page) content() pageContent {
	r := p.Report
	if len(r.Days) == 0 {
		return pageContent{Heading: NoRequests(r), Steps: p.Steps}
	}
	days := pageTable{Title: "Days", Subject: "Day", Columns: Columns}
	for _, day := range slices.Backward(r.Days) {
		days.Rows = append(days.Rows, pageRow{Name: day.Date, Cells: Cells(day.Figures), Loss: isLoss(day.Figures)})
	}
	sessions := pageTable{Title: "Sessions", Subject: "Session", Columns: Columns}
	for _, s := range r.Sessions {
		sessions.Rows = append(sessions.Rows, pageRow{Name: SessionName(s), ID: s.ID, Cells: Cells(s.Figures), Loss: isLoss(s.Figures)})
	}
	return pageContent{
		Heading: Headline(r.Total), Span: Span(r), Loss: isLoss(r.Total), Facts: Facts(r.Total), Steps: p.Steps,
		Chart: newDayChart(r), Tables: []pageTable{days, sessions},
		Notes: append([]string{Method, MissesLegend}, Caveats(r)...),
	}
}

// isLoss goes by dollars, or by tokens where there is no price.
func isLoss(f savings.Figures) bool {
	if f.SavedUSD == nil {
		return f.SavedTokens < 0
	}
	return *f.SavedUSD < 0
}
