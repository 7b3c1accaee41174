package config

import (
	"encoding/json"
	"math"
	"regexp"
	"strconv"
	"strings"
)

var shortCount = regexp.MustCompile(`^(\d{1,12}(?:\.\d{1,6})?)([kKM])$`)

// ParseCount reads a whole number in the forms in which gobstopper prints one, or in which people group it:
// 30000, 30k, 1.5M, 30,000 or 30_000.
func ParseCount(text string) (n int64, ok bool) {
	if parts := shortCount.FindStringSubmatch(text); parts != nil {
		value, _ := strconv.ParseFloat(parts[1], 64) // the pattern allows only a number
		unit := 1e3
		if parts[2] == "M" {
			unit = 1e6
		}
		return int64(math.Round(value * unit)), true
	}
	if groupedCount.MatchString(text) {
		text = strings.ReplaceAll(text, ",", "")
	}
	n, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 64)
	return n, err == nil
}

var groupedCount = regexp.MustCompile(`^\d{1,3}(,\d{3})+$`)

// withCounts respells as a number each string such as "30k" that is the value of a key in tokens, in tables too.
func withCounts(name string, raw json.RawMessage) json.RawMessage {
	var text string
	if strings.HasSuffix(name, "_tokens") && json.Unmarshal(raw, &text) == nil && shortCount.MatchString(text) {
		n, _ := ParseCount(text)
		return strconv.AppendInt(nil, n, 10)
	}
	var members table
	if json.Unmarshal(raw, &members) != nil || members == nil {
		return raw
	}
	for member, value := range members {
		members[member] = withCounts(member, value)
	}
	respelled, _ := json.Marshal(members) // each is valid JSON
	return respelled
}
