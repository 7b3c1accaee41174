package plan

import (
	"fmt"
	"time"
)

// verdict is whether now is the time for a live cut, and why.
type verdict struct {
	// cause is "" if it is not. advice then says what would change that.
	cause  Cause
	advice Advice
	reason string
}

func cutNow(cause Cause, format string, args ...any) verdict {
	return verdict{cause: cause, reason: fmt.Sprintf(format, args...)}
}

func notYet(advice Advice, format string, args ...any) verdict {
	return verdict{advice: advice, reason: fmt.Sprintf(format, args...)}
}

// roughly writes a count of tokens for a reason: 950, 9500 or 95k.
func roughly(tokens int64) string {
	if tokens < 10_000 {
		return fmt.Sprint(tokens)
	}
	return fmt.Sprintf("%.0fk", float64(tokens)/1000)
}

// inWords writes a time span for a reason, in the largest unit of which it has two.
func inWords(span time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case span >= 2*day:
		return fmt.Sprintf("%d days", span/day)
	case span >= 2*time.Hour:
		return fmt.Sprintf("%d hours", span/time.Hour)
	case span >= 2*time.Minute:
		return fmt.Sprintf("%d minutes", span/time.Minute)
	case span/time.Second == 1:
		return "1 second"
	}
	return fmt.Sprintf("%d seconds", span/time.Second)
}
