// Package protect matches the user's protect setting against tool calls, so that the results of some tools, or of any
// call that names some files, are never cut.
//
// A shell command does not say which of its words are paths, and a request may not say where relative paths start.
// Wherever that leaves a doubt, the call is protected.
package protect

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gobstopper/gobstopper/internal/admit/callinput"
	"github.com/gobstopper/gobstopper/internal/platform"
)

// Valid reports whether a pattern is a well-formed glob.
func Valid(pattern string) bool { return pattern != "" && doublestar.ValidatePattern(pattern) }

// Matcher matches calls against valid patterns.
type Matcher struct {
	patterns []string
	// globs match a path as it is written, or joined to one of dirs.
	globs []string
	dirs  []string
	// endings match the relative paths that a glob would match from some directory. They are used if no directory is known.
	endings []string
	// system says which spellings of a path are one.
	system platform.System
}

// New returns the matcher for a history that uses these tools and ran in these directories, which may be none.
// A pattern that is exactly the name of one of the tools is not also tried as a path.
func New(patterns []string, tools map[string]bool, dirs []string) *Matcher {
	return newOn(platform.Here, patterns, tools, dirs)
}

func newOn(system platform.System, patterns []string, tools map[string]bool, dirs []string) *Matcher {
	m := &Matcher{patterns: patterns, system: system}
	for _, dir := range dirs {
		m.dirs = append(m.dirs, system.Comparable(slashes(dir)))
	}
	for _, pattern := range patterns {
		if tools[pattern] {
			continue
		}
		// As in .gitignore, a folder stands for all that is in it.
		glob := path.Join(strings.TrimPrefix(system.Comparable(pattern), "~/"), "**")
		m.endings = append(m.endings, endings(glob)...)
		if !path.IsAbs(glob) {
			glob = "**/" + glob
		}
		m.globs = append(m.globs, glob)
	}
	return m
}

// endings returns what is left of a glob after each of its slashes. It leaves out an ending that would match every
// path, which would be right only for a client that was started inside a protected folder.
func endings(glob string) []string {
	var all []string
	for i := range len(glob) {
		ending := glob[i+1:]
		onlyWildcards := strings.Trim(ending, "*/") == ""
		if glob[i] != '/' || onlyWildcards {
			continue
		}
		if Valid(ending) {
			all = append(all, ending)
		} else { // the slash is inside braces, so what came before it is one of several ways to begin
			all = append(all, withoutBraceEnd(ending))
		}
	}
	return all
}

// withoutBraceEnd turns "a,b/c}/d", the end of a glob from inside its braces, into "a/d".
func withoutBraceEnd(ending string) string {
	inside, after, _ := strings.Cut(ending, "}")
	first, _, _ := strings.Cut(inside, ",")
	return first + after
}

// Tool reports whether a pattern names the tool.
func (m *Matcher) Tool(name string) bool { return name != "" && matchesAny(m.patterns, name) }

// Input reports whether a pattern names a path in a call's input, a JSON value, or a tool that its script calls.
func (m *Matcher) Input(input []byte) bool {
	for _, text := range callinput.Strings(input, prose...) {
		if m.text(text) {
			return true
		}
	}
	return false
}

// prose holds the fields of common tools that are words or a file's content, and neither a path nor a command.
var prose = []string{"description", "justification", "explanation", "content", "old_string", "new_string", "oldString", "newString", "todos"}

// text looks in a string that may be a path, a shell command, a patch or a script.
func (m *Matcher) text(text string) bool {
	if slices.ContainsFunc(callinput.ScriptTools(text), m.Tool) {
		return true
	}
	if len(m.globs) == 0 {
		return false
	}
	return m.pieces(text) || strings.Contains(text, `\`) && m.pieces(callinput.Unescape(text))
}

// pieces tries each line, what stands between quotes, and each word.
func (m *Matcher) pieces(text string) bool {
	const escapedSpace = "\x00"
	text = strings.ReplaceAll(text, `\ `, escapedSpace)
	for _, separators := range []string{"\r\n", "\r\n\"'`", "\r\n\"'` \t;|&<>(){},=:"} {
		for piece := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
			if m.path(strings.ReplaceAll(piece, escapedSpace, " ")) {
				return true
			}
		}
	}
	return false
}

func (m *Matcher) path(name string) bool {
	const longestPath = 4096
	if len(name) > longestPath {
		return false
	}
	name = path.Clean(m.system.Comparable(slashes(name)))
	if matchesAny(m.globs, name) {
		return true
	}
	// Only a word that looks like a file's name is taken to lie in the session's folder.
	if path.IsAbs(name) || !strings.ContainsAny(name, "./") {
		return false
	}
	if len(m.dirs) == 0 {
		return matchesAny(m.endings, withoutParents(name))
	}
	return slices.ContainsFunc(m.dirs, func(dir string) bool { return matchesAny(m.globs, path.Join(dir, name)) })
}

// withoutParents drops the "../" with which a clean relative path may start.
func withoutParents(name string) string { return strings.TrimPrefix(path.Join("/", name), "/") }

func slashes(name string) string { return strings.ReplaceAll(name, `\`, "/") }

func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}
