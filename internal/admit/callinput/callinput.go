// Package callinput reads the input of a tool call, whichever client made it.
package callinput

import (
	"iter"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/jsonspan"
)

// Strings yields each string in a call's input, a JSON value, with the key of the innermost member that holds it.
// It leaves out the members that skip names.
func Strings(input []byte, skip ...string) iter.Seq2[string, string] {
	return func(yield func(key, text string) bool) { walk(jsonspan.New(unwrap(input), 0), "", skip, yield) }
}

// unwrap returns the JSON object inside a string, which is how arguments often come, or else the input.
func unwrap(input []byte) []byte {
	value := jsonspan.Value{Raw: input}
	if text := value.Text(); value.IsString() {
		if c := jsonspan.New(text, 0); c.Peek() == '{' && c.Value().Raw != nil && c.Finish() == nil {
			return text
		}
	}
	return input
}

func walk(c *jsonspan.Cursor, key string, skip []string, yield func(key, text string) bool) (more bool) {
	switch c.Peek() {
	case '{':
		for member := range c.Members() {
			if !slices.Contains(skip, string(member)) && !walk(c, string(member), skip, yield) {
				return false
			}
		}
	case '[':
		for range c.Elements() {
			if !walk(c, key, skip, yield) {
				return false
			}
		}
	case '"':
		return yield(key, c.Value().String())
	}
	return true
}

var escapes = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\n", `\t`, " ", `\"`, `"`, `\'`, `'`)

// Unescape undoes what a script's string literal does to the command in it.
func Unescape(literal string) string { return escapes.Replace(literal) }
