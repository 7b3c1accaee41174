// Package prices knows, for each model, what its tokens and its prompt cache cost, how long that cache lives and how large
// a prompt may be. The planner needs these to tell whether a cut pays, and the accounts to give a saving in dollars.
// The figures are in prices.json, and the user's settings can add models or correct them.
package prices

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/plan"
)

// Row sets a part of a model's pricing. A zero field is left to a row with a shorter name, and then to the built-in table.
type Row struct {
	Window     int64   `json:"window_tokens,omitzero"`
	Read       float64 `json:"cache_read_price,omitzero"`
	Write      float64 `json:"cache_write_price,omitzero"`
	LifeMS     int64   `json:"cache_life_ms,omitzero"`
	LongWrite  float64 `json:"long_cache_write_price,omitzero"`
	LongLifeMS int64   `json:"long_cache_life_ms,omitzero"`
	// A prompt of more than StepTokens costs StepMultiple times as much, all of it.
	StepTokens   int64   `json:"price_step_tokens,omitzero"`
	StepMultiple float64 `json:"price_step_multiple,omitzero"`
	// StepOutputMultiple is the same for the output of such a prompt.
	StepOutputMultiple float64 `json:"price_step_output_multiple,omitzero"`
	// InputUSD and OutputUSD are dollars for a million tokens, and Fast what fast service multiplies them by.
	InputUSD  float64 `json:"input_price_usd,omitzero"`
	OutputUSD float64 `json:"output_price_usd,omitzero"`
	Fast      float64 `json:"fast_price_multiple,omitzero"`
}

// week is in milliseconds.
const week = 7 * 24 * 60 * 60_000

// Range describes the tables that [Table.Valid] accepts.
const Range = "tables named for the start of a model's name, with any of window_tokens (from 1024), cache_read_price (above 0, to 1), " +
	"cache_write_price and long_cache_write_price (1 to 100), cache_life_ms and long_cache_life_ms (from 1 to a week), " +
	"price_step_tokens (from 1024), price_step_multiple, price_step_output_multiple and fast_price_multiple (1 to 100), " +
	"and input_price_usd and output_price_usd (above 0, to 10000)"

// Table holds rows by the start of a model's name. It lies over the built-in table, so nil is that table alone.
type Table map[string]Row

// Valid reports whether every value that is set lies in [Range].
func (t Table) Valid() bool {
	for _, r := range t {
		if !r.valid() {
			return false
		}
	}
	return true
}

func (r Row) valid() bool {
	sizes := unsetOrSize(r.Window) && unsetOrSize(r.StepTokens)
	prices := unsetOrIn(r.Read, 0, 1) && unsetOrIn(r.Write, 1, 100) && unsetOrIn(r.LongWrite, 1, 100) && unsetOrIn(r.StepMultiple, 1, 100)
	lives := unsetOrIn(r.LifeMS, 1, week) && unsetOrIn(r.LongLifeMS, 1, week)
	multiples := unsetOrIn(r.StepOutputMultiple, 1, 100) && unsetOrIn(r.Fast, 1, 100)
	dollars := unsetOrIn(r.InputUSD, 0, 10_000) && unsetOrIn(r.OutputUSD, 0, 10_000)
	return sizes && prices && lives && multiples && dollars
}

func unsetOrSize(tokens int64) bool { return tokens == 0 || limits.FloorValid(tokens) }

func unsetOrIn[T int64 | float64](value, least, most T) bool {
	return value == 0 || value >= least && value <= most
}

// For returns the pricing of a use of a model.
func (t Table) For(use Use) plan.ModelPricing {
	pricing := use.listed()
	use.adjust(&pricing)
	for _, row := range t.rowsOf(use.Model) {
		row.over(&pricing)
	}
	return pricing
}

// rowsOf returns the rows that name a model, the shortest name first. A gateway's prefix, as in
// "anthropic/claude-opus-5-5", is ignored, and its "claude-opus-5.5" is that model too.
func (t Table) rowsOf(model string) []Row {
	var rows []Row
	model = strings.ToLower(model)
	for _, name := range slices.Sorted(maps.Keys(t)) {
		if row := strings.ToLower(name); names(row, model) || names(row, dottedClaude.ReplaceAllString(model, "$1-$2")) {
			rows = append(rows, t[name])
		}
	}
	return rows
}

var dottedClaude = regexp.MustCompile(`(claude-[a-z]+-\d+)\.(\d)`)

// names reports whether a row's name starts the model's, or the part of it after a gateway's prefix.
func names(row, model string) bool {
	return strings.HasPrefix(model, row) || strings.Contains(model, "/"+row) || strings.Contains(model, "."+row)
}

func (r Row) over(pricing *plan.ModelPricing) {
	set(&pricing.Window, r.Window)
	set(&pricing.Read, r.Read)
	set(&pricing.Step.Above, r.StepTokens)
	set(&pricing.Step.Multiple, r.StepMultiple)
	set(&pricing.Short.Write, r.Write)
	set(&pricing.Short.Life, time.Duration(r.LifeMS)*time.Millisecond)
	set(&pricing.Long.Write, r.LongWrite)
	set(&pricing.Long.Life, time.Duration(r.LongLifeMS)*time.Millisecond)
}

func set[T comparable](field *T, value T) {
	if zero := *new(T); value != zero {
		*field = value
	}
}
