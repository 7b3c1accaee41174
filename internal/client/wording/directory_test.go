package wording

import (
	"slices"
	"testing"
)

func TestWorkingDirectories(t *testing.T) {
	for text, want := range map[string][]string{
		"# Environment\n - Primary working directory: /srv/my app\n - Platform: linux": {"/srv/my app"},
		" - Primary working directory: /srv/b (was /srv/a)":                            {"/srv/b"},
		"<env>\r\n  Working directory: C:\\src\\app\r\n</env>":                         {`C:\src\app`},
		"<environment_context>\n  <cwd>/srv/a</cwd>\n<cwd>/srv/b</cwd>":                {"/srv/a", "/srv/b"},
		"Working directory: /srv/app. Stay in it.":                                     nil,
		"Never use this working directory: /tmp":                                       nil,
		"Working directory: /srv/v1.2/.app":                                            {"/srv/v1.2/.app"},
		"Working directory: the root of the repository":                                nil,
	} {
		if got := WorkingDirectories([]byte(text)); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
