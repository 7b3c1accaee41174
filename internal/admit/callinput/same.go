package callinput

import (
	"crypto/sha256"
	"slices"

	"github.com/gobstopper/gobstopper/internal/jsonspan"
)

// ignoredMembers are the members of an input that change nothing in what a call fetches.
var ignoredMembers = []string{"description", "justification", "explanation", "timeout", "timeout_ms", "yield_time_ms", "max_output_tokens"}

// Key is the same for two calls that ask one tool for the same thing.
func Key(tool string, input []byte) [32]byte {
	text := append([]byte(tool), 0)
	c := jsonspan.New(unwrap(input), 0)
	if c.Peek() != '{' {
		return sha256.Sum256(append(text, input...))
	}
	var members []string
	for key := range c.Members() {
		if name := string(key); !slices.Contains(ignoredMembers, name) {
			members = append(members, name+":"+string(c.Value().Raw))
		}
	}
	slices.Sort(members)
	for _, member := range members {
		text = append(text, member...)
		text = append(text, 0)
	}
	return sha256.Sum256(text)
}
