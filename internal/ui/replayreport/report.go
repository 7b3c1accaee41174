// Package replayreport gathers the replays of some sessions, and shows them to a person.
package replayreport

import (
	"fmt"
	"slices"

	"github.com/gobstopper/gobstopper/internal/live/replay"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

const assumptions = "Estimates: the agent acts as recorded, but fetches an output again before each edit that a cut left blind. " +
	"Dollars are at standard API prices. The input's cost counts a token by its price in the cache."

// Report is what `replay` prints. Its JSON is a released interface.
type Report struct {
	Assumptions string    `json:"assumptions"`
	Sessions    []Session `json:"sessions"`
	// Total counts a request once, however many forks and copies have it.
	Total replay.Comparison `json:"total"`
	// UnpricedModels are those that the dollars leave out.
	UnpricedModels []string `json:"unpriced_models"`
	// LeftOut has an error for each session that could not be read.
	LeftOut []string `json:"left_out"`
}

// Session is one session as a whole, as it would be replayed alone.
type Session struct {
	ID     string `json:"id"`
	Client string `json:"client"`
	Path   string `json:"path"`
	Title  string `json:"title"`
	// Proxied is set if a proxy did cut it. It is then replayed from an estimate of its requests without those cuts.
	Proxied bool `json:"proxied"`
	replay.Comparison
	// Repeated counts its requests that the total has from another session.
	Repeated int          `json:"repeated_requests"`
	Cuts     []replay.Cut `json:"cuts"`
	NoCut    NoCut        `json:"no_cut,omitzero"`
	Notices  []string     `json:"notices"`
}

// NoCut says why a session with requests got no cut, and what would change that.
type NoCut struct {
	Reason string `json:"reason"`
	Advice string `json:"advice"`

	kind plan.Advice
}

// obstacle words one kind of reason for no cut.
type obstacle struct{ summary, advice string }

var obstacles = map[plan.Advice]obstacle{
	plan.LowerTrigger:     {"never passed the trigger", "A lower --trigger, or --strategy auto, would cut sooner."},
	plan.LowerFloor:       {"never passed the floor", "A lower --floor would cut sooner."},
	plan.UseNative:        {"had no old output that may be cut", "It takes more tool output: no setting cuts the newest or the smallest."},
	plan.LowerMinSavings:  {"had too little to cut", "A lower --min-savings or --floor would allow a cut."},
	plan.GoOn:             {"ended before a cut would have paid", "A longer session would get one. A lower --trigger forces one, perhaps at a loss."},
	plan.LowerMinInterval: {"had to wait between cuts", "A lower min_interval_ms in the settings would allow a cut."},
	plan.AllowMidTurn:     {"had enough to cut only in the middle of a turn", "--mid-turn allows a cut there."},
}

// New returns an empty report.
func New() *Report {
	return &Report{Assumptions: assumptions, Sessions: []Session{}, UnpricedModels: []string{}, LeftOut: []string{}}
}

// Count gives a session its figures, and adds to the total what no session before it had.
func (r *Report) Count(s *Session, recording *replay.Recording, result replay.Result) {
	s.Comparison = result.Comparison
	s.Repeated = result.Requests - result.Unseen.Requests
	s.Cuts = result.Cuts
	s.NoCut = NoCut{Reason: result.NoCut.Reason, Advice: obstacles[result.NoCut.Advice].advice, kind: result.NoCut.Advice}
	s.Notices = append([]string{}, recording.Notices...)
	r.Total.Add(result.Unseen)
	for _, model := range recording.Unpriced {
		if i, known := slices.BinarySearch(r.UnpricedModels, model); !known && model != "" {
			r.UnpricedModels = slices.Insert(r.UnpricedModels, i, model)
		}
	}
}

// Warnings has a line for each kind of trouble, however many sessions have it.
func (r *Report) Warnings() []string {
	var kinds []string
	paths := map[string][]string{}
	for _, s := range r.Sessions {
		for _, text := range s.Notices {
			if paths[text] == nil {
				kinds = append(kinds, text)
			}
			paths[text] = append(paths[text], s.Path)
		}
	}
	var warnings []string
	for _, text := range kinds {
		if n := len(paths[text]); n > 1 {
			warnings = append(warnings, fmt.Sprintf("In %d sessions (--json names them) %s.", n, text))
		} else {
			warnings = append(warnings, paths[text][0]+": "+text)
		}
	}
	if len(r.LeftOut) == 0 {
		return warnings
	}
	leftOut := "warning: left out: " + r.LeftOut[0]
	if more := len(r.LeftOut) - 1; more > 0 {
		leftOut += "; and " + termtext.Plural(more, "more session") + " (--json names them)"
	}
	return append(warnings, leftOut)
}
