package savingsreport

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gobstopper/gobstopper/internal/savings"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
	"github.com/gobstopper/gobstopper/internal/ui/webpage"
)

// dayChart is each day's net saving as a bar: up from the axis for a saving, and down for a loss.
type dayChart struct {
	webpage.Chart
	// Zero is the position of the axis.
	Zero float64
	Bars []dayBar
}

type dayBar struct {
	X, Y, Width, Height float64
	Loss                bool
}

// measure is what the bars are of.
type measure struct {
	title string
	of    func(savings.Figures) float64
	// finest is the least distance between two levels, and label writes a level's size.
	finest float64
	label  func(size float64) string
}

// measureFor is dollars, or tokens if nothing has a price.
func measureFor(total savings.Figures) measure {
	if total.SavedUSD == nil {
		return measure{
			title:  "Input tokens saved by day, estimated",
			of:     func(f savings.Figures) float64 { return float64(f.SavedTokens) },
			finest: 1,
			label:  func(tokens float64) string { return termtext.Count(int64(tokens)) },
		}
	}
	return measure{
		title: "Net saving by day" + atAPIPrices(total) + ", estimated",
		of: func(f savings.Figures) float64 {
			if f.SavedUSD == nil {
				return 0
			}
			return *f.SavedUSD
		},
		finest: 0.01,
		label:  func(dollars float64) string { return strings.TrimSuffix(termtext.Dollars(dollars), ".00") },
	}
}

// level labels a value that may be negative.
func (m measure) level(value float64) string {
	if value < 0 {
		return "−" + m.label(-value)
	}
	return m.label(value)
}

// newDayChart needs a report with at least one day.
func newDayChart(r *savings.Report) *dayChart {
	m := measureFor(r.Total)
	days := calendar(r.Days)
	values := make([]float64, len(days))
	for i, day := range days {
		values[i] = m.of(day.figures)
	}
	axis := webpage.NewAxis(slices.Min(values), slices.Max(values), m.finest)
	c := &dayChart{Zero: axis.Y(0), Chart: webpage.Chart{
		Label:   m.title,
		Caption: "A loss goes below the axis. Point, tap or use ← → to read a day.",
		Levels:  axis.Levels(m.level),
	}}
	middle := func(i int) float64 { return webpage.Percent(float64(i)+0.5, float64(len(days))) }
	for _, i := range webpage.TickSteps(len(days)) {
		c.Ticks = append(c.Ticks, webpage.Tick{X: middle(i), Label: days[i].date.Format("Jan 2")})
	}
	const filled, widest = 0.75, 8 // of a day's step, and in percent of the plot
	width := min(webpage.Percent(filled, float64(len(days))), widest)
	for i, value := range values {
		c.Readouts = append(c.Readouts, days[i].readout())
		if value != 0 {
			end := axis.Y(value)
			c.Bars = append(c.Bars, dayBar{X: middle(i) - width/2, Y: min(end, c.Zero), Width: width, Height: math.Abs(end - c.Zero), Loss: value < 0})
		}
	}
	return c
}

// calendarDay is a day that may have had no request.
type calendarDay struct {
	date    time.Time
	figures savings.Figures
}

// calendar lists every day from the first of a report's days to the last.
func calendar(days []savings.Day) []calendarDay {
	var all []calendarDay
	for _, day := range days {
		date, _ := time.Parse(time.DateOnly, day.Date) // the report wrote it so
		for len(all) > 0 {
			next := all[len(all)-1].date.AddDate(0, 0, 1)
			if !next.Before(date) {
				break
			}
			all = append(all, calendarDay{date: next})
		}
		all = append(all, calendarDay{date, day.Figures})
	}
	return all
}

func (d calendarDay) readout() string {
	f := d.figures
	date := d.date.Format(time.DateOnly + ", Monday")
	if f.Requests == 0 {
		return date + " · no request"
	}
	paid := "no known price"
	if f.CostUSD != nil {
		paid = "paid " + termtext.Dollars(*f.CostUSD)
	}
	return fmt.Sprintf("%s · %s · %s · %s", date, Net(f), paid, termtext.Plural(f.Requests, "request"))
}
