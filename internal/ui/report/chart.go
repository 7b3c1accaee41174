package report

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// chart is the timeline as geometry. Every position is a percentage of the plot, from its top left.
// Each request takes an equal step, so that a night's pause takes no room.
type chart struct {
	// Recorded and Auto are the points of two stepped lines.
	Recorded, Auto string
	Levels, Times  []mark
	Compactions    []mark
	Cuts           []mark
	// Window is set if the window is low enough to be in the plot.
	Window *mark
	// Readouts describe each request, for the pointer.
	Readouts []string
}

type mark struct {
	X, Y  float64
	Label string
}

func (r *Report) chart() *chart {
	requests := r.Timeline.Requests
	if len(requests) == 0 {
		return nil
	}
	highest := r.Timeline.Recorded.Peak
	if r.Window/3*2 < highest {
		highest = max(highest, r.Window)
	}
	step, top := axis(highest)
	x := func(i int) float64 { return round(100 * float64(i) / float64(len(requests))) }
	y := func(tokens int64) float64 { return round(100 - 100*float64(tokens)/top) }
	c := &chart{Times: timeMarks(requests, x)}
	for level := 0.0; level <= top; level += step {
		c.Levels = append(c.Levels, mark{Y: round(100 - 100*level/top), Label: termtext.Count(int64(level))})
	}
	if r.Window > 0 && y(r.Window) >= 0 {
		c.Window = &mark{Y: y(r.Window), Label: termtext.Count(r.Window) + " window"}
	}
	var recorded, auto strings.Builder
	for i, request := range requests {
		fmt.Fprintf(&recorded, "%g,%[3]g %[2]g,%[3]g ", x(i), x(i+1), y(request.Recorded))
		fmt.Fprintf(&auto, "%g,%[3]g %[2]g,%[3]g ", x(i), x(i+1), y(request.Auto))
		c.Readouts = append(c.Readouts, readout(i, request))
		if request.Compacted {
			c.Compactions = append(c.Compactions, mark{X: x(i)})
		}
	}
	if r.Timeline.EndsCompacted {
		c.Compactions = append(c.Compactions, mark{X: x(len(requests))})
	}
	for _, cut := range r.Timeline.Cuts {
		c.Cuts = append(c.Cuts, mark{X: x(cut.Request), Y: y(cut.Before)})
		c.Readouts[cut.Request] += " · " + termtext.Plural(len(cut.Calls), "result") + " cut"
	}
	c.Recorded = recorded.String()
	c.Auto = auto.String()
	return c
}

func round(position float64) float64 { return math.Round(position*1000) / 1000 }

// axis returns a round step, and the first multiple of it that holds highest, in five steps at most.
func axis(highest int64) (step, top float64) {
	const steps = 5
	size := float64(max(highest, steps))
	unit := math.Pow(10, math.Floor(math.Log10(size/steps)))
	for _, multiple := range []float64{1, 2, 5, 10} {
		step = multiple * unit
		if step*steps >= size {
			break
		}
	}
	return step, math.Ceil(size/step) * step
}

const clock = "15:04"

// timeMarks labels a few requests with their time, and with their day if there is more than one.
func timeMarks(requests []Request, x func(int) float64) []mark {
	layout := clock
	if requests[0].At.Format(time.DateOnly) != requests[len(requests)-1].At.Format(time.DateOnly) {
		layout = "Jan 2 " + clock
	}
	marks := make([]mark, min(6, len(requests)))
	for n := range marks {
		i := n * len(requests) / len(marks)
		marks[n] = mark{X: x(i), Label: requests[i].At.Format(layout)}
		if requests[i].At.IsZero() {
			marks[n].Label = fmt.Sprint("#", i+1)
		}
	}
	return marks
}

func readout(i int, request Request) string {
	text := fmt.Sprint("Request ", i+1)
	if !request.At.IsZero() {
		text += " · " + request.At.Format(time.DateOnly+" "+clock)
	}
	text += " · recorded " + termtext.Count(request.Recorded) + " · auto " + termtext.Count(request.Auto)
	if request.Compacted {
		text += " · after a compaction"
	}
	return text
}
