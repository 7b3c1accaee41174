package savingsreport

import (
	"strings"
	"time"

	"github.com/gobstopper/gobstopper/internal/savings"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// Status is what a status line says of a session. What is not known is left zero.
type Status struct {
	// Tokens is the size of the last prompt.
	Tokens int64
	// CachedUntil is when it is due to leave the cache. Cold and Warm, which overrule it, are set if only its state is known.
	CachedUntil time.Time
	Cold, Warm  bool
	Figures     savings.Figures
	// Unreadable is set if the archive could not be read, so that a lack of figures says nothing.
	Unreadable bool
}

// Line is the status in a few words, with no line break.
func (s Status) Line(now time.Time) string {
	var parts []string
	if s.Tokens > 0 {
		parts = append(parts, termtext.Count(s.Tokens)+" tokens")
	}
	switch {
	case s.Warm:
		parts = append(parts, "cache warm")
	case s.Cold || !s.CachedUntil.IsZero() && !now.Before(s.CachedUntil):
		parts = append(parts, "cache cold")
	case !s.CachedUntil.IsZero(): // a line is not drawn again while the session is idle, so it gives a time and no countdown
		parts = append(parts, "cache warm to "+s.CachedUntil.In(now.Location()).Format("15:04"))
	}
	switch net := Net(s.Figures); {
	case net != "":
		parts = append(parts, net)
	case s.Unreadable:
		parts = append(parts, "saving unknown")
	}
	if len(parts) == 0 {
		return "gobstopper: no request yet"
	}
	return strings.Join(parts, " · ")
}

// Net is a session's net saving in a few words, or "" if none of its requests was counted.
func Net(f savings.Figures) string {
	switch {
	case f.Requests == 0:
		return ""
	case f.SavedUSD != nil && *f.SavedUSD > 0:
		return "saved " + about(*f.SavedUSD) + atAPIPrices(f)
	case f.SavedUSD != nil && *f.SavedUSD < 0:
		return "lost " + about(-*f.SavedUSD) + atAPIPrices(f)
	case f.SavedTokens != 0:
		return "sent ~" + savedTokens(f.SavedTokens) + " tokens"
	case f.Cuts > 0:
		return termtext.Plural(f.Cuts, "cut")
	}
	return "no cut yet"
}

// about marks an amount as an estimate.
func about(amount float64) string {
	dollars := termtext.Dollars(amount)
	if strings.HasPrefix(dollars, "<") {
		return dollars
	}
	return "~" + dollars
}
