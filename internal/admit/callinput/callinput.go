// Package callinput tells what a tool call asked for: which command it ran, which files it read,
// and whether it repeats another call. Choosing which results to cut depends on that, and each
// client names its tools and their arguments differently. So this package looks for the
// argument names and shell commands that are in common use.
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
	return func(yield func(key, text string) bool) {
		walk(jsonspan.New(unwrap(input), 0), "", skip, func(key string, text jsonspan.Value) bool { return yield(key, text.String()) })
	}
}

// unwrap returns the JSON object inside a string, which is how arguments often come, or else the input.
func unwrap(input []byte) []byte {
	text := jsonspan.Value{Raw: input}.Text()
	c := jsonspan.New(text, 0)
	if c.Peek() != '{' {
		return input
	}
	c.Value()
	if err := c.Finish(); err != nil {
		return input
	}
	return text
}

func walk(c *jsonspan.Cursor, key string, skip []string, yield func(key string, text jsonspan.Value) bool) (more bool) {
	switch c.Peek() {
	case '{':
		for member := range c.Members() {
			if slices.Contains(skip, string(member)) {
				continue
			}
			if !walk(c, string(member), skip, yield) {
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
		return yield(key, c.Value())
	}
	return true
}

var escapes = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\n", `\t`, " ", `\"`, `"`, `\'`, `'`)

// Unescape undoes what a script's string literal does to the command in it.
func Unescape(literal string) string { return escapes.Replace(literal) }
