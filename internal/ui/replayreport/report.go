// Package replayreport gathers the replays of some sessions, and shows them to a person.
package replayreport

import (
	"cmp"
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

	// missing has the settings that each unpriced model lacks.
	missing map[string][]string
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

	// obstacle is the kind of the reason, as words that follow "sessions that".
	obstacle string
	remedy   replay.Remedy
}

var obstacles = map[plan.Advice]string{
	plan.LowerTrigger:     "never passed the trigger",
	plan.LowerFloor:       "never passed the floor",
	plan.UseNative:        "had no old output that may be cut",
	plan.LowerMinSavings:  "had too little to cut",
	plan.GoOn:             "ended before a cut would have paid",
	plan.LowerMinInterval: "had to wait between cuts",
	plan.AllowMidTurn:     "had enough to cut only in the middle of a turn",
}

func newNoCut(result replay.Result) NoCut {
	if result.Requests == 0 || len(result.Cuts) > 0 {
		return NoCut{}
	}
	noCut := NoCut{
		Reason:   cmp.Or(result.NoCut.Reason, "there was no earlier request"),
		obstacle: cmp.Or(obstacles[result.NoCut.Advice], obstacles[plan.UseNative]), remedy: result.Remedy,
	}
	switch remedy := result.Remedy; {
	case remedy.Flags == "":
		noCut.Advice = "No lower floor, minimum or trigger gives one: it takes more old tool output."
	case remedy.Saves:
		noCut.Advice = "`" + remedy.Flags + "` gives a cut that saves."
	default:
		noCut.Advice = "`" + remedy.Flags + "` gives a cut, but at a loss: it takes a longer session."
	}
	return noCut
}

// New returns an empty report.
func New() *Report {
	return &Report{Assumptions: assumptions, Sessions: []Session{}, UnpricedModels: []string{}, LeftOut: []string{}, missing: map[string][]string{}}
}

// Count gives a session its figures, and adds to the total what no session before it had.
func (r *Report) Count(s *Session, recording *replay.Recording, result replay.Result) {
	s.Comparison = result.Comparison
	s.Repeated = result.Requests - result.Unseen.Requests
	s.Cuts = result.Cuts
	s.NoCut = newNoCut(result)
	s.Notices = append([]string{}, recording.Notices...)
	r.Total.Add(result.Unseen)
	for model, missing := range recording.Unpriced {
		r.missing[model] = missing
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
