// Package termtext prepares text for a terminal. A transcript holds whatever a tool printed, including sequences that
// would control the terminal and characters that are two columns wide. The package makes such text harmless, fits it into
// columns and tables, quotes it for a shell, and writes counts the same way in every command.
package termtext

import (
	"strings"
	"unicode"

	"github.com/gobstopper/gobstopper/internal/platform"
)

// Safe replaces the characters that could control a terminal or reorder its text. Tabs and newlines stay.
func Safe(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r < ' ':
			return '␀' + r
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, s)
}

// Line is Safe on one line, with each run of white space as one space.
func Line(s string) string { return Safe(strings.Join(strings.Fields(s), " ")) }

// Command writes argv as a command line for this system's shell.
func Command(argv ...string) string { return Safe(platform.Here.Command(argv...)) }
