// Package nextstep holds what a report advises its reader to do, so that the terminal and the page give the same advice.
package nextstep

import (
	"strings"

	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// Step is one piece of advice.
type Step struct {
	// Purpose is a sentence or two. It ends in a colon if there is something to copy.
	Purpose string `json:"purpose"`
	// Copy is a command for this system's shell, or lines for a settings file. It is empty if there is nothing to do.
	Copy string `json:"copy,omitempty"`
}

// Text lays steps out for a terminal, each after an empty line. What is to be copied is never wrapped, which would break it.
func Text(steps []Step, columns int) string {
	var text strings.Builder
	for _, step := range steps {
		text.WriteString("\n" + strings.Join(termtext.Wrap(step.Purpose, columns), "\n") + "\n")
		if step.Copy != "" {
			text.WriteString("  " + strings.ReplaceAll(termtext.Safe(step.Copy), "\n", "\n  ") + "\n")
		}
	}
	return text.String()
}
