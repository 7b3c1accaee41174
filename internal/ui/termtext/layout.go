package termtext

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Width is how many columns s takes on a terminal. A wide character takes two, and colour takes none.
func Width(s string) int { return ansi.StringWidth(s) }

// Fit is Line, cut short to at most width columns.
func Fit(s string, width int) string { return ansi.Truncate(Line(s), width, "…") }

// FitEnd is Fit for text whose end says most, such as a path.
func FitEnd(s string, width int) string {
	s = Line(s)
	for over := Width(s) - width; over > 0 && width > 0; over++ {
		if end := "…" + ansi.TruncateLeft(s, over+1, ""); Width(end) <= width {
			return end
		}
	}
	return Fit(s, width)
}

// Wrap is Line, broken into lines of at most width columns. It does not break at a hyphen, so a flag stays whole.
func Wrap(s string, width int) []string {
	var lines []string
	for word := range strings.FieldsSeq(Line(s)) {
		if last := len(lines) - 1; last >= 0 && Width(lines[last])+1+Width(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, strings.Split(ansi.Hardwrap(word, width, false), "\n")...)
		}
	}
	return lines
}

// Align lays out rows of safe cells as lines of one width, with two spaces after each column.
// The columns numbered in right are aligned to the right.
func Align(rows [][]string, right ...int) []string {
	lines := make([]string, len(rows))
	for column := 0; len(rows) > 0 && column < len(rows[0]); column++ {
		widest := 0
		for _, row := range rows {
			widest = max(widest, Width(row[column]))
		}
		for i, row := range rows {
			cell := row[column]
			padding := strings.Repeat(" ", widest-Width(cell))
			if slices.Contains(right, column) {
				lines[i] += padding + cell + "  "
			} else {
				lines[i] += cell + padding + "  "
			}
		}
	}
	return lines
}

// Table lays out rows of any text in columns, a line for each row. A cell can't break its line or control the terminal.
func Table(rows [][]string) string {
	safe := make([][]string, len(rows))
	for i, row := range rows {
		for _, cell := range row {
			safe[i] = append(safe[i], Line(cell))
		}
	}
	var table strings.Builder
	for _, line := range Align(safe) {
		table.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return table.String()
}
