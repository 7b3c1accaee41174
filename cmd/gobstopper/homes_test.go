package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestACommandOffersOnlyTheHomesThatItUses(t *testing.T) {
	all := []string{"--claude-home", "--codex-home", "--devin-home"}
	withoutDevin := all[:2]
	uses := map[string][]string{
		"list": all, "inspect": all, "plan": all, "apply": all, "verify": all, "replay": all, "mcp": all, "archive add": all,
		"search": all, "savings": all,
		"on": withoutDevin, "off": withoutDevin, "doctor": withoutDevin, "run": withoutDevin, "restore": withoutDevin, "archive prune": withoutDevin,
	}
	u := newUser(t)
	homeFlags := regexp.MustCompile(`--\w+-home`)
	var inManPage []string
	var visit func(cmd *cobra.Command)
	visit = func(cmd *cobra.Command) {
		path := strings.Fields(cmd.CommandPath())[1:]
		want := uses[strings.Join(path, " ")]
		help := u.output(slices.Concat(path, []string{"--claude-home=a", "--codex-home=b", "--devin-home=c", "--help"})...)
		if got := homeFlags.FindAllString(help, -1); !slices.Equal(got, want) {
			t.Errorf("the help of %q offers %q, want %q", path, got, want)
		}
		completions := u.output(slices.Concat([]string{"__complete"}, path, []string{"--"})...)
		if got := homeFlags.FindAllString(completions, -1); !slices.Equal(got, want) {
			t.Errorf("the completions of %q offer %q, want %q", path, got, want)
		}
		inManPage = append(inManPage, want...)
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(newRoot())
	if got := homeFlags.FindAllString(u.output("--claude-home", "a", "man"), -1); !slices.Equal(got, inManPage) {
		t.Errorf("the man page offers %q, want %q", got, inManPage)
	}
}
