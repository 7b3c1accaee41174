//go:build linux

package e2e

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/standin"
)

const (
	elided = "[output elided by gobstopper: "
	// everything asks for as much to be cut as the rules allow.
	everything = " --trigger 5000 --floor 1024 --min-savings 1 "
)

var printedCommand = regexp.MustCompile(`To resume:\n +(.*)\n`)

// apply makes a copy, from outside the project, and returns a line that goes there and runs the command that was printed.
func (u *user) apply(arguments string) string {
	u.t.Helper()
	out := u.sh("cd / && gobstopper apply" + everything + arguments).stdout
	printed := printedCommand.FindStringSubmatch(out)
	if printed == nil {
		u.t.Fatalf("apply printed no command:\n%s", out)
	}
	return "cd / && " + printed[1]
}

// markers counts the results that were sent as markers.
func markers(sent standin.History) int {
	return len(slices.DeleteFunc(sent.Only(standin.ToolResult), func(b standin.Block) bool { return !strings.Contains(b.Text, elided) }))
}

// checkCopy checks that a copy sends the conversation that its original sends, less the elided output and the withheld thinking.
func (u *user) checkCopy(copied, original standin.History) {
	u.t.Helper()
	kinds := []standin.Kind{standin.Text, standin.ToolCall, standin.ToolResult, standin.Other}
	got, want := conversation(copied.Only(kinds...)), conversation(original.Only(kinds...))
	for i := range min(len(got), len(want)) {
		g, w := got[i], want[i]
		if g.Kind == standin.ToolResult && strings.HasPrefix(g.Text, elided) {
			g.Text = w.Text
		}
		if g.Role != w.Role || g.Kind != w.Kind || g.ID != w.ID || g.Text != w.Text {
			u.t.Fatalf("block %d of the copy is\n%.600s\nand of the original\n%.600s", i, g.JSON, w.JSON)
		}
	}
	if len(got) != len(want) {
		u.t.Fatalf("the copy sends %d blocks, and the original %d", len(got), len(want))
	}
}

// conversation leaves out the notes that a client adds for each turn, such as how many tokens are left.
func conversation(sent standin.History) standin.History {
	return slices.DeleteFunc(sent, func(b standin.Block) bool { return b.Role == "system" })
}
