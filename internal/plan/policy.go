// Package plan decides which old tool results to replace by markers, and when.
//
// A smaller prompt is not always a cheaper one. Providers cache the start of a prompt, and an edit makes them charge
// for everything after it again. So for a live conversation [Live] weighs what stale output costs on each request against
// what a cut costs once. For a saved session the user has asked for the cut, and [Saved] and [Rule] only choose the results.
//
// The package is pure: it sees sizes and positions, and no files, network, clock or provider names.
package plan

import "time"

// Strategy names a way to choose edits.
type Strategy string

// The strategies.
const (
	Auto   Strategy = "auto"
	Elide  Strategy = "elide"
	Server Strategy = "server"
	Native Strategy = "native"
)

// MidTurn says whether a live cut that only saves money may come between a tool call and a person's next prompt.
type MidTurn uint8

// The choices.
const (
	// InLongTurns allows one in a long turn, unless it would cost the model its thinking.
	InLongTurns MidTurn = iota
	InAnyTurn
	InNoTurn
)

// Policy holds the settings that a plan depends on. Sizes are in tokens.
type Policy struct {
	Enabled    bool
	Strategy   Strategy
	Trigger    int64
	Floor      int64
	MinSavings int64
	// KeepRecent is how many of the newest results always stay.
	KeepRecent int
	// MinInterval is the least time between two live cuts that size does not force.
	MinInterval time.Duration
	MidTurn     MidTurn
	// Ceiling, unless it is 0, is the size that a full window needs the prompt to come under. Only for that may
	// auto take lasting results. It is no setting.
	Ceiling int64
	// Protect names tools, or path globs, whose results are never elided.
	Protect []string
}

// Default returns the policy that holds when nothing is set.
func Default() Policy {
	return Policy{
		Enabled:     true,
		Strategy:    Auto,
		Trigger:     250_000,
		Floor:       40_000,
		MinSavings:  4_096,
		KeepRecent:  8,
		MinInterval: 5 * time.Minute,
	}
}
