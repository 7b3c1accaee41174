package client

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/marker"
)

// An agent must be able to follow a marker without asking. A client's own allow rules match a prefix, and would also
// let through `show --image FILE`, which writes. So the rule is ours: it lists what may be given, and refuses all else.

// readingFlags are the flags with which a command only reads and prints.
type readingFlags struct{ switches, withValue []string }

// matchFlags are those that show --grep and search share.
var matchFlags = readingFlags{
	switches:  []string{"--regex", "-E", "--ignore-case", "-i"},
	withValue: []string{"--before-context", "-B", "--after-context", "-A", "--context", "-C"},
}

var readingCommands = map[string]readingFlags{
	"show": {
		switches:  append([]string{"--json"}, matchFlags.switches...),
		withValue: append([]string{"--lines", "--grep", "--max-bytes", "--max-lines", "--offset"}, matchFlags.withValue...),
	},
	"search": {
		switches:  append([]string{"--json", "--"}, matchFlags.switches...),
		withValue: append([]string{"--session", "--project", "--tool", "--kind", "--since", "--until", "--limit"}, matchFlags.withValue...),
	},
}

var (
	// shortFlags are matchFlags as grep's users join them: -C3, -iE, -iA2.
	shortFlags = regexp.MustCompile(`^-(?:[iE]+|[iE]*[ABC]\d+)$`)
	// flagLike is a word that is not taken for a flag's value. A text such as "--- FAIL" or "->" is.
	flagLike = regexp.MustCompile(`^--?(?:\w|$)`)
)

// readingTools are the MCP tools that do the same, by Claude Code's names for them.
var readingTools = []string{"mcp__gobstopper__show", "mcp__gobstopper__search"}

// approve reports whether a line of shell does nothing but read the archive, and returns the line to run for it.
// That is the same line, but for a `show` of unbounded size, which is held to a page so that the client passes it whole.
func approve(line string) (approved string, ok bool) {
	words, literal := literalWords(line)
	if !literal || len(words) < 2 || words[0] != programName {
		return "", false
	}
	allowed, known := readingCommands[words[1]]
	if !known {
		return "", false
	}
	given, onlyReads := allowed.match(words[2:])
	if !onlyReads {
		return "", false
	}
	sized := slices.Contains(given, "--max-bytes") || slices.Contains(given, "--max-lines") || slices.Contains(given, "--json")
	if words[1] == "show" && !sized {
		return line + marker.PageFlags, true
	}
	return line, true
}

// match returns the flags among a command's arguments, if all are allowed and there is exactly one operand.
func (f readingFlags) match(args []string) (given []string, ok bool) {
	operands := 0
	for i := 0; i < len(args); i++ {
		name, _, hasValue := strings.Cut(args[i], "=")
		switch {
		case !strings.HasPrefix(name, "-") || slices.Contains(given, "--"):
			operands++
		case slices.Contains(f.switches, args[i]), shortFlags.MatchString(args[i]), hasValue && slices.Contains(f.withValue, name):
			given = append(given, name)
		case slices.Contains(f.withValue, name) && i+1 < len(args) && !flagLike.MatchString(args[i+1]):
			given = append(given, name)
			i++
		default:
			return nil, false
		}
	}
	return given, operands == 1
}
