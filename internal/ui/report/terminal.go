package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/gobstopper/gobstopper/internal/ui/nextstep"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

const (
	columns = 80
	// listed is how many tools, results and files the terminal shows.
	listed = 5
	indent = "  "
)

var styles = map[string]lipgloss.Style{
	"heading": lipgloss.NewStyle().Bold(true),
	"note":    lipgloss.NewStyle().Italic(true),
	"faint":   lipgloss.NewStyle().Faint(true),
	"fixed":   lipgloss.NewStyle().Foreground(lipgloss.BrightBlack),
	"person":  lipgloss.NewStyle().Foreground(lipgloss.Yellow),
	"agent":   lipgloss.NewStyle().Foreground(lipgloss.Magenta),
	"inputs":  lipgloss.NewStyle().Foreground(lipgloss.Cyan),
	"results": lipgloss.NewStyle().Foreground(lipgloss.Blue),
	"saving":  lipgloss.NewStyle().Foreground(lipgloss.Green),
}

type terminal struct {
	*Report
	out    strings.Builder
	colour bool
}

// WriteText writes the report in 80 columns. Without colour it holds no escape sequence.
func (r *Report) WriteText(w io.Writer, colour bool) error {
	t := &terminal{Report: r, colour: colour}
	t.line(t.paint("heading", termtext.Fit(r.heading(), columns)))
	t.paragraph("faint", termtext.Fit(strings.Join(r.facts(), " · "), 2*columns))
	if background := r.Background(); len(background) > 0 {
		t.line("")
		t.paragraph("note", strings.Join(background, " "))
	}
	t.context()
	t.breakdown()
	t.results()
	t.rereads()
	t.line("")
	t.paragraph("saving", r.Plan.verdict())
	t.paragraph("faint", r.Timeline.verdict())
	t.out.WriteString(nextstep.Text(r.Next, columns))
	_, err := io.WriteString(w, t.out.String())
	return err
}

func (t *terminal) paint(style, text string) string {
	if !t.colour || text == "" {
		return text
	}
	return styles[style].Render(text)
}

func (t *terminal) line(text string) { fmt.Fprintln(&t.out, strings.TrimRight(text, " ")) }

func (t *terminal) paragraph(style, text string) {
	for _, line := range termtext.Wrap(text, columns) {
		t.line(t.paint(style, line))
	}
}

// table writes a heading and aligned rows, each ended by what last makes of the columns that are left.
func (t *terminal) table(heading string, rows [][]string, right []int, last func(row, room int) string) {
	if len(rows) == 0 {
		return
	}
	t.line("\n" + t.paint("heading", heading))
	for i, start := range termtext.Align(rows, right...) {
		t.line(indent + start + last(i, columns-len(indent)-termtext.Width(start)))
	}
}

func (t *terminal) context() {
	const gauge = 36
	heading := "Context, in tokens"
	sizes := []int64{t.LiveTokens, t.Peak}
	rows := [][]string{{"Now", termtext.Count(t.LiveTokens)}, {"Peak", termtext.Count(t.Peak)}}
	if t.isCutLive() {
		sizes = append(sizes, t.Tokens)
		rows = append(rows, []string{"Uncut", termtext.Count(t.Tokens)})
	} else if !t.Reported {
		heading += " estimated from bytes"
	}
	if len(t.Timeline.Requests) > 1 {
		rows = append(rows, []string{"Growth", ""}, []string{"", ""})
	}
	t.table(heading, rows, []int{1}, func(row, room int) string {
		switch row - len(sizes) {
		case 0:
			return t.paint("results", sparkline(t.Timeline.Requests, gauge))
		case 1:
			return t.paint("faint", t.Timeline.history())
		}
		full := cells(sizes[row], max(t.Window, slices.Max(sizes)), gauge)
		return t.paint("results", strings.Repeat("█", full)) + t.paint("faint", strings.Repeat("·", gauge-full)) +
			indent + termtext.Fit(t.ofWindow(sizes[row]), room-gauge-len(indent))
	})
}

// cells is how many of room's cells a part fills.
func cells(part, whole int64, room int) int {
	return int(math.Round(fraction(part, whole) * float64(room)))
}

// sparkline draws the largest prompt of each stretch of requests, in at most room cells.
func sparkline(requests []Request, room int) string {
	levels := []rune("▁▂▃▄▅▆▇█")
	peaks := make([]int64, min(room, len(requests)))
	peak := int64(0)
	for i, request := range requests {
		cell := i * len(peaks) / len(requests)
		peaks[cell] = max(peaks[cell], request.Sent)
		peak = max(peak, request.Sent)
	}
	var line strings.Builder
	for _, tokens := range peaks {
		line.WriteRune(levels[cells(tokens, peak, len(levels)-1)])
	}
	return line.String()
}

func (t *terminal) breakdown() {
	const longestTool = 20
	bars := t.bars(listed)
	heading := "What fills it"
	if t.isCutLive() {
		heading += ", uncut"
	}
	var rows [][]string
	var largest int64
	for _, b := range bars {
		label := b.Label
		if b.Results > 0 {
			label = fmt.Sprintf("%s%s ×%d", indent, termtext.FitEnd(label, longestTool), b.Results)
		}
		rows = append(rows, []string{label, termtext.Count(b.Tokens), percent(b.Tokens, t.Tokens)})
		largest = max(largest, b.Tokens)
	}
	if t.Plan.Elided > 0 {
		heading += " (░ is what apply would elide)"
	}
	t.table(heading, rows, []int{1, 2}, func(row, room int) string {
		b := bars[row]
		full := cells(b.Tokens, largest, room)
		kept := cells(b.Tokens-b.Elided, largest, room)
		if full == 0 && b.Tokens > 0 {
			return t.paint(b.Kind, "▏")
		}
		return t.paint(b.Kind, strings.Repeat("█", kept)+strings.Repeat("░", full-kept))
	})
}

func (t *terminal) results() {
	const longestTool = 14
	largest := t.largest()
	var rows [][]string
	for _, result := range largest[:min(len(largest), listed)] {
		word := result.Word()
		if result.CutLive {
			word = "cut live"
		}
		rows = append(rows, []string{termtext.Count(result.Tokens), t.paint("faint", word), termtext.FitEnd(result.Tool, longestTool)})
	}
	t.table("Largest results", rows, []int{0}, func(row, room int) string {
		subject := largest[row].Subject
		if strings.Contains(subject, " ") {
			return termtext.Fit(subject, room)
		}
		return termtext.FitEnd(subject, room)
	})
}

func (t *terminal) rereads() {
	heading := "Files read more than once"
	if len(t.Rereads) > listed {
		heading += fmt.Sprintf(" (the largest %d of %d)", listed, len(t.Rereads))
	}
	var rows [][]string
	for _, file := range t.Rereads[:min(len(t.Rereads), listed)] {
		rows = append(rows, []string{termtext.Count(file.Tokens), t.paint("faint", termtext.Plural(file.Reads, "read"))})
	}
	t.table(heading, rows, []int{0, 1}, func(row, room int) string { return termtext.FitEnd(t.Rereads[row].Path, room) })
}
