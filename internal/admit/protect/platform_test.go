package protect

import (
	"encoding/json"
	"testing"

	"github.com/gobstopper/gobstopper/internal/platform"
)

func TestAPathIsProtectedInEverySpellingThatItsSystemAllows(t *testing.T) {
	for _, c := range []struct {
		system        platform.System
		pattern, path string
		protected     bool
	}{
		{platform.Linux, "docs/*.md", "/shop/Docs/A.MD", false},
		{platform.MacOS, "docs/*.md", "/shop/Docs/A.MD", true},
		{platform.MacOS, "/tmp/spec", "/private/tmp/spec/a", true},
		{platform.Windows, `docs\*.md`, `C:\Shop\DOCS\a.md`, true},
		{platform.Windows, `C:\shop\spec`, `\\?\c:\shop\spec\a`, true},
		{platform.Windows, `C:\shop\spec`, `D:\shop\spec\a`, false},
	} {
		input, _ := json.Marshal(map[string]string{"file_path": c.path})
		if got := newOn(c.system, []string{c.pattern}, nil, nil).Input(input); got != c.protected {
			t.Errorf("on %s, that %s protects %s is %t", c.system, c.pattern, c.path, got)
		}
	}
}
