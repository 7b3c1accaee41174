// Package spelling guesses what a mistyped name was meant to be.
package spelling

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the name that is fewest slips away from what was typed, or else the first that starts with it, or "".
func Nearest(typed string, names []string) string {
	typed = strings.ToLower(typed)
	nearest := ""
	fewest := min(len(typed)/2, 2) + 1
	for _, name := range names {
		if slips := levenshtein.ComputeDistance(typed, name); slips < fewest {
			nearest = name
			fewest = slips
		}
	}
	for _, name := range names {
		if nearest == "" && len(typed) >= 3 && strings.HasPrefix(name, typed) {
			nearest = name
		}
	}
	return nearest
}
