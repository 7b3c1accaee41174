package report

import (
	"fmt"
	"slices"

	"github.com/gobstopper/gobstopper/internal/ui/nextstep"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// Situation is what the next steps depend on besides the figures: how the report was asked for, and how the client is set up.
type Situation struct {
	// Apply is the command line that makes the report's plan. It is nil if no client would resume the copy.
	Apply []string
	// Judged is set if that command asks a judge, which the report did not.
	Judged bool
	// MinSavings is the least saving for which a cut is made.
	MinSavings int64
	// Live is nil for a client that can't be turned on.
	Live *LiveSetup
}

// LiveSetup is what it takes to get the live cuts that the report shows.
type LiveSetup struct {
	// Title is the client's name for a person.
	Title string
	// On is the command line that turns the client on. It is nil if the client is on already, with a proxy.
	On []string
	// Settings are the lines that SettingsFile needs for the proxy to cut as the report assumed, if any.
	Settings, SettingsFile string
}

// Advise fills in the next steps. It gives only those that would help, by the report's own figures.
func (r *Report) Advise(s Situation) {
	r.Next = slices.Concat(r.applySteps(s), r.liveSteps(s.Live))
	if len(r.Next) == 0 {
		r.Next = []nextstep.Step{{Purpose: r.whyNoStep(s)}}
	}
}

func (r *Report) applySteps(s Situation) []nextstep.Step {
	if s.Apply == nil || !r.copyWouldHelp(s.MinSavings) {
		return nil
	}
	size := termtext.Count(r.Plan.After) + " tokens"
	if s.Judged {
		size += ", or more if your judge keeps some results"
	}
	return []nextstep.Step{{Purpose: "To go on with this session in a copy of about " + size + ":", Copy: termtext.Command(s.Apply...)}}
}

func (r *Report) liveSteps(live *LiveSetup) []nextstep.Step {
	if live == nil || !r.proxyWouldHelp() {
		return nil
	}
	var steps []nextstep.Step
	if live.On != nil {
		steps = append(steps, nextstep.Step{
			Purpose: fmt.Sprintf("To have %s sessions cut live from now on:", live.Title),
			Copy:    termtext.Command(live.On...),
		})
	}
	if live.Settings != "" && r.Proxy == nil { // a proxied session's figures are not auto's
		steps = append(steps, nextstep.Step{
			Purpose: fmt.Sprintf("The live figures assume settings that the proxy takes only from %s. Set them there:", live.SettingsFile),
			Copy:    live.Settings,
		})
	}
	return steps
}

// copyWouldHelp sets the copy against the prompt as it is being sent. The plan's own saving leaves live cuts out of account.
func (r *Report) copyWouldHelp(minSavings int64) bool {
	saving := r.Plan.Live - r.Plan.After
	return r.Plan.Elided > 0 && saving > 0 && (!r.isCutLive() || saving >= minSavings)
}

// proxyWouldHelp is true of a session whose live cuts would have paid, and of one that has left the proxy that cut it.
func (r *Report) proxyWouldHelp() bool {
	if r.Proxy != nil {
		return r.Proxy.Results > 0 && !r.Proxy.InForce
	}
	return len(r.Timeline.Cuts) > 0 && r.Timeline.Auto.NetCost < r.Timeline.Recorded.Cost
}

func (r *Report) whyNoStep(s Situation) string {
	aboutCopy := "a copy would be no smaller"
	switch {
	case s.Apply == nil:
		aboutCopy = "no client would resume a copy"
	case r.Plan.Elided > 0 && r.Plan.After < r.Plan.Live:
		aboutCopy = "a copy would save too little"
	}
	aboutLive := "live cuts would have saved nothing"
	if r.Copy {
		aboutLive += " more"
	}
	switch {
	case s.Live == nil:
		aboutLive = "this client can't be cut live"
	case r.Proxy != nil && s.Live.On != nil:
		aboutLive = "the proxy has already cut this session"
	case s.Live.On == nil:
		aboutLive = s.Live.Title + " is already on"
	}
	return "There is nothing to run: " + aboutCopy + ", and " + aboutLive + "."
}
