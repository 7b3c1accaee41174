package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/client"
)

// flagInUsage matches "--limit int" or "--json".
var flagInUsage = regexp.MustCompile(`--[\w-]+( \w+)?`)

// The hook has a list of flags of its own. A new flag of show or search must join that list, or this test's.
func TestTheHookApprovesEveryFlagThatOnlyReads(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for gobstopper is not a program there")
	}
	// These write a file, or read in a folder of the agent's choice.
	refused := map[string]bool{"--image": true, "--image-number": true, "--claude-home": true, "--codex-home": true, "--devin-home": true}
	dir := t.TempDir()
	self := filepath.Join(dir, "gobstopper")
	if err := os.WriteFile(self, nil, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, usages := range map[string]string{"show": new(app).showCommand().Flags().FlagUsages(), "search": new(app).searchCommand().Flags().FlagUsages()} {
		for usage := range strings.Lines(usages) {
			written := flagInUsage.FindString(usage)
			call := fmt.Sprintf(`{"tool_name":"Bash","tool_input":{"command":"gobstopper %s abc %s"}}`, name, written)
			var answer strings.Builder
			err := client.AnswerClaudeHook(strings.NewReader(call), &answer, self, dir)
			if approved := answer.Len() > 0; err != nil || approved == refused[strings.Fields(written)[0]] {
				t.Errorf("%s %s is approved: %v, %v", name, written, approved, err)
			}
		}
	}
}
