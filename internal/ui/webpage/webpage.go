// Package webpage writes a report as one HTML file that loads nothing else. It holds what all such pages share: the frame
// and its content security policy, the style, a chart that answers to mouse, touch and keyboard, and the next steps
// with their copy buttons.
package webpage

import (
	"crypto/sha256"
	_ "embed" // the shared files
	"encoding/base64"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

var (
	//go:embed frame.html
	frameHTML string
	//go:embed base.css
	baseCSS string
	//go:embed chart.js
	chartJS string
	//go:embed copy.js
	copyJS string
)

// Page is what one report adds to the frame. Its texts are trusted, so they must be the project's own files.
type Page struct {
	// Template defines "title" and "body", and "drawing" if it has a chart. It may use the templates of frame.html.
	Template string
	// Funcs are its functions besides count, comma, plural and text.
	Funcs   template.FuncMap
	Style   string
	Scripts []string
}

// frame is what frame.html sees.
type frame struct {
	Style   template.CSS
	Scripts []script
	Data    any
}

// script is one that the page's policy lets run, by its hash.
type script struct {
	Source template.JS
	Hash   string
}

// Write writes the page, with data as the argument of its templates.
func (p Page) Write(w io.Writer, data any) error {
	shared := template.FuncMap{"count": termtext.Count, "comma": humanize.Comma, "plural": termtext.Plural, "text": termtext.Line}
	layout, err := template.New("frame").Funcs(shared).Funcs(p.Funcs).Parse(frameHTML)
	if err != nil {
		return err
	}
	if _, err := layout.Parse(p.Template); err != nil {
		return err
	}
	f := frame{Style: template.CSS(baseCSS + p.Style), Data: data}
	for _, source := range slices.Concat([]string{chartJS, copyJS}, p.Scripts) {
		source = strings.ReplaceAll(source, "\r", "") // a browser hashes it so, however it was checked out
		hash := sha256.Sum256([]byte(source))
		f.Scripts = append(f.Scripts, script{template.JS(source), base64.StdEncoding.EncodeToString(hash[:])})
	}
	return layout.Execute(w, f)
}
