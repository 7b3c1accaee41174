package termtext

import (
	"fmt"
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
			cell, gap := row[column], strings.Repeat(" ", widest-Width(row[column]))
			if slices.Contains(right, column) {
				cell, gap = gap, cell
			}
			lines[i] += cell + gap + "  "
		}
	}
	return lines
}

// Count writes a number in three digits or so: 950, 9.5k, 95k, 1.2M.
func Count(n int64) string {
	value, unit := float64(n)/1e3, "k"
	switch {
	case n < 1000:
		return fmt.Sprint(n)
	case n >= 999_500_000_000:
		return fmt.Sprintf("%.0e", float64(n))
	case n >= 999_500_000:
		value, unit = value/1e6, "B"
	case n >= 999_500:
		value, unit = value/1e3, "M"
	}
	if value >= 9.95 {
		return fmt.Sprintf("%.0f%s", value, unit)
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", value), ".0") + unit
}
