package report

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/ui/webpage/browsertest"
)

// advised gives a report the next steps of a Claude Code session whose client is off.
func advised(r *Report, name, settings string) *Report {
	r.Advise(Situation{
		Apply:      []string{"gobstopper", "apply", name},
		MinSavings: plan.Default().MinSavings,
		Live:       &LiveSetup{Title: "Claude Code", On: []string{"gobstopper", "on", "claude"}, Settings: settings, SettingsFile: "config.toml"},
	})
	return r
}

func demoReport(t *testing.T) *Report {
	c := sample.Demo()
	return advised(analyse(t, c, plan.Default()), c.ID, "")
}

// editsReport is of a session that goes on for days, with long names, and in which "edit" is in a tool's name or only in its call.
func editsReport(t *testing.T) *Report {
	c := sample.Work(1, 14)
	for i := range c.Steps {
		c.Steps[i].Wait = 50 * time.Hour
	}
	deep := strings.Repeat("a_long_folder/", 8) + "file.go"
	for i, call := range []sample.Call{
		{Tool: "Edit", Input: sample.Input{Path: deep}},
		{Tool: "MultiEdit", Input: sample.Input{Path: deep}},
		{Tool: "Read", Input: sample.Input{Path: deep}},
		{Tool: "Read", Input: sample.Input{Path: deep}},
		{Tool: "mcp__a_server_with_a_long_name__and_its_tool"},
		{Tool: "Bash", Input: sample.Input{Command: "git commit --no-edit"}},
	} {
		call.ID = strings.Repeat("c", i+1)
		call.Output = strings.Repeat("x", 4000*(i+1))
		c.Steps[0].Calls = append(c.Steps[0].Calls, call)
	}
	return analyse(t, c, plan.Default())
}

func TestThePageInBrowsers(t *testing.T) {
	const hostile = `"'></title></script></style><img src=x onerror=top.x=1><script>top.x=1</script><!-- &amp; {{.}}`
	browsertest.RunInAll(t, "testdata/page.test.mjs", map[string]browsertest.Report{
		"demo":    demoReport(t),
		"hostile": advised(withText(t, hostile), hostile+"  twice spaced", "[provider.claude_code]\nfloor_tokens = 40000"),
		"proxied": proxiedDemo(t, 0),
		"edits":   editsReport(t),
	})
}

var screenshot = flag.String("screenshot", "", "write a picture of the demo's page to this `file`")

func TestScreenshot(t *testing.T) {
	if *screenshot == "" {
		t.Skip("-screenshot names no file")
	}
	dir := browsertest.Run(t, browsertest.Chromium, "testdata/screenshot.mjs", map[string]browsertest.Report{"demo": demoReport(t)})
	data, err := os.ReadFile(filepath.Join(dir, "demo.png"))
	check(t, err)
	check(t, os.WriteFile(*screenshot, data, 0o600))
}
