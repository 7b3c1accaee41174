package webpage

import "math"

// Chart is what every chart has: axes, and a row of equal steps that a reader can point at, such as requests or days.
// A page embeds it in a type of its own, which its "drawing" template draws.
// Every position is a percentage of the plot, from its top left.
type Chart struct {
	// Label says what the chart shows, for a screen reader.
	Label string
	// Caption stands below the chart while no step is pointed at.
	Caption string
	// Readouts describe each step, from the left.
	Readouts []string
	Levels   []Level
	Ticks    []Tick
}

// Level is a labelled line across the plot.
type Level struct {
	Y     float64
	Label string
}

// Tick is a label below the plot, in one line or two. A line of more than seven characters may touch the next on a phone.
type Tick struct {
	X             float64
	Label, Second string
}

// TickSteps chooses the steps that get a tick: six at most, at equal distances, and none so near the end that its label
// has no room. A narrow page shows every other one.
func TickSteps(steps int) []int {
	const most = 6
	distance := (steps + most - 1) / most
	var ticks []int
	for step := 0; step < steps-distance/2; step += distance {
		ticks = append(ticks, step)
	}
	return ticks
}

// Percent is part as a percentage of whole, to three decimals, which is finer than any screen.
func Percent(part, whole float64) float64 { return math.Round(100_000*part/whole) / 1000 }

// Axis is a vertical scale that holds zero, in round intervals.
type Axis struct {
	// Interval is the distance between two levels.
	Interval float64
	// below and above count the intervals on each side of zero.
	below, above int
}

// NewAxis returns an axis that reaches from lowest to highest in about five intervals, none smaller than finest.
func NewAxis(lowest, highest, finest float64) Axis {
	const intervals = 5
	lowest = min(lowest, 0)
	highest = max(highest, 0)
	least := max((highest-lowest)/intervals, finest)
	unit := math.Pow(10, math.Floor(math.Log10(least)))
	var a Axis
	for _, multiple := range []float64{1, 2, 5, 10} {
		a.Interval = multiple * unit
		if a.Interval >= least {
			break
		}
	}
	a.below = int(math.Ceil(-lowest / a.Interval))
	a.above = int(math.Ceil(highest / a.Interval))
	if a.below+a.above == 0 {
		a.above = 1
	}
	return a
}

// Y is the position of a value. It is negative for one that lies above the plot.
func (a Axis) Y(value float64) float64 {
	return Percent(float64(a.above)-value/a.Interval, float64(a.below+a.above))
}

// Levels returns a line for each interval, from the bottom.
func (a Axis) Levels(label func(value float64) string) []Level {
	var levels []Level
	for n := -a.below; n <= a.above; n++ {
		value := float64(n) * a.Interval
		levels = append(levels, Level{a.Y(value), label(value)})
	}
	return levels
}
