package report

import (
	_ "embed" // the page's own files
	"html/template"
	"io"
	"strings"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/ui/webpage"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
	//go:embed page_results.js
	resultsJS string
)

// page is what the template sees.
type page struct {
	*Report
	Heading                   string
	Facts                     []string
	NowShare, PeakShare       string
	Apply                     string
	IsCutLive                 bool
	RecentMessages            int
	Chart                     *chart
	Bars                      []bar
	LargestBar, LargestResult int64
	Largest                   []numbered
	TopRereads                []Reread
}

// WriteHTML writes the report as one page that loads nothing else.
func (r *Report) WriteHTML(w io.Writer) error {
	const namedTools, listedFiles = 6, 9
	p := page{
		Report: r, Heading: r.heading(), Facts: r.facts(), NowShare: r.ofWindow(r.LiveTokens), PeakShare: r.ofWindow(r.Peak),
		Apply: r.Plan.verdict(), IsCutLive: r.isCutLive(), RecentMessages: limits.RecentMessages,
		Chart: r.chart(), Bars: r.bars(namedTools), Largest: r.largest(), TopRereads: r.Rereads[:min(len(r.Rereads), listedFiles)],
	}
	for _, b := range p.Bars {
		p.LargestBar = max(p.LargestBar, b.Tokens)
	}
	if len(p.Largest) > 0 {
		p.LargestResult = p.Largest[0].Tokens
	}
	funcs := template.FuncMap{
		"percent": percent,
		"change":  change,
		"width":   func(part, whole int64) float64 { return webpage.Percent(fraction(part, whole), 1) },
		"folder":  folder,
		"file":    func(path string) string { return strings.TrimPrefix(path, folder(path)) },
		"minus":   func(a, b int64) int64 { return a - b },
	}
	return webpage.Page{Template: pageHTML, Funcs: funcs, Style: pageCSS, Scripts: []string{resultsJS}}.Write(w, p)
}

// folder is a path up to its file's name, with the last separator.
func folder(path string) string { return path[:strings.LastIndexAny(path, `/\`)+1] }
