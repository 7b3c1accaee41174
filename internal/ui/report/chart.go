package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/gobstopper/gobstopper/internal/live/replay"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
	"github.com/gobstopper/gobstopper/internal/ui/webpage"
)

// chart is the timeline as geometry. Each request takes an equal step, so that a night's pause takes no room.
type chart struct {
	webpage.Chart
	// Recorded and Auto are the points of two stepped lines.
	Recorded, Auto string
	// Compactions are positions across the plot.
	Compactions []float64
	Cuts        []cutMark
	// Window is set if the window is low enough to be in the plot.
	Window *webpage.Level
}

// cutMark is a cut's circle in the plot, and its line in the list of cuts.
type cutMark struct {
	X, Y             float64
	Request          int
	When, Sizes, Why string
}

func (r *Report) chart() *chart {
	requests := r.Timeline.Requests
	if len(requests) == 0 {
		return nil
	}
	axis := webpage.NewAxis(0, float64(r.chartHeight()), 1)
	x := func(i int) float64 { return webpage.Percent(float64(i), float64(len(requests))) }
	y := func(tokens int64) float64 { return axis.Y(float64(tokens)) }
	c := &chart{Chart: webpage.Chart{
		Label:   "Tokens in each request",
		Caption: r.Timeline.caption(),
		Levels:  axis.Levels(func(tokens float64) string { return termtext.Count(int64(tokens)) }),
		Ticks:   timeTicks(requests, x),
	}}
	if r.Window > 0 && y(r.Window) >= 0 {
		c.Window = &webpage.Level{Y: y(r.Window), Label: termtext.Count(r.Window) + " window"}
	}
	var recorded, auto strings.Builder
	for i, request := range requests {
		fmt.Fprintf(&recorded, "%g,%[3]g %[2]g,%[3]g ", x(i), x(i+1), y(request.Recorded))
		fmt.Fprintf(&auto, "%g,%[3]g %[2]g,%[3]g ", x(i), x(i+1), y(request.Auto))
		c.Readouts = append(c.Readouts, readout(i, request))
		if request.Compacted {
			c.Compactions = append(c.Compactions, x(i))
		}
	}
	c.Recorded = recorded.String()
	c.Auto = auto.String()
	if r.Timeline.EndsCompacted {
		c.Compactions = append(c.Compactions, x(len(requests)))
	}
	for n, cut := range r.Timeline.Cuts {
		mark := newCutMark(cut, x(cut.Request), y(cut.Before))
		c.Cuts = append(c.Cuts, mark)
		c.Readouts[cut.Request] += fmt.Sprintf(" · cut %d: %s, %s", n+1, mark.Sizes, mark.Why)
	}
	return c
}

// chartHeight is the largest size that the plot must hold. That includes the window, once a request has come near it.
func (r *Report) chartHeight() int64 {
	var highest int64
	for _, request := range r.Timeline.Requests {
		highest = max(highest, request.Recorded, request.Auto)
	}
	if r.Window/3*2 < highest {
		return max(highest, r.Window)
	}
	return highest
}

func (t *Timeline) caption() string {
	text := t.history() + ". Times are UTC. Point, tap or use ← → to read a request"
	if len(t.Cuts) > 0 {
		text += "; Page Up and Page Down go from cut to cut"
	}
	return text + "."
}

func newCutMark(cut replay.Cut, x, y float64) cutMark {
	return cutMark{
		X: x, Y: y, Request: cut.Request,
		When:  when(cut.Request, cut.At),
		Sizes: termtext.Count(cut.Before) + " → " + termtext.Count(cut.After),
		Why:   termtext.Plural(len(cut.Calls), "result") + ": " + termtext.Line(cut.Reason),
	}
}

const clock = "15:04"

// timeTicks labels a few requests with their time, and with their day if there is more than one.
func timeTicks(requests []Request, x func(int) float64) []webpage.Tick {
	day := func(request Request) string { return request.At.UTC().Format(time.DateOnly) }
	severalDays := day(requests[0]) != day(requests[len(requests)-1])
	var ticks []webpage.Tick
	for _, i := range webpage.TickSteps(len(requests)) {
		at := requests[i].At.UTC()
		tick := webpage.Tick{X: x(i), Label: at.Format(clock)}
		switch {
		case at.IsZero():
			tick.Label = fmt.Sprint("#", i+1)
		case severalDays:
			tick.Second = at.Format("Jan 2")
		}
		ticks = append(ticks, tick)
	}
	return ticks
}

// when names the request at position i, with its time if that was recorded.
func when(i int, at time.Time) string {
	text := fmt.Sprint("Request ", i+1)
	if !at.IsZero() {
		text += " · " + at.UTC().Format(time.DateOnly+" "+clock)
	}
	return text
}

func readout(i int, request Request) string {
	text := when(i, request.At) + " · recorded " + termtext.Count(request.Recorded) + " · auto " + termtext.Count(request.Auto)
	if request.Compacted {
		text += " · after a compaction"
	}
	return text
}
