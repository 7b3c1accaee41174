package report

import (
	"crypto/sha256"
	_ "embed" // the page's own files
	"encoding/base64"
	"html/template"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
	//go:embed page.js
	pageJS string
)

// page is what the template sees.
type page struct {
	*Report
	Heading                   string
	Facts                     []string
	NowShare, PeakShare       string
	History, Live, Apply      string
	Chart                     *chart
	Bars                      []bar
	LargestBar, LargestResult int64
	Largest                   []numbered
	TopRereads                []Reread

	Style      template.CSS
	Script     template.JS
	ScriptHash string
}

// WriteHTML writes the report as one page that loads nothing else.
func (r *Report) WriteHTML(w io.Writer) error {
	const namedTools, listedFiles = 6, 9
	layout, err := template.New("page").Funcs(template.FuncMap{
		"count": termtext.Count, "comma": humanize.Comma, "text": termtext.Line,
		"plural": termtext.Plural, "percent": percent, "change": change,
		"width": func(part, whole int64) float64 { return round(100 * fraction(part, whole)) },
		"minus": func(a, b int64) int64 { return a - b },
	}).Parse(pageHTML)
	if err != nil {
		return err
	}
	script := strings.ReplaceAll(pageJS, "\r", "") // a browser hashes it so, however it was checked out
	hash := sha256.Sum256([]byte(script))
	p := page{
		Report: r, Heading: r.heading(), Facts: r.facts(), NowShare: r.ofWindow(r.Tokens), PeakShare: r.ofWindow(r.Peak),
		History: r.Timeline.history(), Live: r.Timeline.verdict(), Apply: r.Plan.verdict(),
		Chart: r.chart(), Bars: r.bars(namedTools), Largest: r.largest(), TopRereads: r.Rereads[:min(len(r.Rereads), listedFiles)],
		Style: template.CSS(pageCSS), Script: template.JS(script), ScriptHash: base64.StdEncoding.EncodeToString(hash[:]),
	}
	for _, b := range p.Bars {
		p.LargestBar = max(p.LargestBar, b.Tokens)
	}
	if len(p.Largest) > 0 {
		p.LargestResult = p.Largest[0].Tokens
	}
	return layout.Execute(w, p)
}
