package report

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

func fraction(part, whole int64) float64 { return float64(part) / float64(max(whole, 1)) }

func percent(part, whole int64) string {
	if share := 100 * fraction(part, whole); share >= 1 || part == 0 {
		return fmt.Sprintf("%.0f%%", share)
	}
	return "<1%"
}

// change is how after differs from before, as in "12% less".
func change(before, after int64) string {
	if after > before {
		return percent(after-before, before) + " more"
	}
	return percent(before-after, before) + " less"
}

func (r *Report) heading() string { return cmp.Or(termtext.Line(r.Title), "Untitled session") }

// facts say which session this is. Of its directory they give only the last name.
func (r *Report) facts() []string {
	facts := []string{r.Client, r.Model, "", termtext.Plural(r.Messages, "message"), ""}
	if r.Dir != "" {
		facts[2] = path.Base(strings.ReplaceAll(r.Dir, `\`, "/"))
	}
	if !r.Started.IsZero() {
		facts[4] = r.Started.UTC().Format(time.DateOnly)
		if last := r.Updated.UTC().Format(time.DateOnly); last > facts[4] {
			facts[4] += " to " + last
		}
	}
	return slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
}

// ofWindow sets a size against the model's window.
func (r *Report) ofWindow(tokens int64) string {
	if r.Window == 0 {
		return "the window is not known"
	}
	return percent(tokens, r.Window) + " of the " + termtext.Count(r.Window) + " window"
}

// history counts the requests and the client's compactions.
func (t *Timeline) history() string {
	text := termtext.Plural(len(t.Requests), "request")
	if n := t.compactions(); n > 0 {
		text += ", " + termtext.Plural(n, "compaction") + " by the client"
	}
	return text
}

// verdict says what the proxy did or, if it did nothing, what it would have done.
func (t *Timeline) verdict() string {
	if t.madeCuts > 0 {
		return "Live, the proxy made " + termtext.Plural(t.madeCuts, "cut") + ". `gobstopper savings` shows what that saved."
	}
	if len(t.Cuts) == 0 {
		return "Live, auto would have made no cut."
	}
	net := change(t.Recorded.Cost, t.Auto.NetCost) + " input cost"
	if t.Auto.NetCost > t.Recorded.Cost {
		net = "a loss: " + net
	}
	return fmt.Sprintf("Live, auto would have made %s: a peak of %s, and by estimate %s, net of rewritten caches and of fetching output again.",
		termtext.Plural(len(t.Cuts), "cut"), termtext.Count(t.Auto.Peak), net)
}

// verdict says what apply would do.
func (p Plan) verdict() string {
	if p.Elided == 0 {
		return "apply would elide nothing: " + p.Reason + "."
	}
	sizes := termtext.Count(p.Live) + " → " + termtext.Count(p.After)
	if p.After >= p.Live {
		return fmt.Sprintf("apply would save nothing over the live cuts: %s. Its copy helps only to go on without the proxy.", sizes)
	}
	return fmt.Sprintf("apply would save %s tokens (%s) by eliding %s: %s.", termtext.Count(p.Live-p.After),
		percent(p.Live-p.After, p.Live), termtext.Plural(p.Elided, "result"), sizes)
}

// Word is the disposition in one word.
func (f Disposition) Word() string {
	if f.Elided {
		return "elided"
	}
	return "kept"
}
