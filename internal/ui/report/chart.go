package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/gobstopper/gobstopper/internal/ui/termtext"
	"github.com/gobstopper/gobstopper/internal/ui/webpage"
)

// chart is the timeline as geometry. Each request takes an equal step, so that a night's pause takes no room.
type chart struct {
	webpage.Chart
	// Proxied is set if the chart shows the cuts that a proxy made, and not those that auto would have made.
	Proxied bool
	// Uncut and Cut are the points of two stepped lines.
	Uncut, Cut string
	// Compactions are positions across the plot.
	Compactions []float64
	Cuts        []cutMark
	// Window is set if the window is low enough to be in the plot.
	Window *webpage.Level
}

func (r *Report) chart() *chart {
	requests := r.Timeline.Requests
	if len(requests) == 0 {
		return nil
	}
	axis := webpage.NewAxis(0, float64(r.chartHeight()), 1)
	x := func(i int) float64 { return webpage.Percent(float64(i), float64(len(requests))) }
	y := func(tokens int64) float64 { return axis.Y(float64(tokens)) }
	cuts := r.cutMarks()
	c := &chart{Proxied: r.Proxy != nil, Chart: webpage.Chart{
		Label:   "Tokens in each request",
		Caption: r.Timeline.caption(len(cuts)),
		Levels:  axis.Levels(func(tokens float64) string { return termtext.Count(int64(tokens)) }),
		Ticks:   timeTicks(requests, x),
	}}
	if r.Window > 0 && y(r.Window) >= 0 {
		c.Window = &webpage.Level{Y: y(r.Window), Label: termtext.Count(r.Window) + " window"}
	}
	var uncut, cut strings.Builder
	for i, request := range requests {
		fmt.Fprintf(&uncut, "%g,%[3]g %[2]g,%[3]g ", x(i), x(i+1), y(request.Recorded))
		fmt.Fprintf(&cut, "%g,%[3]g %[2]g,%[3]g ", x(i), x(i+1), y(r.withCuts(request)))
		c.Readouts = append(c.Readouts, r.readout(i))
		if request.Compacted {
			c.Compactions = append(c.Compactions, x(i))
		}
	}
	c.Uncut = uncut.String()
	c.Cut = cut.String()
	if r.Timeline.EndsCompacted {
		c.Compactions = append(c.Compactions, x(len(requests)))
	}
	for n, mark := range cuts {
		mark.X = x(mark.Request)
		mark.Y = y(mark.before)
		c.Cuts = append(c.Cuts, mark)
		c.Readouts[mark.Request] += fmt.Sprintf(" · cut %d: %s, %s", n+1, mark.Sizes(), mark.What)
	}
	return c
}

// withCuts is a request's size on the lower line.
func (r *Report) withCuts(request Request) int64 {
	if r.Proxy != nil {
		return request.Sent
	}
	return request.Auto
}

// chartHeight is the largest size that the plot must hold. That includes the window, once a request has come near it.
func (r *Report) chartHeight() int64 {
	var highest int64
	for _, request := range r.Timeline.Requests {
		highest = max(highest, request.Recorded, r.withCuts(request))
	}
	if r.Window/3*2 < highest {
		return max(highest, r.Window)
	}
	return highest
}

func (t *Timeline) caption(cuts int) string {
	text := t.history() + ". Times are UTC. Point, tap or use ← → to read a request"
	if cuts > 0 {
		text += "; Page Up and Page Down go from cut to cut"
	}
	return text + "."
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

func (r *Report) readout(i int) string {
	request := r.Timeline.Requests[i]
	sizes := "recorded " + termtext.Count(request.Recorded) + " · auto " + termtext.Count(request.Auto)
	if r.Proxy != nil {
		sizes = "sent " + termtext.Count(request.Sent) + " · uncut about " + termtext.Count(request.Recorded)
	}
	text := when(i, request.At) + " · " + sizes
	if request.Compacted {
		text += " · after a compaction"
	}
	return text
}
