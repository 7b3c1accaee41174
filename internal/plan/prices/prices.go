// Package prices knows, for each model, what its prompt cache costs, how long that cache lives and how large a prompt
// may be. The planner needs these to tell whether a cut pays. The user's settings can add models or correct the figures.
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

// Row sets a part of a model's pricing. A zero field is left to a row with a shorter name.
type Row struct {
	Window     int64   `json:"window_tokens,omitzero"`
	Read       float64 `json:"cache_read_price,omitzero"`
	Write      float64 `json:"cache_write_price,omitzero"`
	LifeMS     int64   `json:"cache_life_ms,omitzero"`
	LongWrite  float64 `json:"long_cache_write_price,omitzero"`
	LongLifeMS int64   `json:"long_cache_life_ms,omitzero"`
}

// Times, in milliseconds.
const (
	minute = 60_000
	hour   = 60 * minute
	week   = 7 * 24 * hour
)

// Range describes the tables that [Table.Valid] accepts.
const Range = "tables named for the start of a model's name, with any of window_tokens (from 1024), cache_read_price (above 0, to 1), " +
	"cache_write_price and long_cache_write_price (1 to 100), cache_life_ms and long_cache_life_ms (from 1 to a week)"

// Table holds rows by the start of a model's name. It lies over the built-in table, so nil is that table alone.
type Table map[string]Row

// builtIn holds the providers' published figures. A model that no row names gets the dearer of the
// usual prices and the longer of the usual lives, so that a doubt delays a cut and never hastens it.
var builtIn = Table{
	"": {Read: 0.1, Write: 1.25, LifeMS: 30 * minute, LongWrite: 2, LongLifeMS: hour},

	"claude-":           {Window: 1_000_000, LifeMS: 5 * minute},
	"claude-3":          {Window: 200_000},
	"claude-haiku-4":    {Window: 200_000},
	"claude-sonnet-4":   {Window: 200_000},
	"claude-opus-4":     {Window: 200_000},
	"claude-sonnet-4-6": {Window: 1_000_000},
	"claude-opus-4-6":   {Window: 1_000_000},
	"claude-opus-4-7":   {Window: 1_000_000},
	"claude-opus-4-8":   {Window: 1_000_000},
	"claude-opus-5-5":   {Read: 0.05},
	"claude-sonnet-5-5": {Read: 0.05},
	"claude-fable-5-1":  {Read: 0.025},
	"claude-fable-5-2":  {Read: 0.025},
	"claude-mythos-5-1": {Read: 0.025},
	"claude-mythos-5-2": {Read: 0.025},

	"gpt-":    {Window: 272_000, LongWrite: 2.5, LongLifeMS: 12 * hour},
	"gpt-4":   {Window: 128_000, Read: 0.5, Write: 1, LifeMS: 10 * minute, LongWrite: 1},
	"gpt-4.1": {Window: 1_000_000, Read: 0.25},
	"gpt-5":   {Write: 1, LifeMS: 10 * minute, LongWrite: 1},
	"gpt-5.5": {LifeMS: 30 * minute},
	"gpt-5.6": paidWrites,
	"gpt-5.7": paidWrites,
	"gpt-5.8": paidWrites,
	"gpt-5.9": paidWrites,

	"gpt-6.1-sol": {Read: 0.05},
	"gpt-6.2":     {Read: 0.05},
	"gpt-6.3":     {Read: 0.05},
}

// paidWrites is OpenAI's cache from GPT-5.6 on.
var paidWrites = Row{Write: 1.25, LifeMS: 30 * minute, LongWrite: 2.5}

// Valid reports whether every value that is set lies in [Range].
func (t Table) Valid() bool {
	for _, r := range t {
		if r.Window != 0 && !limits.FloorValid(r.Window) || !unsetOrIn(r.Read, 0, 1) || !unsetOrIn(r.Write, 1, 100) ||
			!unsetOrIn(r.LongWrite, 1, 100) || !unsetOrIn(r.LifeMS, 1, week) || !unsetOrIn(r.LongLifeMS, 1, week) {
			return false
		}
	}
	return true
}

func unsetOrIn[T int64 | float64](value, least, most T) bool {
	return value == 0 || value >= least && value <= most
}

// For returns a model's pricing. A gateway's prefix, as in "anthropic/claude-opus-5-5", is ignored,
// and its "claude-opus-5.5" is that model too.
func (t Table) For(model string) plan.ModelPricing {
	var pricing plan.ModelPricing
	model = strings.ToLower(model)
	dashed := dottedClaude.ReplaceAllString(model, "$1-$2")
	for _, table := range []Table{builtIn, t} {
		for _, name := range slices.Sorted(maps.Keys(table)) {
			if row := strings.ToLower(name); names(row, model) || names(row, dashed) {
				table[name].over(&pricing)
			}
		}
	}
	return pricing
}

var dottedClaude = regexp.MustCompile(`(claude-[a-z]+-\d+)\.(\d)`)

// names reports whether a row's name starts the model's, or the part of it after a gateway's prefix.
func names(row, model string) bool {
	return strings.HasPrefix(model, row) || strings.Contains(model, "/"+row) || strings.Contains(model, "."+row)
}

func (r Row) over(pricing *plan.ModelPricing) {
	set(&pricing.Window, r.Window)
	set(&pricing.Read, r.Read)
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
