package search

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ParseTime reads a day, which stands for its start in local time, an RFC 3339 time, or an age such as 90m, 36h, 30d or 2w.
func ParseTime(text string, now time.Time) (time.Time, error) {
	if t, err := time.ParseInLocation(time.DateOnly, text, now.Location()); err == nil {
		return t, nil
	}
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t, nil
	}
	for unit, days := range map[string]int{"d": 1, "w": 7} {
		if count, ok := strings.CutSuffix(text, unit); ok {
			if n, err := strconv.ParseUint(count, 10, 16); err == nil {
				return now.AddDate(0, 0, -days*int(n)), nil
			}
		}
	}
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return now.Add(-age), nil
	}
	return time.Time{}, fmt.Errorf("%q is neither a date such as 2026-03-02 nor an age such as 36h, 30d or 2w", text)
}

// Between sets the query's dates from texts that ParseTime reads, of which either may be empty. A day given as until is included.
func (q *Query) Between(since, until string, now time.Time) (err error) {
	if since != "" {
		if q.Since, err = ParseTime(since, now); err != nil {
			return err
		}
	}
	if until == "" {
		return nil
	}
	if q.Until, err = ParseTime(until, now); err != nil {
		return err
	}
	if _, err := time.Parse(time.DateOnly, until); err == nil {
		q.Until = q.Until.AddDate(0, 0, 1)
	}
	if since != "" && !q.Since.Before(q.Until) {
		return fmt.Errorf("no time is both since %s and until %s", since, until)
	}
	return nil
}
