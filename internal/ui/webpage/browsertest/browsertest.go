// Package browsertest runs a page's tests in real browsers. A Go test writes the pages and hands over a script for
// Node's test runner, which uses them with real input events through Puppeteer. browser.mjs opens the pages for such a
// script, and shared.mjs has the tests that every page must pass.
package browsertest

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Browser is one that the tests can drive.
type Browser struct {
	// Name is Puppeteer's for it.
	Name string
	// programs are the names by which it may be on PATH.
	programs []string
}

// The browsers.
var (
	Chromium = Browser{"chrome", []string{"chromium", "chromium-browser", "google-chrome"}}
	Firefox  = Browser{"firefox", []string{"firefox-esr", "firefox"}}
)

// Report is written as a page, and as JSON from which the script learns what the page should show.
type Report interface {
	WriteHTML(w io.Writer) error
}

// RunInAll is Run in each browser, as parallel subtests.
func RunInAll(t *testing.T, script string, reports map[string]Report) {
	for _, browser := range []Browser{Chromium, Firefox} {
		t.Run(browser.Name, func(t *testing.T) {
			t.Parallel()
			Run(t, browser, script, reports)
		})
	}
}

// Run runs a script, which opens the reports by their names. It returns the script's working directory.
// It skips the test if the browser or its driver is not installed, unless GOBSTOPPER_REQUIRE_BROWSER is 1.
func Run(t *testing.T, browser Browser, script string, reports map[string]Report) string {
	t.Helper()
	tools := os.Getenv("GOBSTOPPER_JS_TOOLS")
	if tools == "" {
		missing(t, "GOBSTOPPER_JS_TOOLS does not name the folder that .ci/js/install has filled")
	}
	program := find(t, browser.programs...)
	script, err := filepath.Abs(script)
	check(t, err)
	dir := t.TempDir()
	for name, report := range reports {
		write(t, filepath.Join(dir, name), report)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, find(t, "node"), script)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // on which Puppeteer ends the browser
	cmd.WaitDelay = 10 * time.Second
	cmd.Dir = dir
	cmd.Env = []string{
		"HOME=" + dir, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8",
		"JS_TOOLS=" + tools, "BROWSER_NAME=" + browser.Name, "BROWSER_PROGRAM=" + program,
	}
	out, err := cmd.CombinedOutput()
	t.Logf("%s", out)
	check(t, err)
	return dir
}

// write makes path.html and path.json.
func write(t *testing.T, path string, report Report) {
	t.Helper()
	var page strings.Builder
	check(t, report.WriteHTML(&page))
	check(t, os.WriteFile(path+".html", []byte(page.String()), 0o600))
	figures, err := json.Marshal(report)
	check(t, err)
	check(t, os.WriteFile(path+".json", figures, 0o600))
}

// find returns the path of the first of the programs that is installed.
func find(t *testing.T, programs ...string) string {
	t.Helper()
	for _, program := range programs {
		if path, err := exec.LookPath(program); err == nil {
			return path
		}
	}
	missing(t, programs[0]+" is not on PATH")
	return ""
}

func missing(t *testing.T, what string) {
	t.Helper()
	if os.Getenv("GOBSTOPPER_REQUIRE_BROWSER") == "1" {
		t.Fatal(what)
	}
	t.Skip(what)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
