package termtext

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Plural writes a number with its noun: "1 result", "1,234 results".
func Plural(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}

// Count writes a number in three digits or so: 950, 9.5k, 95k, 1.2M.
func Count(n int64) string {
	value := float64(n) / 1e3
	unit := "k"
	switch {
	case n < 1000:
		return fmt.Sprint(n)
	case n >= 999_500_000_000:
		return fmt.Sprintf("%.0e", float64(n))
	case n >= 999_500_000:
		value /= 1e6
		unit = "B"
	case n >= 999_500:
		value /= 1e3
		unit = "M"
	}
	if value >= 9.95 {
		return fmt.Sprintf("%.0f%s", value, unit)
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", value), ".0") + unit
}

// Dollars writes an amount that is not negative, to the cent. One that would round to nothing is not shown as nothing.
func Dollars(amount float64) string {
	if amount > 0 && amount < 0.005 {
		return "<$0.01"
	}
	return "$" + humanize.FormatFloat("#,###.##", amount)
}

// SavedDollars says in words whether an amount was saved or lost, so that a sign can't be misread.
func SavedDollars(amount float64) string {
	switch {
	case amount == 0:
		return "-"
	case amount < 0:
		return Dollars(-amount) + " LOST"
	}
	return Dollars(amount) + " saved"
}
