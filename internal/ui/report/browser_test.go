package report

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"html"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/sample"
)

// chromium puts the page in a folder as page.html, beside testdata's files, opens one of them, and returns what it prints.
func chromium(t *testing.T, page []byte, open string, args ...string) []byte {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("GOBSTOPPER_REQUIRE_BROWSER") != "1" {
		t.Skip("chromium is not on PATH")
	}
	check(t, err)
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata")))
	check(t, os.WriteFile(filepath.Join(dir, "page.html"), page, 0o600))
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it will not start as root with one
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(filepath.Join(dir, open)), "/")}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, append(args, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--user-data-dir="+filepath.Join(dir, "profile"), address.String())...)
	var log strings.Builder
	cmd.Env = []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH")}
	cmd.Stderr = &log
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("chromium: %v\n%s", err, &log)
	}
	return out
}

// seen is what testdata/driver.js finds in the page.
type seen struct {
	Heading, Title, Readout string
	Subjects, Filtered      []string
	// Orders holds the results' numbers from the top, at first and after each press.
	Orders map[string][]int
	// Foreign counts the elements and attributes that only the transcript could have made.
	Foreign, Scripts, Overflow int
}

func TestThePageInABrowser(t *testing.T) {
	const hostile = `"'></title></script></style><img src=x onerror=top.x=1><script>top.x=1</script><!-- &amp; {{.}}`
	r := withText(t, hostile)
	dom := chromium(t, asPage(t, r), "driver.html", "--allow-file-access-from-files", "--dump-dom")
	found := regexp.MustCompile(`(?s)<output>(.*)</output>`).FindSubmatch(dom)
	var got seen
	if found == nil {
		t.Fatalf("the driver did not finish:\n%s", dom)
	}
	check(t, json.Unmarshal([]byte(html.UnescapeString(string(found[1]))), &got))

	t.Run("transcript text stays text", func(t *testing.T) {
		if got.Heading != hostile || !strings.HasPrefix(got.Title, hostile) || !slices.Contains(got.Subjects, hostile) {
			t.Errorf("the heading is %q, the title %q and the calls %q", got.Heading, got.Title, got.Subjects)
		}
		if got.Foreign != 0 || got.Scripts != 2 {
			t.Errorf("it has %d foreign elements, and %d scripts for its own two", got.Foreign, got.Scripts)
		}
	})
	t.Run("a heading sorts by its column", func(t *testing.T) {
		for name, compare := range map[string]func(a, b int) int{
			"at first":    func(a, b int) int { return cmp.Compare(r.Results[b-1].Tokens, r.Results[a-1].Tokens) },
			"tokens":      func(a, b int) int { return cmp.Compare(r.Results[a-1].Tokens, r.Results[b-1].Tokens) },
			"number":      cmp.Compare[int],
			"reversed":    func(a, b int) int { return b - a },
			"disposition": func(a, b int) int { return cmp.Compare(r.Results[a-1].Word(), r.Results[b-1].Word()) },
		} {
			if order := got.Orders[name]; len(order) != len(r.Results) || !slices.IsSortedFunc(order, compare) {
				t.Errorf("%s: the order is %v", name, order)
			}
		}
	})
	t.Run("the filter hides other rows", func(t *testing.T) {
		if want := slices.Repeat([]string{"kept it is recent"}, plan.Default().KeepRecent); !slices.Equal(got.Filtered, want) {
			t.Errorf("it leaves %q", got.Filtered)
		}
	})
	t.Run("the pointer reads a request off the chart", func(t *testing.T) {
		if !strings.HasPrefix(got.Readout, "Request 100 · 2026-03-02") {
			t.Errorf("at the right edge it reads %q", got.Readout)
		}
	})
	t.Run("it fits a phone", func(t *testing.T) {
		if got.Overflow != 0 {
			t.Errorf("it is %d pixels too wide", got.Overflow)
		}
	})
}

var screenshot = flag.String("screenshot", "", "write a picture of the demo's page to this `file`")

func TestScreenshot(t *testing.T) {
	if *screenshot == "" {
		t.Skip("-screenshot names no file")
	}
	path := filepath.Join(t.TempDir(), "shot.png")
	chromium(t, asPage(t, analyse(t, sample.Demo(), plan.Default())), "page.html",
		"--hide-scrollbars", "--disable-lcd-text", "--window-size=1120,1188", "--screenshot="+path)
	data, err := os.ReadFile(path)
	check(t, err)
	check(t, os.WriteFile(*screenshot, data, 0o600))
}
